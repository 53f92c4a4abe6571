"""The path from an utterance to a decision, with a scripted model."""

from datetime import timedelta

import pytest

from intent_gate import UsageError
from intent_gate.decision import new_id
from intent_gate.models import CallBudget
from intent_gate.testing import ScriptedModel, calls, cut_off

LIGHTS = calls(("lights.set", {"change": "off", "room": "kitchen"}))
SAID = "turn off the kitchen lights"


def test_a_plan_is_confirmed_in_a_sentence_that_shows_every_parameter(make_gate):
    decision = make_gate(model=ScriptedModel(LIGHTS)).plan(SAID)
    assert decision.verdict == "confirm"
    assert decision.message == 'Shall I change the lights (change: "off", room: "kitchen")?'
    assert decision.confidence is None
    assert {"propose", "recover", "validate", "policy", "total"} <= decision.timings.keys()


def test_a_value_cannot_pose_as_another_parameter_or_drive_a_terminal(make_gate):
    output = calls(("payment.send", {"to": 'x", amount: 1)\x1b[2K\u202e', "amount": 900}))
    message = make_gate().check(output).message
    assert message.isprintable()
    assert message.endswith(r'(to: "x\", amount: 1)\u001b[2K\u202e", amount: 900)?')


def test_a_plan_takes_its_strictest_steps_verdict(make_gate):
    output = calls(("weather.get", {}), ("file.delete", {}))
    decision = make_gate().check(output, source="planner.rule")
    assert [step.verdict for step in decision.steps] == ["allow", "clarify"]
    assert (decision.verdict, decision.steps[1].missing) == ("clarify", ("path",))


def test_parameters_cannot_be_changed_after_the_decision(make_gate):
    parameters = make_gate().check(LIGHTS).steps[0].parameters
    with pytest.raises(TypeError, match="frozen"):
        parameters["room"] = "hall"


def test_output_that_the_backend_cut_off_is_refused_though_it_parses(make_gate):
    decision = make_gate(model=ScriptedModel([cut_off(LIGHTS)])).plan(SAID)
    assert (decision.verdict, decision.reason, decision.steps) == ("failed", "cut_off", ())


def test_a_retry_is_told_what_went_wrong(make_gate):
    model = ScriptedModel(["I have done it.", LIGHTS])
    assert make_gate(model=model).plan(SAID).verdict == "confirm"
    first, second = model.prompts
    assert "could not be used" in second[0].content.removeprefix(first[0].content)


def test_retries_are_bounded_and_each_one_changes_something(make_gate):
    class Watching(ScriptedModel):
        def complete(self, messages, schema, decoding, budget):
            attempts.append((tuple(messages), decoding.temperature))
            return super().complete(messages, schema, decoding, budget)

    attempts = []
    decision = make_gate(model=Watching("no"), decoding={"retries": 3}).plan(SAID)
    assert decision.verdict == "failed"
    assert len(attempts) == len(set(attempts)) == 4


def test_a_model_that_raises_is_a_failure_and_no_abstention(make_gate):
    decision = make_gate(model=ScriptedModel([MemoryError()])).plan(SAID)
    assert (decision.verdict, decision.reason) == ("failed", "internal_error")


@pytest.mark.parametrize(
    ("text", "verdict", "reason"),
    [
        ("", "no_action", "empty_utterance"),
        (" \n\t", "no_action", "empty_utterance"),
        ("x" * 1001, "failed", "utterance_too_long"),
        ("lights \ud800 off", "failed", "utterance_malformed"),
    ],
    ids=["empty", "blank", "long", "surrogate"],
)
def test_an_unusable_utterance_never_reaches_the_model(make_gate, text, verdict, reason):
    model = ScriptedModel(LIGHTS)
    gate = make_gate(model=model)
    for decision in gate.plan(text), gate.check(LIGHTS, text), gate.wrap(lambda _: LIGHTS)(text):
        assert (decision.verdict, decision.reason) == (verdict, reason)
        assert decision.model_dump_json()
    assert model.prompts == []


def test_too_many_steps_fail_instead_of_being_dropped(make_gate):
    output = calls(*[("todo.add", {"item": f"item {n}"}) for n in range(3)])
    assert make_gate(limits={"steps": 2}).check(output).reason == "too_many_steps"


def test_plan_without_a_model_is_misuse(make_gate):
    with pytest.raises(UsageError, match="model: null"):
        make_gate().plan(SAID)


def test_a_missing_model_fails_the_utterance_and_shows_in_health(make_gate, tmp_path):
    gate = make_gate(model=tmp_path / "absent.gguf")
    assert gate.plan(SAID).reason == "model_unavailable"
    assert "absent.gguf" in gate.health().parts["model"].detail
    assert not gate.health().ok


def test_the_deadline_counts_waiting(make_gate):
    gate = make_gate(model=ScriptedModel(LIGHTS), queue={"deadline": "50ms"})
    with gate.components.model.use(CallBudget()):
        assert gate.plan(SAID).reason == "deadline_exceeded"


def test_a_full_queue_refuses_at_once_and_check_does_not_join_it(make_gate):
    gate = make_gate(model=ScriptedModel(LIGHTS), queue={"size": 0})
    with gate.components.model.use(CallBudget()):
        assert gate.plan(SAID).reason == "queue_full"
        assert gate.check(LIGHTS, SAID).verdict == "confirm"
    assert gate.plan(SAID).verdict == "confirm"


def test_ids_differ_and_sort_by_their_second(make_gate):
    decision = make_gate().check(None)
    earlier, same, later = (
        [new_id(decision.created_at + timedelta(seconds=shift)) for _ in range(50)]
        for shift in (-1, 0, 1)
    )
    assert max(earlier) < decision.id < min(later)
    assert len({decision.id, *same}) == 51
