from datetime import UTC, datetime, timedelta

import pytest

from benchmarks import drift as simulation
from intent_gate.errors import Failure
from intent_gate.evaluation import NO_ACTION, History, assess, compare, regressions
from intent_gate.evaluation.drift import breakage
from intent_gate.records import Request, Trace
from intent_gate.testing import calls

ALLOWED = calls(("weather.get", {}))
PROMPTED = calls(("lights.set", {}))


def some(prefix, count, answer):
    return {f"{prefix}-{n}": answer for n in range(count)}


@pytest.fixture
def judge(lab):
    """Pins a perfect run, and gives a function that assesses a later one."""
    first = lab.gate()
    History.of(first).pin(lab.replay(first).id)

    def judge(instead=None, name="scripted", **keys):
        gate = lab.gate(lab.model(instead, name=name), **keys)
        return assess(gate, lab.replay(gate))

    return judge


def test_chance_alone_raises_at_most_one_alarm_in_a_hundred():
    assert simulation.alarms(100) <= 1


def test_five_point_fall_is_caught_nine_times_in_ten():
    assert simulation.alarms(50, simulation.talk, fall=0.05) >= 45


def test_missing_baseline_is_neither_health_nor_drift(lab):
    gate = lab.gate(lab.model(some("talk", 60, PROMPTED)))
    assessment = assess(gate, lab.replay(gate))
    assert assessment.status == "no_baseline"
    assert [(f.kind, f.name) for f in assessment.findings] == [("floor", "no_action_accuracy")]
    assert "intent-gate baseline pin 1" in assessment.text


def test_no_action_accuracy_alarms_at_eight_losses_and_not_at_seven(judge):
    assert judge(some("talk", 7, PROMPTED)).status == "healthy"
    assessment = judge(some("talk", 8, PROMPTED))
    assert assessment.status == "drift"
    assert assessment.findings[0].name == NO_ACTION


def test_alarm_gives_unasked_actions_then_flips_then_fingerprints_then_a_command(judge):
    assessment = judge(some("talk", 11, PROMPTED) | {"talk-50": ALLOWED}, name="retrained")
    text = assessment.text
    assert (assessment.unasked, assessment.changed) == (("talk-50",), ("model",))
    assert len(assessment.flipped) == 12
    assert text.splitlines()[:3] == [
        "DRIFT: smollm2-1.7b,retries=0 on cases.jsonl, run 2, against run 1 on 90 of 90 cases",
        "Wrong actions that would now run unasked (1):",
        '  talk-50 "nice day number 50": expected no action, got weather.get (allow)',
    ]
    landmarks = ["Cases that flipped (12)", "model: scripted -> retrained", "intent-gate runs 2"]
    assert sorted(landmarks, key=text.index) == landmarks


def test_slice_of_ten_that_falls_to_zero_alarms_even_when_no_test_does(judge):
    assessment = judge(some("lights", 10, calls()), replay={"false_alarms": 1e-6})
    assert assessment.status == "drift"
    assert [(f.kind, f.name) for f in assessment.findings] == [("zero", "action lights.set")]


def test_wrong_values_alarm_though_every_action_is_right(judge):
    names = {f.name for f in judge(some("weather", 15, ALLOWED)).findings}
    assert {"right parameters", "right destination", "parameters of weather.get"} <= names
    assert "action accuracy" not in names


def test_looser_policy_alarms_though_accuracy_is_the_same(lab, write):
    wrong = some("talk", 10, ALLOWED)
    careful = write("careful.yaml", "{version: 1, defaults: {cognitive.intent: confirm}}")
    gate = lab.gate(lab.model(wrong), policy=careful)
    History.of(gate).pin(lab.replay(gate).id)
    gate = lab.gate(lab.model(wrong))
    assessment = assess(gate, lab.replay(gate))
    assert (assessment.status, assessment.changed) == ("drift", ("policy",))
    assert len(assessment.unasked) == 10


def test_floor_holds_whatever_the_baseline_scored(judge):
    assessment = judge(some("lights", 1, calls()), replay={"floors": {"action_accuracy": 0.99}})
    assert (assessment.status, [f.kind for f in assessment.findings]) == ("drift", ["floor"])


def test_run_under_a_floor_has_drifted_only_if_that_figure_fell(lab, judge):
    floors = {"floors": {"action_accuracy": 0.99}}
    assert judge(some("lights", 1, calls()), replay=floors).text.startswith("DRIFT")
    History.of(lab.gate()).pin(2)
    assert judge(some("lights", 1, calls()), replay=floors).text.startswith("BELOW FLOOR")


def test_harm_short_of_an_alarm_is_not_called_healthy(judge):
    assessment = judge(some("talk", 7, ALLOWED))
    assert assessment.text.startswith("WORSE")
    assert (assessment.status, assessment.diagnosis) == ("healthy", "worse")
    assert "no-action accuracy: 100.0% -> 88.3% of 60" in assessment.text


def test_policy_that_holds_right_plans_back_alarms_though_accuracy_is_the_same(judge, write):
    strict = write("strict.yaml", "{version: 1, defaults: {cognitive.intent: deny}}")
    assert [finding.name for finding in judge(policy=strict).findings] == ["right plans offered"]


