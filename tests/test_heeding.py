"""No plan is offered as whole if it says something other than what the person said."""

import re

import pytest

from intent_gate import Catalog, Gate
from intent_gate.errors import UnapprovedTicket
from intent_gate.testing import ScriptedModel, calls
from tests.garden import steps

pytestmark = pytest.mark.model

HALL_OFF = ("lights.set", {"change": "off", "room": "hall"})


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heeding")
    (folder / "policy.yaml").write_text("version: 1\ndefaults: {cognitive.intent: allow}")
    keys = {"policy": folder / "policy.yaml", "store": f"sqlite:///{folder}/gate.db"}
    with Gate.from_config(model=None, **keys) as gate:
        yield gate


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("turn off the hall lights at midnight", "at midnight"),
        ("switch off every light except the nursery", "except the nursery"),
        ("turn on the porch light when it gets dark", "when it gets dark"),
        ("send Lena 20 every month", "every month"),
        ("turn off the hall lights and then order a pizza", "order a pizza"),
    ],
)
def test_what_no_step_carries_is_named_and_asked_about(gate, text, words):
    decision = gate.plan(text)
    (unheeded,) = decision.unheeded
    assert (decision.verdict, unheeded.removeprefix("every light ")) == ("clarify", words)
    assert words in decision.message
    with pytest.raises(UnapprovedTicket):
        gate.execute(decision.id, {})


def test_of_two_targets_one_is_planned_and_the_other_named(gate):
    decision = gate.plan("turn off the kitchen and hall lights")
    assert decision.verdict == "clarify"
    assert {decision.steps[0].parameters["room"], *decision.unheeded} == {"kitchen", "hall"}


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("play Wait For Me", ("media.play", {"query": "Wait For Me"})),
        ("turn off the hall lights because I'm tired", HALL_OFF),
        ("turn off the hall lights, if you don't mind", HALL_OFF),
        ("send fifty to Omar, no, fifteen", ("payment.send", {"to": "Omar", "amount": 15})),
        ("turn off the kitchen lights, sorry, I mean the hall", HALL_OFF),
    ],
)
def test_courtesy_and_titles_change_nothing_and_the_last_word_stands(gate, text, step):
    decision = gate.plan(text)
    assert (decision.verdict, steps(decision), decision.unheeded) == ("allow", [step], ())


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("in two hours remind me about the oven", "time", "two hours"),
        ("get me a taxi in fifteen minutes", "time", "fifteen minutes"),
        (
            "what is on my calendar for may nine two thousand and thirty",
            "date",
            "may nine two thousand and thirty",
        ),
    ],
)
def test_a_time_in_a_plain_string_is_neither_dropped_nor_cut(gate, text, name, words):
    assert gate.plan(text).steps[0].parameters[name] == words


@pytest.mark.parametrize(
    ("text", "actions"),
    [
        ("delete a.csv, delete b.csv", ["file.delete", "file.delete"]),
        ("go and delete the file notes.txt", ["file.delete"]),
        ("Yes please, I'd like an alarm.", ["alarm.set"]),
        ("can you play Queen?", ["media.play"]),
        ("can you play chess?", []),
        ("can you carry a tune", []),
        ("Yeah, the lights there were lovely.", []),
    ],
)
def test_each_request_is_a_step_and_nothing_else_is(gate, text, actions):
    assert [step.action for step in gate.plan(text).steps] == actions


@pytest.mark.parametrize(
    "text",
    [
        "send fifty to Omar, actually no, forget it",
        "remove milk from the shopping list",
        "pause the music",
        "unmute the speaker",
        "turn it back on",
    ],
)
def test_what_was_withdrawn_is_opposite_or_refers_to_nothing_is_not_offered(gate, text):
    assert gate.plan(text).verdict in ("no_action", "clarify")


