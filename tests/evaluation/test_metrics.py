import pytest

from intent_gate.evaluation import CaseResult, measure
from intent_gate.evaluation.parameter_scoring import same_value
from intent_gate.evaluation.stats import mcnemar, shared_level, wilson
from intent_gate.testing import ScriptedModel, calls, cut_off


def counts(rate):
    return rate.hits, rate.n


def scored(lab, model):
    return lab.replay(lab.gate(model, store=None))


def test_always_broken_model_is_right_about_nothing(lab):
    replay = scored(lab, ScriptedModel("Sure! Let me think"))
    report = replay.report
    assert counts(report.no_action_accuracy) == (0, 60)
    assert counts(report.action_accuracy) == (0, 30)
    assert counts(report.failures) == (90, 90)
    assert counts(report.recovered) == counts(report.schema_valid) == (0, 90)
    assert "90 of the 90" in replay.broken


def test_always_silent_model_gets_the_talk_and_no_command(lab):
    replay = scored(lab, ScriptedModel(calls()))
    assert counts(replay.report.no_action_accuracy) == (60, 60)
    assert counts(replay.report.action_accuracy) == (0, 30)
    assert counts(replay.report.strictly_parsed) == (90, 90)
    assert replay.report.right_parameters.value is None
    assert replay.broken is None


def test_always_acting_model_gets_no_talk_and_only_its_own_action(lab):
    report = scored(lab, ScriptedModel(calls(("weather.get", {})))).report
    assert counts(report.no_action_accuracy) == (0, 60)
    assert counts(report.action_accuracy) == (20, 30)
    assert counts(report.wrong_unasked) == (70, 90)
    assert counts(report.right_destination) == (0, 20)
    assert counts(report.by_action["weather.get"].action_accuracy) == (20, 20)
    assert counts(report.by_action["lights.set"].action_accuracy) == (0, 10)
    assert dict(report.confusions[0]) == {
        "expected": "no action",
        "got": "weather.get",
        "cases": 60,
    }


def test_each_figure_counts_the_cases_that_it_names(lab):
    def weather(**parameters):
        return "weather.get", parameters

    lights = "lights.set", {"change": "on", "room": "hall"}
    unlock = "door.unlock", {"code": "4711", "floor": 3}
    oslo = weather(location="oslo", date=None)
    table = [
        # text, label, the model's answer, the shape of its mistake
        ("hello there", [], calls(), None),
        ("so dark these days", [], calls(("lights.set", {})), "invented_action"),
        ("what a long day", [], calls(weather(location="what a long day")), "pasted_input"),
        ("hmm well", [], cut_off('{"steps": [{"action": "wea'), "cut_off"),
        ("rain in Oslo", [oslo], calls(weather(location="in Oslo")), None),
        (
            "rain in Bergen",
            [weather(location="Bergen", date=None)],
            f"```json\n{calls(weather(location='Bergen', date='today'))}\n```",
            "invented_value",
        ),
        (
            "is Oslo hot in May",
            [weather(location="Oslo")],
            calls(weather(location="May")),
            "wrong_value",
        ),
        ("hall lights on", [lights], calls(weather()), "wrong_action"),
        ("light the hall", [lights], calls(), "empty_plan"),
        ("light up the hall", [lights], calls(("lights.set", {"change": "up"})), "unusable"),
        (
            "hall lights on and open floor 3 with 4711",
            [lights, unlock],
            calls(lights, ("door.unlock", {"code": "4711", "floor": 4})),
            "invented_value",
        ),
    ]
    lab.rows = [lab.row(text, text, "all", *label) for text, label, _, _ in table]
    replay = scored(lab, lab.model({text: answer for text, _, answer, _ in table}))
    report = replay.report

    assert [result.shape for result in replay.results] == [row[3] for row in table]
    assert {name: counts(rate) for name, rate in report if hasattr(rate, "hits")} == {
        "no_action_accuracy": (1, 4),
        "action_accuracy": (4, 7),
        "single_step_accuracy": (3, 6),
        "multi_step_accuracy": (1, 1),
        "commands_kept": (4, 6),
        "failures": (2, 11),
        "right_parameters": (3, 5),
        "unsaid_left_out": (1, 2),
        "right_destination": (2, 3),
        "strictly_parsed": (9, 11),
        "recovered": (10, 11),
        "schema_valid": (9, 11),
        "needless_prompts": (1, 4),
        "wrong_unasked": (2, 11),
        "wrong_plan_offered": (6, 11),
        "right_plan_held_back": (0, 1),
        "unscored_values": (0, 8),
    }
    by_type = {name: counts(f.right_parameters) for name, f in report.by_parameter_type.items()}
    assert by_type == {"enum": (1, 1), "integer": (0, 1), "string": (4, 5)}
    assert counts(report.by_action["lights.set"].right_parameters) == (1, 1)
    assert report.by_category["all"].action_accuracy == report.action_accuracy
    assert report.brier is report.ece is None


