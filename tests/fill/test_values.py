"""Typed functions with docstrings alone, on the real reader and no language model."""

from datetime import date, datetime, timedelta

import pytest

from intent_gate import Catalog, ConfigError, UsageError
from tests import garden
from tests.garden import NOW, steps

pytestmark = pytest.mark.model


@pytest.fixture
def gate(make_gate, tmp_path):
    store = f"sqlite:///{tmp_path}/gate.db"
    return make_gate(catalog=garden.ACTIONS, screen="light", store=store, timezone="Europe/Oslo")


@pytest.mark.parametrize(
    ("text", "received"),
    [
        ("water the herbs for an hour and a half", ("herbs", timedelta(minutes=90))),
        ("please water the roses", ("roses", None)),
        ("order seeds for basil, kale and sweet peas", (["basil", "kale", "sweet peas"], None)),
        ("order seeds: wild rocket, kale and leek", (["wild rocket", "kale", "leek"], None)),
        ("order leek seeds for delivery tomorrow", (["leek"], date(2027, 3, 25))),
        ("pay Ines twelve fifty", ("Ines Duarte", 12.5)),
        ("pay omar 1,250.50 euros", ("Omar Haddad", 1250.5)),
        ("book the mowing for Monday at 9 am", datetime.fromisoformat("2027-03-29T09:00+02:00")),
    ],
)
def test_the_handler_receives_the_value_in_its_own_type(gate, text, received):
    decision = gate.plan(text, now=NOW)
    assert (decision.verdict, decision.steps[0].ungrounded) == ("confirm", ())
    gate.approve(decision.id)
    assert gate.execute(decision.id).steps[0].result == received


@pytest.mark.parametrize(
    ("text", "name", "says"),
    [
        ("order leek seeds for delivery on February 30th", "delivery", "February"),
        ("order leek seeds for delivery on 03/04", "delivery", " or "),
        ("book the mowing for Sunday at 2:30 am", "when", "clock"),
        ("pay Ines 20 dollars", "amount", "euros"),
        ("pay Agnes 20 euros", "name", "Agnes"),
    ],
)
def test_words_that_give_no_single_value_get_a_question(gate, text, name, says):
    decision = gate.plan(text, now=NOW)
    (step,) = decision.steps
    assert (decision.verdict, step.missing, name in step.parameters) == ("clarify", (name,), False)
    assert says in step.questions[name]
    assert step.questions[name] in decision.message


def test_a_question_about_an_optional_value_outlives_an_edit_of_another(gate):
    decision = gate.plan("order leek seeds for delivery on February 30th", now=NOW)
    decision = gate.revise(decision.id, parameters={"plants": ["kale"]})
    assert decision.steps[0].missing == ("delivery",)
    answer = gate.reply(decision.id, "the 2nd of April", now=NOW)
    assert steps(answer.decision) == [
        ("order_seeds", {"plants": ["kale"], "delivery": "2027-04-02"})
    ]
    assert answer.decision.verdict == "confirm"


@pytest.mark.parametrize(
    ("replies", "when"),
    [
        (["pm"], "2027-03-26T16:00"),
        (["4 pm"], "2027-03-26T16:00"),
        (["pm", "no, make it 5 pm"], "2027-03-26T17:00"),
        (["pm", "no, Saturday"], "2027-03-27T16:00"),
    ],
)
def test_a_reply_completes_or_amends_a_time_and_keeps_the_rest_of_it(gate, replies, when):
    decision = gate.plan("book the mowing for Friday at 4", now=NOW)
    assert decision.steps[0].unclear == {"when": "Friday at 4"}
    for reply in replies:
        decision = gate.reply(decision.id, reply, now=NOW).decision
    assert decision.steps[0].parameters == {"when": f"{when}:00+01:00"}


def test_now_is_read_in_the_configs_zone_and_must_have_one_itself(gate):
    late = datetime.fromisoformat("2027-03-24T23:30:00+00:00")
    decision = gate.plan("order leek seeds for delivery tomorrow", now=late)
    assert decision.steps[0].parameters["delivery"] == "2027-03-26"
    with pytest.raises(UsageError, match="time zone"):
        gate.plan("water the roses", now=late.replace(tzinfo=None))


def test_todays_names_take_effect_at_once_and_can_be_taken_away(gate):
    gate.set_names("gate", {"North Gate": ["orchard"], "South Gate": []})
    assert steps(gate.plan("open the orchard gate")) == [("open_gate", {"gate": "North Gate"})]
    assert gate.plan("open the west gate").steps[0].missing == ("gate",)
    gate.set_names("gate", None)
    assert gate.plan("open the west gate").verdict == "confirm"


@pytest.mark.parametrize(
    ("parameter", "names"), [("door", ["a"]), ("gate", "north"), ("gate", [1])]
)
def test_names_that_cannot_be_meant_are_refused(gate, parameter, names):
    with pytest.raises(UsageError):
        gate.set_names(parameter, names)


def test_an_alias_names_its_value_and_leaves_stored_tickets_valid(make_gate):
    catalog = garden.catalog(pay_gardener={"aliases": {"name": {"Omar Haddad": ["Oz"]}}})
    decision = make_gate(catalog=catalog, screen="light").plan("pay Oz 20 euros")
    assert steps(decision) == [("pay_gardener", {"name": "Omar Haddad", "amount": 20})]
    assert catalog.digest == garden.catalog().digest
    with pytest.raises(ConfigError, match="`name` has no value `Omar`"):
        garden.catalog(pay_gardener={"aliases": {"name": {"Omar": ["Oz"]}}})


def test_a_value_that_the_schema_refuses_is_asked_for_again(make_gate):
    level = {"type": "integer", "maximum": 10, "description": "The fan's speed."}
    tool = {
        "name": "set_fan",
        "description": "Set the fan's speed.",
        "parameters": {"properties": {"speed": level}},
    }
    decision = make_gate(catalog=Catalog.from_tools([tool]), screen="light").plan(
        "set the fan to 40"
    )
    assert (decision.verdict, steps(decision)) == ("clarify", [("set_fan", {})])


def test_a_value_does_not_end_in_the_words_that_lead_to_the_next(make_gate):
    gate = make_gate(catalog="benchmarks.data.household:ACTIONS", screen="light")
    (step,) = gate.plan("report mould in the hallway, not an emergency").steps
    assert (step.parameters["problem"], step.parameters["room"]) == ("mould", "hallway")


def compare(before: list[float], after: list[float]):
    """Compare two sets of soil readings."""


def chart(readings: list[float], bins: int):
    """Draw a histogram of soil readings."""


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (
            "compare the soil readings [6.5, 7, 6.8] and [5, -1.5]",
            {"before": [6.5, 7, 6.8], "after": [5, -1.5]},
        ),
        (
            "compare the soil readings: after (5, 4), before (7, 8)",
            {"before": [7, 8], "after": [5, 4]},
        ),
        (
            "draw a histogram of the readings [100,200,300] in 4 bins",
            {"readings": [100, 200, 300], "bins": 4},
        ),
        (
            "draw a histogram of 61, 64, 60, 72, 58, 66, 70, 63 with 3 bins",
            {"readings": [61, 64, 60, 72, 58, 66, 70, 63], "bins": 3},
        ),
        (
            "draw a histogram of the readings 61, 64, 60 and 3 bins",
            {"readings": [61, 64, 60], "bins": 3},
        ),
    ],
)
def test_a_written_list_of_numbers_is_taken_whole(make_gate, text, values):
    gate = make_gate(catalog=[compare, chart], screen="light")
    assert gate.plan(text).steps[0].parameters == values
