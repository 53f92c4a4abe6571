"""An assistant's message abstains only by answering in words."""

import json

import pytest

from intent_gate.config import Limits
from intent_gate.errors import Failure
from intent_gate.recovery import recover

OSLO = [("weather.get", {"location": "Oslo"})]
ARGUMENTS = '{"location": "Oslo"}'
CALL = json.dumps({"name": "weather.get", "arguments": {"location": "Oslo"}})
DRAFTS = ['{"name": "alarm.remove", "arguments": {}}', "call:alarm.remove{}", "\nalarm.remove()\n"]


def message(content, **keys):
    return {"role": "assistant", "content": content, **keys}


def steps_of(decision):
    return [(step.action, step.parameters) for step in decision.steps]


@pytest.mark.parametrize(
    "block",
    [
        "<|channel>thought\n%s<channel|>",
        "%s<channel|>",
        "<seed:think>%s</seed:think>",
        '<think mode="deep">%s</think>',
        "<scratch_pad>%s</scratch_pad>",
        "<inner_monologue>%s</inner_monologue>",
        "<ifm|think_fast>%s</ifm|think_fast>",
        "<|thinking|>%s<|/thinking|>",
        "<|thought_start|>%s<|thought_end|>",
        "[THINKING]%s[/THINKING]",
        "```thinking\n%s\n```\n",
        "◁think▷%s◁/think▷",
        "<|begin_of_thought|>%s<|end_of_thought|>",
        "<|inner_prefix|>%s<|inner_suffix|>",
        "%s<|end|><|start|>assistant<|channel|>final<|message|>",
        "analysisWell, %sassistantfinal ",
        "Here is my thought process: %s Here is my response: ",
        "Thought: %s\nFinal Answer: ",
    ],
)
def test_a_draft_never_counts(gate, block):
    for draft in DRAFTS:
        reasoning = block % f"Maybe {draft} but no."
        assert gate.check(reasoning + "Which alarm?").reason == "no_call", draft
        assert gate.check(message(reasoning + "Which alarm?")).verdict == "no_action", draft
        assert steps_of(gate.check(reasoning + CALL)) == OSLO, draft


@pytest.mark.parametrize("opener", ["<|channel>thought\n", "thought\n", "<|START_THINKING|>"])
def test_reasoning_that_never_ends_is_cut_off(gate, opener):
    assert gate.check(message(opener + CALL)).reason == "cut_off"


@pytest.mark.parametrize(
    "text",
    [
        'Sure.\nweather.get(location="Oslo")',
        'Let me look.\n```tool_code\nweather.get(location="Oslo")\n```',
        'Let me look.\n```tool_code\nprint(default_api.weather.get(location="Oslo"))\n```',
        'Let me look.\n```python\nweather.get(location="Oslo")\n```',
        f"Thought: I need the forecast.\nAction: weather.get\nAction Input: {ARGUMENTS}",
        f"**Action:** weather.get\n**Action Input:**\n```json\n{ARGUMENTS}\n```\nObservation:\n.",
        f"<|channel|>commentary to=functions.weather.get <|constrain|>json<|message|>{ARGUMENTS}",
        f"<|channel|>analysis to=functions.weather.get code<|message|>{ARGUMENTS}<|call|>",
        f"analysisWe need it.assistantcommentary to=functions.weather.get json{ARGUMENTS}",
        f"Sure.<|tool_call_begin|>weather.get<|tool_sep|>{ARGUMENTS}<|tool_call_end|>",
        '<function_calls>\n<invoke name="weather.get">\n'
        '<parameter name="location">Oslo</parameter>\n</invoke>\n</function_calls>',
    ],
)
def test_a_call_in_a_message_is_read_as_it_is_in_bare_text(gate, text):
    assert steps_of(gate.check(text)) == OSLO
    decision = gate.check(message(text))
    assert (steps_of(decision), decision.repairs[0]) == (OSLO, "call_in_content")