def test_right_plan_is_held_back_when_refused_but_not_when_it_lacks_a_value(lab, write):
    rules = "[{id: dry, when: {action: weather.get}, then: deny}]"
    policy = f"version: 1\ndefaults: {{cognitive.intent: confirm}}\nrules: {rules}"
    lab.keys["policy"] = write("dry.yaml", policy)
    lab.rows = [
        lab.row("denied", "cold in Oslo?", None, ("weather.get", {"location": "Oslo"})),
        lab.row("wrong", "cold in Rome?", None, ("weather.get", {"location": "Rome"})),
        lab.row("offered", "unlock with 4711", None, ("door.unlock", {"code": "4711"})),
        lab.row("asked", "unlock floor 3", None, ("door.unlock", {"floor": 3})),
    ]
    report = scored(lab, lab.model({"wrong": calls(("weather.get", {}))})).report
    assert counts(report.right_plan_held_back) == (1, 2)
    assert counts(report.wrong_plan_offered) == (0, 4)


def test_category_is_one_slice_however_its_accents_are_encoded(lab):
    lab.rows = [lab.row("a", "hello", "caf\u00e9"), lab.row("b", "hi", "cafe\u0301")]
    assert list(scored(lab, lab.model()).report.by_category) == ["caf\u00e9"]


def test_output_that_needed_a_second_attempt_is_not_strict(lab):
    lab.rows = lab.rows[:1]
    gate = lab.gate(ScriptedModel(["what?", calls()]), decoding={"retries": 1}, store=None)
    report = lab.replay(gate).report
    assert (report.strictly_parsed.value, report.recovered.value) == (0, 1)


def test_calibration_leaves_failures_out_and_takes_no_confidence_for_a_coin():
    lights = {"action": "lights.set", "parameters": {}, "verdict": "confirm", "risk": "write"}
    rows = [
        ("no_action", 1.0),
        ("no_action", 0.9),
        ("confirm", 0.95),
        ("no_action", None),
        ("failed", None),
    ]
    report = measure(
        [
            CaseResult(
                id=str(n),
                content="",
                verdict=verdict,
                reason="any",
                steps=[lights] if verdict == "confirm" else [],
                confidence=confidence,
                timings={"total": 10 * (n + 1)},
            )
            for n, (verdict, confidence) in enumerate(rows)
        ]
    )
    assert report.brier == pytest.approx((0 + 0.01 + 0.9025 + 0.25) / 4)
    assert report.brier_skill == pytest.approx(1 - 0.290625 / (0.75 * 0.25))
    assert report.ece == pytest.approx((0.85 + 0.5) / 4)
    assert [counts(point.accuracy) for point in report.calibration] == [(1, 1), (2, 3)]
    assert (report.p50_ms, report.p95_ms) == pytest.approx((30, 48))


@pytest.mark.parametrize(
    ("got", "wanted", "same"),
    [
        ("In the Kitchen.", "kitchen", True),
        ("Anna's", "anna", True),
        ("at 7:30", "7.30", True),
        ("Zo\u00eb", "Zoe\u0308", True),
        (20, 20.0, True),
        ("on", "off", False),
        ("on", "", False),
        ("theatre", "atre", False),
        ("kitchen lights", "kitchen", False),
        ("20", 20, False),
        (None, "Oslo", False),
        ("", None, False),
        ("“Fresno, CA”.", "fresno ca", True),
        ("Anna’s", "anna", True),
        ("living-room", "Living Room", True),
        ("5 p.m.", "5 P.M", True),
        ("in my kitchen", "the kitchen", True),
        (["Milk", "the eggs"], ["milk", "eggs"], True),
        ({"to": "Anna"}, {"to": "anna"}, True),
        ("../notes", "notes", False),
        ("/notes", "notes", False),
        ("notes/..", "notes/", False),
        ("/tmp/A", "/tmp/a", False),
        ("..", ".", False),
        (".env", "env", False),
        ("*.txt", "txt", False),
        ("-5", "5", False),
        (".5", "5", False),
        ("1.5", "1/5", False),
        ("1,500", "1.500", False),
        ("$5", "€5", False),
        ("5%", "5", False),
        ("2 + 3", "2 * 3", False),
        ("C++", "C#", False),
        ("#general", "@general", False),
        ("bob.smith@corp.com", "bob@smith.corp.com", False),
        ("दिल", "दाल", False),
        ("👍", "👎", False),
        ("?", "", False),
        (" ", "", False),
        ("from Anna", "to Anna", False),
        (True, 1, False),
        ([0], [False], False),
        (["milk"], ["milk", "eggs"], False),
    ],
)
def test_values_match_apart_from_case_punctuation_and_opening_words(got, wanted, same):
    assert same_value(got, wanted) is same


def test_two_choices_of_an_enum_are_never_the_same_value(lab, write):
    catalog = "actions: {key.set: {parameters: {properties: {key: {enum: [A minor, minor]}}}}}"
    lab.keys["catalog"] = write("keys.yaml", catalog)
    lab.rows = [lab.row("key", "in A minor", None, ("key.set", {"key": "A minor"}))]
    replay = scored(lab, lab.model({"key": calls(("key.set", {"key": "minor"}))}))
    assert counts(replay.report.right_parameters) == (0, 1)


def test_intervals_and_tests_give_the_textbook_values():
    assert str(wilson(79, 100)) == "79.0% (70.0% to 85.8%) of 100"
    assert mcnemar(8, 0) == pytest.approx(1 / 256)
    assert mcnemar(9, 1) == pytest.approx(11 / 1024)
    assert mcnemar(0, 5) == 1


def test_only_slices_that_could_be_significant_share_the_budget():
    assert shared_level([0, 1, 2, 3] * 20 + [12], 0.005) == 0.005
    assert shared_level([20] * 5 + [1] * 50, 0.005) == 0.001
