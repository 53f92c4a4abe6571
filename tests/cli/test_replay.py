import json
import subprocess
import sys

import pytest

PLANNERS = """
import os, pathlib, signal

WEATHER = {"action": "weather.get", "parameters": {}}

def plan(text):
    print("thinking")
    return WEATHER if "rain" in text or "EAGER" in os.environ else None

async def aplan(text):
    return plan(text)

def for_oslo(text):
    return WEATHER | {"parameters": {"location": "Oslo"}}

def books(text):
    values = {"at": "18:00:00", "length": "PT1H30M", "when": "2027-01-02T18:00:00+01:00"}
    return {"action": "book", "parameters": values}

def raises(text):
    raise ConnectionError("no route")

def dies_once(text):
    with open("asked.txt", "a") as asked:
        print(text, file=asked)
    if text == "talk 5" and not os.path.exists("died"):
        pathlib.Path("died").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return plan(text)

def needs_more(text, user): ...
"""
ROWS = [{"id": f"t{n}", "text": f"talk {n}", "expected": []} for n in range(12)] + [
    {"id": "w", "text": "will it rain", "category": "ask", "expected": [{"action": "weather.get"}]}
]
REPLAY = ("replay", "--dataset", "cases.jsonl", "--planner")


@pytest.fixture(autouse=True)
def project(write, tmp_path, monkeypatch):
    write("own_planners.py", PLANNERS)
    write("cases.jsonl", "\n".join(map(json.dumps, ROWS)))
    config = write("gate.yaml", "{screen: 'off', store: 'sqlite:///gate.db', downloads: false}")
    monkeypatch.setenv("INTENT_GATE_CONFIG", str(config))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("own_planners", None)


@pytest.mark.parametrize("planner", ["own_planners:plan", "own_planners:aplan"])
def test_json_has_both_accuracies_with_intervals_and_nothing_else_is_on_stdout(cli, planner):
    done = cli(*REPLAY, planner, "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert result["no_action_accuracy"] == pytest.approx(
        {"value": 1, "low": 0.7575, "high": 1, "n": 12, "hits": 12}, abs=1e-4
    )
    assert (result["action_accuracy"]["value"], result["action_accuracy"]["n"]) == (1, 1)
    assert (result["run"]["job"], result["assessment"]["status"]) == (planner, "no_baseline")
    assert "Replaying: 13 of 13" in done.stderr


def test_drift_exits_1_and_the_commands_that_the_alarm_names_work(cli, monkeypatch):
    assert cli(*REPLAY, "own_planners:plan", "--strict").returncode == 1
    assert "Run 1 is now the baseline" in cli("baseline", "pin").stdout
    assert cli(*REPLAY, "own_planners:plan", "--strict").returncode == 0

    monkeypatch.setenv("EAGER", "1")
    drifted = cli(*REPLAY, "own_planners:plan")
    assert drifted.returncode == 1
    assert "DRIFT" in drifted.stdout
    lines = drifted.stdout.splitlines()
    show, pin = (line.split(": intent-gate ")[1].split() for line in lines[-2:])
    assert '[invented_action] t11 "talk 11"' in cli(*show).stdout
    assert "Run 3 is now the baseline" in cli(*pin).stdout

    listed = [line.split()[-3:] for line in cli("runs").stdout.splitlines()[1:3]]
    assert listed == [["100.0%", "drift", "baseline"], ["too", "few", "cases"]]
    first = cli("runs", "1").stdout
    assert ("baseline pin" in first, "is run 3" in first) == (False, True)
    assert [json.loads(run)["id"] for run in cli("runs", "--json").stdout.splitlines()] == [3, 2, 1]
    assert len(json.loads(cli("runs", "3", "--json").stdout)["results"]) == 13


def test_a_pinned_first_run_no_longer_asks_to_be_pinned(cli):
    cli(*REPLAY, "own_planners:plan")
    cli("baseline", "pin")
    assert cli("runs").stdout.split()[-2:] == ["finished", "baseline"]
    shown = cli("runs", "1").stdout
    assert ("baseline pin" in shown, "since been pinned" in shown) == (False, True)


@pytest.mark.parametrize(
    ("journal", "shown"),
    [("keep", 'location is "Oslo", not "Bergen"; date is absent, not "today"'), ("drop", "wrong")],
)
def test_a_wrong_case_shows_its_values_if_they_are_kept(cli, write, journal, shown):
    write("gate.yaml", f"{{screen: 'off', store: 'sqlite:///g.db', journal: {{text: {journal}}}}}")
    wanted = {"action": "weather.get", "parameters": {"location": "Bergen", "date": "today"}}
    write("cases.jsonl", json.dumps({"text": "rain in Bergen today?", "expected": [wanted]}))
    cli(*REPLAY, "own_planners:for_oslo")
    (line,) = [line for line in cli("runs", "1").stdout.splitlines() if line.startswith("[")]
    assert shown in line
    assert ("Oslo" in line) == ("Bergen" in line) == (journal == "keep")


