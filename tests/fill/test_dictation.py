"""Messages, in a request and as the answer to "What should it say?"."""

import pytest

from tests import garden
from tests.garden import steps

pytestmark = pytest.mark.model


def text_gardener(gardener: str, message: str):
    """Send a text message to a gardener."""


@pytest.fixture
def say(make_gate, tmp_path):
    catalog, store = [*garden.ACTIONS, text_gardener], f"sqlite:///{tmp_path}/gate.db"
    gate = make_gate(catalog=catalog, screen="light", store=store)
    return lambda *texts: [gate.converse(text, session="shed") for text in texts][-1]


def to_ines(message):
    return [("text_gardener", {"gardener": "Ines", "message": message})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("send a text to Ines: the mower is back, we open at 6", "the mower is back, we open at 6"),
        ("text Ines that they'll be here on Monday", "they'll be here on Monday"),
        (
            "let Ines know the path is icy and the van is late",
            "the path is icy and the van is late",
        ),
        ("send a text to Ines that the tap that drips is shut", "the tap that drips is shut"),
        ("text Ines to pick it up tomorrow", "pick it up tomorrow"),
        ("text Ines that the shed is locked, thanks", "the shed is locked"),
    ],
)
def test_a_message_is_whole(say, text, message):
    decision = say(text).decision
    assert (steps(decision), decision.unheeded) == (to_ines(message), ())


def test_a_delay_before_the_message_is_no_part_of_it(say):
    assert say("text Ines at 5pm that it's ready").decision.unheeded == ("at 5pm",)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("your spade is here", "your spade is here"),
        ('"your spade is here"', "your spade is here"),
        ('"no, not today"', "no, not today"),
        ("tell her that the soil is wet", "the soil is wet"),
        ("can you come on Monday?", "can you come on Monday?"),
    ],
)
def test_any_sentence_is_the_message_that_was_asked_for(say, reply, message):
    exchange = say("text Ines", reply)
    assert steps(exchange.decision) == to_ines(message)
    assert exchange.message.endswith(f"saying {message.rstrip('?')}?")


@pytest.mark.parametrize("reply", ["never mind", "hold on", "water the roses", "no, text Omar"])
def test_a_refusal_a_correction_or_a_command_is_no_message(say, reply):
    assert reply not in say("text Ines", reply).decision.steps[0].parameters.values()