@pytest.mark.parametrize(
    "text",
    [
        'I will call weather.get(location="Oslo") now.',
        'weather.get("Oslo")',
        f"weather.get({ARGUMENTS})",
        f"functions.weather_get {ARGUMENTS}",
        f'{{"weather.get": {ARGUMENTS}}}',
        f'{{"response": {CALL}}}',
        '{"response": {"name": "made_up", "arguments": {}}}',
        'Sure.\nmade_up(location="Oslo")',
        "Action: weather.get\nAction Input: Oslo",
        "Action: weather.get",
        f"Calling `weather.get` with these:\n```json\n{ARGUMENTS}\n```",
        f"functions.made_up:0 {ARGUMENTS}",
        'Let me check.\nmade_up("Oslo")',
        'Sure: made_up(location="Oslo")',
        f"Thought: maybe {CALL}\nWhich city?",
        'Tool: made_up\nInput: {"action": "alarm.remove"}',
        'made_up\n```json\n{"action": "alarm.remove"}\n```',
        "tool: weather.get\nlocation: Oslo",
        "weather.get:\n  location: Oslo",
        "/weather.get location=Oslo",
        "device.bluetooth.enable",
        "<weather.get><location>Oslo</location></weather.get>",
        "<use_tool><name>made_up</name></use_tool>",
        "<|some_new_tool_token|>made_up",
        "[TOOL_REQUEST] made_up Oslo",
        "One moment.\n```tool_code\nmade_up Oslo\n```",
        "One moment.<tool_ca",
        f"<tool_call>{CALL}</tool_call><|tool_call:begin|>made_up",
        "<think>The forecast, then.</think>",
        "<|im_end|>",
    ],
)
def test_a_message_with_an_unreadable_call_or_no_answer_fails(gate, text):
    for content in text, f"<think>Hm.</think>{text}", [{"type": "text", "text": text}]:
        decision = gate.check(message(content, tool_calls=[]))
        assert decision.verdict == "failed"
        assert decision.reason != "internal_error"


@pytest.mark.parametrize(
    "text",
    [
        "I can use weather.get if you tell me the city.",
        "I have these:\n- `weather.get`: the forecast\n- todo.add (a list)",
        "Try this:\n```python\nplt.plot(x, color=red)\ndf.head(n=5)\nmain()\n```",
        'Your profile is {"name": "Ada", "units": "metric"}.',
        "Action: call the dentist.\nThought: it can wait.",
        "Use <b>bold</b>, a <toolbar> or std::function<void()>, and write to <tools@example.com>.",
        "Set from=a to=b, as 1 < 2.",
        "Analysis: all is well.",
    ],
)
def test_words_that_only_look_like_a_call_are_no_action(gate, text):
    for content in text, f"<think>Perhaps {CALL}.</think>{text}":
        assert gate.check(message(content)).verdict == "no_action"


@pytest.mark.parametrize(
    "keys",
    [
        {"content": "On it.", "toolCalls": [json.loads(CALL)]},
        {"content": None, "tool_calls": [], "reasoning_content": CALL},
        {"content": json.loads(CALL), "tool_calls": []},
    ],
)
def test_a_call_elsewhere_in_a_message_is_no_abstention(gate, keys):
    assert gate.check(message(**keys)).verdict == "failed"


def test_parts_of_text_are_one_text(gate):
    parts = [{"type": "text", "text": text} for text in (CALL, "</think>Which city?")]
    assert gate.check(message(parts)).verdict == "no_action"


@pytest.mark.parametrize(
    "form",
    [
        "schedule(%s)",
        "schedule\n%s",
        ">>>schedule\n%s",
        "<schedule>%s</schedule>",
        "Use schedule: %s",
    ],
)
def test_parameters_in_an_unknown_form_are_not_taken_for_the_call(form):
    for parameters in '{"action": "alarm.remove"}', DRAFTS[0]:
        with pytest.raises(Failure, match="ambiguous"):
            recover(form % parameters, Limits(), actions={"schedule", "alarm.remove"})


def test_a_type_that_the_form_states_is_kept():
    text = (
        '<invoke name="a"><parameter name="b" string="true">null</parameter>'
        '<parameter name="c" string="false">[1, true]</parameter></invoke>'
    )
    (call,) = recover(text, Limits()).calls
    assert (call.parameters, call.untyped) == ({"b": "null", "c": [1, True]}, False)