@pytest.mark.parametrize(("source", "unasked"), [("cognitive.intent", 0), ("planner.rule", 12)])
def test_a_planner_is_judged_under_its_own_source(cli, write, monkeypatch, source, unasked):
    monkeypatch.setenv("EAGER", "1")
    write("gate.yaml", f"{{screen: 'off', store: null, replay: {{source: {source}}}}}")
    result = json.loads(cli(*REPLAY, "own_planners:plan", "--json").stdout)
    assert result["wrong_unasked"]["hits"] == unasked


def test_pinning_a_run_under_a_floor_says_that_it_will_alarm(cli, monkeypatch):
    cli(*REPLAY, "own_planners:plan")
    assert "floor" not in cli("baseline", "pin").stderr
    monkeypatch.setenv("EAGER", "1")
    cli(*REPLAY, "own_planners:plan")
    assert "`replay.floors.no_action_accuracy`" in cli("baseline", "pin").stderr


def test_planner_that_raises_is_a_broken_run(cli):
    done = cli(*REPLAY, "own_planners:raises")
    assert done.returncode == 1
    assert "BROKEN" in done.stdout
    assert "ConnectionError: no route" in done.stdout
    assert cli("baseline", "pin").returncode == 2


def test_killed_replay_resumes_without_duplicates(tmp_path):
    command = [sys.executable, "-m", "intent_gate", *REPLAY, "own_planners:dies_once", "--json"]
    assert subprocess.run(command, capture_output=True).returncode == -9
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (result["run"]["id"], result["cases"]) == (1, 13)
    texts = [row["text"] for row in ROWS]
    assert (tmp_path / "asked.txt").read_text().splitlines() == texts[:6] + texts[5:]


def test_without_a_store_nothing_is_stored(cli, write, tmp_path):
    write("gate.yaml", "{screen: 'off', store: null}")
    result = json.loads(cli(*REPLAY, "own_planners:plan", "--json").stdout)
    assert (result["run"]["id"], result["action_accuracy"]["value"]) == (None, 1)
    assert list(tmp_path.rglob("*.db")) == []
    assert "store: null" in cli("baseline", "pin").stderr


def test_dataset_text_cannot_drive_the_terminal(cli, write):
    row = {"id": "\x1b[2J", "text": "rain\x1b[31m\nHEALTHY", "category": "\x1b[1m", "expected": []}
    write("cases.jsonl", json.dumps(row))
    shown = cli(*REPLAY, "own_planners:plan").stdout + cli("runs", "1").stdout
    assert "\\x1b[31m" in shown
    assert "\x1b" not in shown
    assert "\nHEALTHY" not in shown


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{"text": "a", "expected": []}\n{"text": "b"', "cases.jsonl:2"),
        (
            '\n{"text": "a", "expected": [{"action": "wether.get"}]}',
            "cases.jsonl:2: unknown action",
        ),
        ("\n", "has no cases"),
    ],
)
def test_bad_dataset_is_refused_with_its_line(cli, write, content, complaint):
    write("cases.jsonl", content)
    done = cli(*REPLAY, "own_planners:plan")
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((*REPLAY, "own_planners"), "module:function"),
        ((*REPLAY, "nowhere:plan"), "No module named 'nowhere'"),
        ((*REPLAY, "own_planners:plna"), "no attribute 'plna'"),
        ((*REPLAY, "own_planners:WEATHER"), "takes the utterance alone"),
        ((*REPLAY, "own_planners:needs_more"), "takes the utterance alone"),
        (("baseline", "pin"), "no replay has finished"),
        (("runs", "9" * 30), "there is no run"),
    ],
)
def test_misuse_exits_2_and_names_the_cause(cli, arguments, complaint):
    done = cli(*arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("name", "label", "hits"),
    [
        *[("at", "18:00", 1), ("at", "18:01", 0), ("at", "six", 0)],
        *[("length", "PT90M", 1), ("length", "PT9M", 0)],
        *[("when", "2027-01-02T18:00", 1), ("when", "2027-01-02T17:00Z", 1)],
        ("when", "2027-01-02T18:00Z", 0),
    ],
)
def test_a_time_is_scored_by_what_it_means(cli, write, name, label, hits):
    formats = {"at": "time", "length": "duration", "when": "date-time"}
    schemas = {key: {"type": "string", "format": format} for key, format in formats.items()}
    write(
        "c.yaml",
        json.dumps(
            {"actions": {"book": {"parameters": {"type": "object", "properties": schemas}}}}
        ),
    )
    write("gate.yaml", "{screen: 'off', store: null, catalog: c.yaml}")
    wanted = {"action": "book", "parameters": {name: label}}
    write("cases.jsonl", json.dumps({"text": "book it", "expected": [wanted]}))
    result = json.loads(cli(*REPLAY, "own_planners:books", "--json").stdout)
    assert result["right_parameters"]["hits"] == hits
