"""`intent-gate schedule` as a real process."""

import json
import os
import signal
import subprocess
import sys

import pytest

from intent_gate.nightly import ledger

PLANNER = """
import os, pathlib, time

def plan(text):
    with open("asked.txt", "a") as asked:
        print(text, file=asked)
    while text == "talk 3" and pathlib.Path("hold").exists():
        time.sleep(0.05)
    time.sleep(0.2 * (text == "talk 3"))
"""
# An alarm takes eight flips. This talk gives about twenty, depending on the processor.
TALK = [
    sentence.format(thing)
    for sentence in (
        "what a beautiful {}",
        "it was a wonderful {}",
        "that was a lovely {}",
        "the {} last week was wonderful",
    )
    for thing in ("dinner", "concert", "party", "walk", "trip", "lunch", "wedding", "picnic")
]


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*arguments):
        with (tmp_path / "log.txt").open("a") as log:
            command = [sys.executable, "-m", "intent_gate", "schedule", *arguments]
            started.append(subprocess.Popen(command, cwd=tmp_path, stderr=log, stdout=log))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def dataset(write, talk, *more):
    rows = [*({"text": text, "expected": []} for text in talk), *more]
    return write("cases.jsonl", "\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize(
    ("number", "code", "again"), [(signal.SIGTERM, 0, 0), (signal.SIGKILL, -signal.SIGKILL, 1)]
)
def test_a_run_that_a_signal_ends_is_resumed(
    start, write, until, make_gate, tmp_path, monkeypatch, number, code, again
):
    from intent_gate.nightly import Nightly

    talk = [f"talk {n}" for n in range(8)]
    dataset(write, talk)
    write("held_planner.py", PLANNER)
    config = write(
        "gate.yaml",
        "{model: null, screen: off, store: 'sqlite:///gate.db', replay: {dataset: cases.jsonl},"
        " nightly: {planner: 'held_planner:plan', catch_up: 10ms, report: null}}",
    )
    hold, process = write("hold", ""), start()
    until(lambda: "talk 3" in lines(tmp_path / "asked.txt"))
    assert os.getpriority(os.PRIO_PROCESS, process.pid) >= 10
    process.send_signal(number)
    hold.unlink()
    assert process.wait(60) == code
    assert "Traceback" not in (tmp_path / "log.txt").read_text()

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "held_planner", raising=False)
    monkeypatch.setattr(ledger, "LEASE", 0.5)
    result = Nightly(make_gate(config, store="sqlite:///gate.db")).run()
    assert (result.run, result.no_action_accuracy) == (1, 1)
    assert sorted(lines(tmp_path / "asked.txt")) == sorted(talk + ["talk 3"] * again)


@pytest.mark.model
def test_a_real_scheduler_catches_a_degraded_config_and_delivers_the_alarm(
    start, write, until, receiver, cli, tmp_path, monkeypatch
):
    from intent_gate.paths import BUNDLED

    command = {"text": "turn off the kitchen lights", "expected": [{"action": "lights.set"}]}
    dataset(write, TALK, command)
    monkeypatch.setenv("GATE_WEBHOOK", receiver.url)
    keys = {
        "model": {"preset": "smollm2-135m", "threads": 1},
        "catalog": str(BUNDLED / "configs/starter/catalog.yaml"),
        "screen": "light",
        "store": "sqlite:///gate.db",
        # With no floors, only the comparison with the baseline can raise the alarm.
        "replay": {
            "dataset": "cases.jsonl",
            "floors": {"no_action_accuracy": 0, "action_accuracy": 0},
        },
        "nightly": {
            "cron": "* * * * *",
            "catch_up": "10ms",
            "report": "report.html",
            "webhook": {"url_env": "GATE_WEBHOOK"},
            "metrics": {"file": "gate.prom"},
        },
    }
    config, log = write("gate.yaml", json.dumps(keys)), tmp_path / "log.txt"
    process = start()
    until(lambda: "nightly_finished" in log.read_text() or process.poll(), 900)
    assert '"status": "no_baseline"' in log.read_text()
    assert cli("baseline", "pin", "--config", config).returncode == 0
    assert receiver.posts == []

    # The same process finds this at its next minute. With no screen, talk becomes actions.
    degraded = {"screen": "off", "decoding": {"retries": 0, "max_tokens": 48}}
    write("next.yaml", json.dumps(keys | degraded)).replace(config)
    until(lambda: "-> off" in log.read_text() or process.poll(), 900)
    assert '"status": "drift"' in log.read_text()
    alarm = until(lambda: receiver.posts)[0]
    process.terminate()
    assert process.wait(120) == 0

    assert alarm["status"] == "drift"
    assert "no-action accuracy: " in alarm["text"]
    assert "-> off" in alarm["text"]
    assert f"intent-gate runs {alarm['run']} --config {config}" in alarm["text"]
    assert 'status="drift"} 1.0' in (tmp_path / "gate.prom").read_text()
    assert "<html" in (tmp_path / "report.html").read_text()
    assert "s3cret" not in log.read_text()


def test_once_prints_its_result_and_exits_with_1_when_broken(write, tmp_path):
    write("gate.yaml", "{model: ./gone.gguf, store: 'sqlite:///gate.db'}")
    command = [sys.executable, "-m", "intent_gate", "schedule", "--once", "--json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    result = json.loads(run.stdout)
    assert (run.returncode, result["status"]) == (1, "broken")
    assert "there is no model at" in result["text"]
