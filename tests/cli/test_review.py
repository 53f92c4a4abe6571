import io
import json
import sys
from dataclasses import replace

import pytest

from intent_gate.catalog import Catalog, read_cases
from intent_gate.evaluation import Dataset, Planner, assess, run_replay
from intent_gate.evaluation.review import open_labels
from intent_gate.records import Request
from intent_gate.testing import ScriptedModel, calls

CATALOG = """
actions:
  lights.set:
    parameters: {properties: {change: {enum: ['on', 'off']}, room: {type: string}}}
  timer.set:
    composed: title
    parameters: {properties: {minutes: {type: integer}, title: {type: string}}}
  door.unlock:
    sensitive: code
    parameters: {properties: {code: {type: string}}}
"""
LIGHTS = calls(("lights.set", {"change": "on"}))


@pytest.fixture
def gate(write, make_gate, tmp_path, monkeypatch):
    write("catalog.yaml", CATALOG)
    config = write("gate.yaml", "{catalog: catalog.yaml, store: 'sqlite:///gate.db', model: null}")
    monkeypatch.chdir(tmp_path)
    return make_gate(config, store="sqlite:///gate.db", model=ScriptedModel(LIGHTS))


@pytest.fixture
def review(gate, cli, monkeypatch, tmp_path):
    def review(typed, *options):
        gate.journal.flush()
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed.replace("|", "\n") + "\n"))
        run = cli("review", *options)
        if run.returncode == 0:
            run.cases = read_cases(tmp_path / "labels.jsonl", Catalog.load("catalog.yaml"))
        return run

    return review


def reject(gate, text, output=LIGHTS):
    gate.reject(gate.check(output, text).id, by="tablet")


def test_the_config_names_the_file_unless_the_flag_does(gate, review, write, tmp_path):
    write("labels.jsonl", "")
    write(
        "gate.yaml", "{catalog: catalog.yaml, store: 'sqlite:///gate.db', replay: {labels: ours}}"
    )
    gate.check(None, "what a day")
    assert review("t").cases == []
    assert "what a day" in (tmp_path / "ours").read_text()
    assert len(review("t", "--output", "labels.jsonl").cases) == 1


def test_each_kind_is_offered_and_labelled_in_a_private_file(gate, review, tmp_path):
    gate.check(None, "book a flight")
    gate.check(LIGHTS, "this one was plain")
    reject(gate, "what a bright day")
    gate.shadow(lambda text: None)("lights on")
    gate._shadow.close()
    run = review("1|t|u")
    assert [(c.text, c.category, [s.model_dump() for s in c.expected]) for c in run.cases] == [
        (
            "lights on",
            "command",
            [{"action": "lights.set", "parameters": {"change": "on", "room": None}}],
        ),
        ("what a bright day", "conversation", []),
        ("book a flight", "unsupported", []),
    ]
    assert (tmp_path / "labels.jsonl").stat().st_mode & 0o777 == 0o600


def test_a_decision_of_low_confidence_is_unsure(gate, review):
    for text, confidence in (("sure", 0.95), ("doubtful", 0.6)):
        trace = gate.pipeline.start(Request(text, "cognitive.intent"), "enforce").check(LIGHTS)
        decision = trace.decision.model_copy(update={"confidence": confidence})
        gate.journal.record(replace(trace, decision=decision))
    assert "1/1 unsure: doubtful" in review("q").stdout


def test_actions_and_parameters_are_checked_as_they_are_typed(gate, review):
    gate.check(None, "hall lights off and five minutes")
    run = review("x|a|set|lights + 2|purple|off|hall|five|5|")
    assert [step.model_dump() for step in run.cases[0].expected] == [
        {"action": "lights.set", "parameters": {"change": "off", "room": "hall"}},
        {"action": "timer.set", "parameters": {"minutes": 5}},
    ]
    assert "it could be lights.set, timer.set" in run.stdout


def test_composed_values_are_shown_and_a_replay_says_that_it_did_not_score_them(
    gate, review, tmp_path
):
    made_up = calls(("timer.set", {"minutes": 5, "title": "Burn it"}))
    reject(gate, "5 minutes for the eggs", made_up)
    run = review("1")
    assert 'timer.set(minutes=5, title="Burn it" [composed: not scored])' in run.stdout
    dataset = Dataset.load(tmp_path / "labels.jsonl", gate.catalog)
    replay = run_replay(gate, dataset, planner=Planner("same", lambda _: made_up, "1"))
    assert "were not scored: 1." in assess(gate, replay).text


def test_a_composed_value_that_repeats_the_person_is_labelled(gate, review):
    reject(gate, "5 minutes for the eggs", calls(("timer.set", {"minutes": 5, "title": "Eggs"})))
    assert review("1").cases[0].expected[0].parameters == {"minutes": 5, "title": "Eggs"}


def test_no_utterance_is_offered_twice_even_if_it_was_skipped(gate, review):
    for text in ("Hello there!", "hello  there", "good night"):
        gate.check(None, text)
    reject(gate, "HELLO THERE")
    assert "2/2" in review("t|s").stdout
    again = review("t")
    assert ("nothing new" in again.stdout, len(again.cases)) == (True, 1)


def test_back_undoes_a_label_and_the_end_of_input_loses_none(gate, review, write):
    write("labels.jsonl", '\ufeff{"text": "no newline", "expected": []}')
    for text in ("one", "two", "three"):
        gate.check(None, text)
    cases = review("b|t|s|b|b|u|a|1").cases
    assert [case.category for case in cases] == [None, "unsupported"]
    assert "1/2" in review("q").stdout


def test_redacted_rows_are_counted_and_not_offered(gate, review):
    reject(gate, "unlock with 4711", calls(("door.unlock", {"code": "4711"})))
    run = review("t")
    assert ("redacted them: 1" in run.stderr, run.cases) == (True, [])


def test_a_revision_is_not_taken_for_an_utterance(gate, review):
    asked = gate.check(LIGHTS, "lights on")
    gate.reject(gate.revise(asked.id, step=0, parameters={"room": "hall"}, by="me").id, by="me")
    assert review("t").cases == []


def test_the_sample_of_abstentions_follows_the_seed(gate, review):
    for n in range(30):
        gate.check(None, f"talk {n}")
    first, same, other = (review("q", "-n", "3", "--seed", seed).stdout for seed in "112")
    assert first == same != other
    assert "1/3" in first


def test_an_utterance_cannot_drive_the_terminal_and_is_kept_whole(gate, review):
    gate.check(None, text := 'blå \x1b[2J "day"\u2028\nnext')
    run = review("t")
    assert ("\x1b" not in run.stdout, run.cases[0].text) == (True, text)


def test_a_file_that_is_no_dataset_or_is_in_use_is_left_alone(gate, review, write, tmp_path):
    gate.check(None, "hello")
    other = write("notes.json", json.dumps({"my": "notes"}))
    assert review("t", "-o", other).returncode == 2
    assert json.loads(other.read_text()) == {"my": "notes"}
    sheet = write("cases.csv", "text,action\nhm,\n")
    assert "a review adds JSON Lines" in review("t", "-o", sheet).stderr
    assert sheet.read_text() == "text,action\nhm,\n"
    with open_labels(tmp_path / "labels.jsonl", Catalog.load("catalog.yaml")):
        assert "another review" in review("t").stderr