def test_edited_case_is_not_compared_with_its_old_self(lab, judge):
    for row in lab.rows[:10]:
        row["text"] += " so put the lights on"
    lab.rows[60]["expected"][0]["parameters"]["location"] = "cold"
    lab.rows[61]["category"] = "moved"
    assessment = judge(some("talk", 10, PROMPTED))
    assert (assessment.status, assessment.common) == ("healthy", 79)


def test_cases_without_ids_are_matched_wherever_their_lines_move(lab):
    lab.rows = [{**row, "id": None} for row in lab.rows[:5] + lab.rows[:1]]
    before = lab.replay(lab.gate(store=None))
    lab.rows = [lab.row(None, "a new first line"), *reversed(lab.rows)]
    assert len(compare(before.results, lab.replay(lab.gate(store=None)).results).pairs) == 6


def test_baseline_of_other_cases_is_no_baseline(lab, judge):
    lab.rows = [lab.row("other", "something else")]
    assert judge().status == "no_baseline"


def test_new_job_is_compared_with_the_old_one_until_it_has_a_baseline(lab, judge):
    swapped = {"decoding": {"temperature": 0.7}}
    assessment = judge(some("talk", 12, PROMPTED), **swapped)
    assert (assessment.status, assessment.baseline) == ("drift", 1)
    assert assessment.changed == ("decoding",)
    History.of(lab.gate()).pin(2)
    assessment = judge(some("talk", 12, PROMPTED), **swapped)
    assert (assessment.status, assessment.baseline) == ("healthy", 2)
    assert judge().baseline == 1


def test_outage_is_broken_and_never_drift(judge):
    assessment = judge(some("talk", 12, Failure("model_error", "the server is down")))
    assert (assessment.status, assessment.findings) == ("broken", ())
    assert "12 of 90 cases got no answer" in assessment.text
    assert "the server is down" in assessment.text


def test_one_lost_answer_is_left_out_of_the_comparison(judge):
    assessment = judge(some("talk", 1, Failure("model_error", "a hiccup")))
    assert (assessment.status, assessment.common, assessment.flipped) == ("healthy", 89, ())


def test_screen_cannot_hide_a_model_that_always_fails(lab):
    garbage = some("weather", 20, "?") | some("lights", 10, "?")
    results = lab.replay(lab.gate(lab.model(garbage), store=None)).results
    assert breakage(results) is None
    screened = [r if r.failed else r.model_copy(update={"reason": "conversation"}) for r in results]
    assert breakage(screened).startswith("30 of the 30 cases past the screen failed")


def test_promotion_is_refused_for_falls_too_small_for_an_alarm(lab):
    def replay(instead):
        return lab.replay(lab.gate(lab.model(instead), store=None))

    before = replay({"talk-0": PROMPTED})
    assert regressions(before, replay({"talk-1": PROMPTED})) == []
    assert regressions(before, replay({})) == []
    assert "no-action accuracy" in regressions(before, replay(some("talk", 3, PROMPTED)))[0]
    assert "wrong action allowed" in regressions(before, replay({"talk-0": ALLOWED}))[0]
    assert "cannot be judged" in regressions(before, replay(some("talk", 60, "?")))[0]


def live(gate, days_ago, *, silent=50, failed=0, confidence=0.9, rejected=2, expired=0):
    """Journal 100 decisions. Of the prompts among them, the first are rejected, then expired."""
    template = gate.pipeline.start(Request(None, "cognitive.intent"), "enforce").check(None)
    verdicts = ["confirm"] * (100 - silent - failed) + ["no_action"] * silent + ["failed"] * failed
    for n, verdict in enumerate(verdicts):
        changes = {
            "id": f"{days_ago}-{n}",
            "verdict": verdict,
            "confidence": confidence + n % 5 / 100,
            "created_at": datetime.now(UTC) - timedelta(days=days_ago),
        }
        gate.journal.record(Trace(template.decision.model_copy(update=changes), template.request))
        if verdict == "confirm":
            kind = (
                "rejected" if n < rejected else "expired" if n < rejected + expired else "approved"
            )
            gate.journal.record_event(changes["id"], kind)
    gate.journal.flush()


@pytest.mark.parametrize(
    ("lately", "shifted"),
    [
        ({"silent": 55}, []),
        ({"silent": 15}, ["abstention"]),
        ({"silent": 80}, ["abstention"]),
        ({"confidence": 0.7}, ["confidence"]),
        ({"confidence": 0.96}, []),
        ({"failed": 20}, ["failures"]),
        ({"rejected": 25}, ["rejections"]),
        ({"expired": 25}, []),
    ],
)
def test_live_traffic_is_compared_with_its_own_past(lab, lately, shifted):
    lab.rows = lab.rows[:2]
    gate = lab.gate()
    History.of(gate).pin(lab.replay(gate).id)
    live(gate, 60, silent=0)
    live(gate, 20)
    live(gate, 1, **lately)
    assessment = assess(gate, lab.replay(gate))
    assert [finding.name for finding in assessment.findings] == shifted
    assert assessment.status == ("drift" if shifted else "healthy")
    assert "100 recent decisions against 100 earlier" in assessment.text


def test_too_little_traffic_is_said_not_to_be_compared(judge):
    assert "Live traffic was not compared" in judge().text
