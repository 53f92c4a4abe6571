"""Chat templates, each cut down to the habit of one family of models."""

import pytest

from intent_gate.models.chat_format import ChatFormat

TURNS = "{% for m in messages %}<{{ m.role }}>{{ m.content }}</s>{% endfor %}"


def frame(source, roles=("user",)):
    return ChatFormat(source, "<s>", "</s>").frame(roles)


def opens(answer):
    return TURNS + "{% if add_generation_prompt %}<assistant>" + answer + "{% endif %}"


@pytest.mark.parametrize(
    "off", ["enable_thinking is false", "thinking is false", "thinking_budget == 0"]
)
def test_thinking_is_switched_off(off):
    source = opens("{% if " + off + " %}<think></think>{% endif %}")
    assert frame(source) == ["<user>", 0, "</s><assistant><think></think>"]


def test_a_thought_that_the_template_always_opens_is_closed():
    assert frame(opens("<think>\n"))[-1] == "</s><assistant><think>\n\n</think>\n\n"


def test_an_answer_goes_straight_to_the_channel_of_finished_answers():
    source = opens("").replace("}}>", "}}>{{ '<channel>final<message>' if m.role != 'user' }}")
    assert frame(source)[-1] == "</s><assistant><channel>final<message>"


def test_the_space_before_an_answer_is_left_to_the_model():
    assert frame(opens("").replace("}}>", "}}> "))[-1] == "</s><assistant>"


def test_the_date_is_fixed_so_that_a_replay_gets_the_same_prompt():
    assert frame("{{ strftime_now('%d %B %Y') }}" + TURNS)[0] == "01 January 2026<user>"


def test_generation_tags_change_no_text():
    marked = TURNS.replace("{{ m.content }}", "{% generation %}{{ m.content }}{% endgeneration %}")
    roles = ("user", "assistant", "user")
    assert frame(marked, roles) == frame(TURNS, roles)
