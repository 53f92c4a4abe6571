import csv
import json
import signal
import stat
import subprocess
import sys
import threading

import pytest

from intent_gate.testing import calls

LIGHTS = calls(("lights.set", {"change": "off"}))


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path / 'gate.db'}"


@pytest.fixture
def log(cli, write, url):
    config = write("gate.yaml", f"store: {url}\njournal: {{text: hash}}")  # reading needs no key
    return lambda *arguments: cli("log", "-c", config, *arguments)


@pytest.fixture
def say(make_gate, url):
    def say(*texts):
        with make_gate(store=url) as gate:
            for text in texts:
                gate.check(None, text)

    return say


def texts(run):
    return [json.loads(line)["text"] for line in run.stdout.splitlines()]


def test_filters_select_entries(make_gate, store_url, cli, write):
    with make_gate(store=store_url) as gate:
        first = gate.check(LIGHTS, "Lights off")
        gate.reject(first.id, by="tablet")
        gate.check(None, "nice day")
        gate.check(calls(("weather.get", {})), "weather", "planner.rule")
    config = write("gate.yaml", f"store: {store_url}")

    for arguments, expected in {
        (): ["Lights off", "nice day", "weather"],
        ("-n", "2"): ["nice day", "weather"],
        ("--id", first.id): ["Lights off"],
        ("--verdict", "confirm", "--verdict", "no_action"): ["Lights off", "nice day"],
        ("--action", "weather.get"): ["weather"],
        ("--action", "%"): [],
        ("--source", "planner.rule", "--since", "1h"): ["weather"],
        ("--reason", "empty_plan"): ["nice day"],
        ("--event", "rejected"): ["Lights off"],
        ("--contains", "LIGHTS", "-n", "1"): ["Lights off"],
        ("--mode", "shadow"): [],
        ("--until", "2020-01-01"): [],
    }.items():
        assert texts(cli("log", "--json", "-c", config, *arguments)) == expected, arguments
    assert 'lights.set(change="off")  [rejected by tablet]' in cli("log", "-c", config).stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("--verdict", "confrim"), "did you mean `confirm`"),
        (("--since", "last week"), "an age such as"),
        (("--since", "2026"), "an age such as"),
        (("--since", "99999999999d"), "an age such as"),
        (("--json", "--csv"), "choose one"),
    ],
)
def test_bad_options_are_named(log, arguments, complaint):
    run = log(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert complaint in run.stderr


def test_a_config_without_a_store_is_explained(cli, write):
    run = cli("log", "-c", write("gate.yaml", "store: null"))
    assert run.returncode == 2
    assert "store: null" in run.stderr


def test_an_utterance_cannot_drive_the_terminal_or_forge_a_line(log, say):
    say("a\x1b[2J\nb\u202e")
    [line] = log().stdout.splitlines()
    assert line.isprintable()


def test_no_cell_of_the_csv_is_a_formula(log, say, tmp_path):
    say("=1+1", " @SUM(A1)", "-2", "+3", "\t=1", "a;=1", 'café, "two"\nlines')
    path = tmp_path / "out.csv"
    assert log("-o", path).returncode == 0

    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    cells = ["'=1+1", "' @SUM(A1)", "'-2", "'+3", "\\t=1", "a;'=1", 'café, "two"\\nlines']
    assert [row["text"] for row in rows] == cells
    assert all(None not in (*row, *row.values()) for row in rows)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_export_is_whole_and_overwrites_nothing(log, say, write):
    say(*map(str, range(60)))
    assert (len(log().stdout.splitlines()), len(texts(log("--json")))) == (50, 60)

    precious = write("notes.jsonl", "mine")
    assert log("-o", precious).returncode == 2
    assert precious.read_text() == "mine"


def test_follow_prints_each_new_match_once(say, url, write):
    say("kept 1")
    config = write("gate.yaml", f"store: {url}")
    command = [sys.executable, "-m", "intent_gate", "log", "-f", "--json", "--contains", "kept"]
    with subprocess.Popen(
        [*command, "-c", config],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job's is off
    ) as follower:
        watchdog = threading.Timer(60, follower.kill)
        watchdog.start()
        try:
            lines = [follower.stdout.readline()]
            say("other", "kept 2", "kept 3")
            lines += follower.stdout.readline(), follower.stdout.readline()
        finally:
            follower.send_signal(signal.SIGINT)
            rest = follower.stdout.read()
            watchdog.cancel()

    assert [json.loads(line)["text"] for line in lines] == ["kept 1", "kept 2", "kept 3"]
    assert rest == b""