def test_a_person_may_take_the_plan_as_it_is_but_an_edit_does_not_clear_it(gate):
    decision = gate.revise(
        gate.plan("turn off the porch lights at midnight").id, parameters={"room": "hall"}
    )
    assert (decision.reason, decision.unheeded) == ("unheeded_words", ("at midnight",))
    assert gate.reply(decision.id, "yes").kind == "approved"
    assert (
        gate.execute(decision.id, {"lights.set": lambda **given: given}).steps[0].result
        == HALL_OFF[1]
    )


@pytest.mark.parametrize(
    ("text", "plan", "words"),
    [
        ("turn off the hall lights at midnight", [HALL_OFF], "at midnight"),
        ("turn on the hall lights", [HALL_OFF], "on"),
        ("turn off the hall lights", [("lights.set", {"change": "off"})], "hall"),
        (
            "send fifty to Omar, no, fifteen",
            [("payment.send", {"to": "Omar", "amount": 50})],
            "fifteen",
        ),
        ("turn off the hall lights and play some jazz", [HALL_OFF], "play some jazz"),
        ("will it rain in Oslo", [("file.delete", {"path": "Oslo"})], "will it rain in Oslo"),
    ],
)
def test_another_planners_plan_is_held_to_the_words(gate, make_gate, text, plan, words):
    served = make_gate(model=ScriptedModel(calls(*plan)), screen="light")
    for decision in gate.check(calls(*plan), text), served.plan(text):
        assert (decision.verdict, decision.unheeded) == ("clarify", (words,))
    assert gate.check(calls(*plan), text, source="planner.rule").unheeded == ()


@pytest.mark.parametrize(
    ("text", "plan"),
    [
        (
            "turn off the kitchen and hall lights",
            [("lights.set", {"change": "off", "room": "kitchen"}), HALL_OFF],
        ),
        ("wake me at seven tomorrow", [("alarm.set", {"time": "07:00", "date": "2027-01-02"})]),
    ],
)
def test_a_planner_may_carry_the_words_in_its_own_way(gate, text, plan):
    assert gate.check(calls(*plan), text).verdict == "allow"


@pytest.mark.parametrize(
    "text", ["schalte bitte die Lampe im Flur ein", "把灯关掉", "doe het licht in de gang uit"]
)
def test_another_language_is_not_guessed_at(gate, text):
    decision = gate.plan(text)
    assert (decision.verdict, decision.reason) == ("no_action", "other_language")
    assert "English" in decision.message
    assert gate.check(calls(HALL_OFF), text).confidence is None  # that planner may well know it


@pytest.mark.parametrize("text", ["turn off the hall lights at midnight", "pay Lena 20-30 dollars"])
def test_words_that_became_no_value_are_as_private_as_the_rest(make_gate, tmp_path, text):
    gate = make_gate(screen="light", store=f"sqlite:///{tmp_path}/a.db", journal={"text": "drop"})
    decision = gate.plan(text)
    assert decision.verdict == "clarify"
    gate.reject(decision.id)
    kept = gate.get(decision.id).model_dump_json(include={"message", "steps", "unheeded"})
    assert re.findall(r"\b(?:hall|midnight|Lena|20)\b", kept) == []


def test_a_deployment_may_give_its_examples_in_another_language(make_gate):
    def tool(name, *examples):
        return {"name": name, "description": name.replace("_", " ")}, {name: {"examples": examples}}

    light = tool(
        "turn_on_light", "mach das Licht an", "schalte bitte die Lampe ein", "Licht an bitte"
    )
    weather = tool("get_weather", "wie wird das Wetter", "regnet es heute", "ist es draußen kalt")
    catalog = Catalog.from_tools([light[0], weather[0]], light[1] | weather[1])
    gate = make_gate(catalog=catalog, screen="light")
    assert steps(gate.plan("schalte bitte das Licht ein")) == [("turn_on_light", {})]
    assert steps(gate.plan("wie ist das Wetter heute")) == [("get_weather", {})]
