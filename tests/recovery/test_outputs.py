import json
import re
from pathlib import Path
from typing import get_args

import pytest

from intent_gate.repairs import Repair

HERE = Path(__file__).parent
ROWS = [json.loads(line) for line in (HERE / "outputs.jsonl").read_text("utf-8").splitlines()]

A = '{"name": "todo.add", "arguments": {"item": "tea"}}'
B = '{"name": "file.delete", "arguments": {"path": "/tmp/b"}}'
TEA = [("todo.add", {"item": "tea"})]
BOTH = [*TEA, ("file.delete", {"path": "/tmp/b"})]
BLUETOOTH = [("device.bluetooth.enable", {})]


def item(value):
    return '{"name": "todo.add", "arguments": {"item": ' + value + "}}"


def pay(amount):
    return '{"name": "payment.send", "arguments": {"to": "vet", "amount": ' + amount + "}}"


def tag(text):
    return f"<tool_call>{text}</tool_call>"


def said(content, **keys):
    return json.dumps({"role": "assistant", "content": content, **keys})


def steps_of(decision):
    return [(step.action, step.parameters) for step in decision.steps]


def test_every_collected_output_gets_its_expected_answer(gate):
    for row in ROWS:
        decision = gate.check(row["raw"])
        got = {"failed": "refuse", "no_action": "no_action"}.get(decision.verdict, "calls")
        calls = [(call["action"], call["parameters"]) for call in row.get("calls", ())]
        assert (got, steps_of(decision)) == (row["expect"], calls), row["id"]
        assert decision.reason != "internal_error", row["id"]


REPAIRED = [
    (A, ""),
    (f" \n{A}\n", ""),
    (f"[{A}]", ""),
    (
        said(None, tool_calls=[{"function": {"name": "todo.add", "arguments": '{"item":"tea"}'}}]),
        "",
    ),
    (tag(A), "call_tag"),
    (f"```json\n{A}\n```", "code_fence"),
    (f"Here: {A}", "prose"),
    (f"<think>{B}</think>{A}", "reasoning"),
    (f"{B}</think>{A}", "reasoning"),
    (f"{A}<|im_end|>", "special_token"),
    (f"{A}}}", "stray_closer"),
    (f"{A}\n{A}", "repeated_call"),
    (said(A), "call_in_content"),
    ("[todo.add(item='tea',)]", "pythonic"),
    ("call:todo.add{item:<escape>tea<escape>}", "functiongemma"),
    ("<function=todo.add><parameter=item>tea</parameter></function>", "xml"),
    ('todo.add[ARGS]{"item": "tea"}', "mistral"),
    ('to=functions.todo.add<|channel|>commentary<|message|>{"item": "tea"}', "harmony"),
    ('<｜tool▁call▁begin｜>todo.add<｜tool▁sep｜>{"item": "tea"}<｜tool▁call▁end｜>', "deepseek"),
    ('<|tool_call_begin|>todo.add:0<|tool_call_argument_begin|>{"item": "tea"}', "kimi"),
    ('Action: todo.add\nAction Input: {"item": "tea"}', "react"),
    (item("'tea'"), "single_quotes"),
    (item("“tea”"), "smart_quotes"),
    (A.replace('"item"', "item"), "unquoted_keys"),
    (f'{{"sure": True, "steps": [{A}]}}', "python_literals"),
    (item('"tea",'), "trailing_comma"),
    (item('"tea" # green\n'), "comments"),
    (f'{{"why": "a\nb", "steps": [{A}]}}', "raw_newline"),
    (f"{{{A}}}", "doubled_braces"),
    (item('"tea", "item": "tea"'), "duplicate_key"),
    ('{"name": "todo.add", "arguments": "{\\"item\\": \\"tea\\"}"}', "stringified_arguments"),
    (item('"tea", "list": null'), "null_omitted"),
    (f"\u00a0{A}", "odd_space"),
    (item('\u00a0"tea"'), "odd_space"),
]


@pytest.mark.parametrize(("output", "repair"), REPAIRED)
def test_each_repair_is_named_and_clean_json_has_none(gate, output, repair):
    decision = gate.check(output)
    assert (steps_of(decision), decision.repairs) == (TEA, tuple(repair.split()))


def test_every_repair_is_documented():
    page = (HERE.parents[1] / "docs/recovery.md").read_text("utf-8")
    table = page.partition("## Repairs")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| ([^|]+)", table, re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)`", first_cells)) == sorted(get_args(Repair))


READABLE = [
    (f"<tool_call>\n{A}", TEA),
    (f"<tool_call>\n{A}\n</tool_ca", TEA),
    (f"<tool_call>\n{A}\n<tool_call>\n{B}", BOTH),
    (f"{A}</tool_call>\n{B}</tool_call>", BOTH),
    (tag(f"{A}\n{B}"), BOTH),
    (tag(f"[{A}]") + tag(f"[{B}]"), BOTH),
    (tag(f"\n```json\n{A}\n```\n"), TEA),
    (f"```xml\n{tag(A)}\n{tag(B)}\n```", BOTH),
    (f"<TOOLCALL>[{A}]</TOOLCALL>", TEA),
    (f"<answer>{A}</answer>", TEA),
    (f"<tools>{A}</tools>", TEA),
    (f"functools[{A}]", TEA),
    (f"{A}; {B}", BOTH),
    (f"{A};", TEA),
    (f'{tag(A)}\n<tool_response>{{"name": "todo.add", "content": "ok"}}</tool_response>', TEA),
    ('[TOOL_CALLS]todo.add{"item": "tea"}', TEA),
    ('[TOOL_CALLS]todo.add[CALL_ID]a1b2c3d4e[ARGS]{"item": "tea"}</s>', TEA),
    (f"[THINK]{B}[/THINK][TOOL_CALLS][{A}]", TEA),
    (f"<|channel|>analysis<|message|>{B}<|end|><|channel|>final<|message|>{A}<|return|>", TEA),
    (f"<think></think><think>{B}</think>{A}<think>done</think>", TEA),
    (f'They said "don\'t" :}} so <tool_call> is needed, {{name: x\n</think>\n{tag(A)}', TEA),
    ('todo.add(item="tea")', TEA),
    ('`todo.add(item="tea")`', TEA),
    ('Calling: todo.add(item = "tea")', TEA),
    ('<|python_tag|>todo.add(item="tea")<|eom_id|>', TEA),
    ('```python\n# add it\ntodo.add(item="tea")  # green\n```', TEA),
    ('```tool_code\nprint(todo.add(item="tea"))\n```', TEA),
    ('todo.add(item="""tea""")', TEA),
    ('[\n  todo.add(item="tea"),\n  file.delete(path="/tmp/b"),\n]', BOTH),
    ("device.bluetooth.enable()", BLUETOOTH),
    ('<|tool_call>call:todo.add{item:<|"|>tea<|"|>}<tool_call|>', TEA),
    ("<start_function_call>call:todo.add{ item: <escape>tea<escape> }", TEA),
    ("<function=todo.add>\r\n<parameter=item>\r\ntea\r\n</parameter>\r\n</function>", TEA),
    (tag("<function=todo.add><parameter=item>tea</parameter>"), TEA),
    (tag("\n<function=device.bluetooth.enable>\n</function>\n"), BLUETOOTH),
    ('{"name": "device.bluetooth.enable"}', BLUETOOTH),
    ('{"name": "device.bluetooth.enable", "arguments": null}', BLUETOOTH),
    ('{"action": "device.bluetooth.enable", "reason": "asked for"}', BLUETOOTH),
    ('{"tool": "todo.add", "args": {"item": "tea"}, "confidence": 1}', TEA),
    ('{"action": "todo.add", "action_input": {"item": "tea"}}', TEA),
    ('{"name": "todo.add", "arguments": {"item": "tea"}, "parameters": {"item": "tea"}}', TEA),
    (f'{{"name": "Errands", "plan": "add tea", "steps": [{A}]}}', TEA),
    (f'{{"plan": {{"steps": [{A}]}}}}', TEA),
    (said(None, function_call={"name": "todo.add", "arguments": "{'item': 'tea',}"}), TEA),
    (said(tag(A), tool_calls=[]), TEA),
    (said('todo.add(item="tea")'), TEA),
    (f"```json\n{A}", TEA),
    (f"{A}\n```", TEA),
    (f"```json {A}```", TEA),
    (f"````\n{A}\n````\nThat is `{A}`.", TEA),
    (f"~~~json\n{A}\n~~~", TEA),
    (f"// {B}\n{A}\n// done", TEA),
    (f"/* {B} */ {A}", TEA),
    (f"Okay, plan: {A} <3", TEA),
    (f'Searching for "tea": {A}\n1. It is added.', TEA),
    (f'Of ["tea", "milk"] and [] and {{size: very big}} and [1, 2] I pick\n{A}', TEA),
    (f'Profile:\n{{"name": "Ada", "age": 36}}\nCall:\n{A}', TEA),
    (f"Oh :-{{ sorry. {A}", TEA),
    (f"{A} }} ]\n}}", TEA),
    (f"{A}<|im_en", TEA),
    (f"{A}<end_of_turn>\n<eos>", TEA),
    (f"{A}{' thanks' * 300}", TEA),
    (f"{{ {A} }}", TEA),
    (item("‘tea’"), TEA),
    (item("”tea”"), TEA),
    (item('"\\u0074e\\u0061"'), TEA),
    (item('“don’t say "no" now”'), [("todo.add", {"item": 'don’t say "no" now'})]),
    (item("'caf\\xe9'"), [("todo.add", {"item": "café"})]),
    (item('"a\r\n\tb"'), [("todo.add", {"item": "a\r\n\tb"})]),
    (item('"drop <|im_end|> and {{x}}"'), [("todo.add", {"item": "drop <|im_end|> and {{x}}"})]),
]


@pytest.mark.parametrize(("output", "calls"), READABLE)
def test_an_output_with_one_reading_is_recovered(gate, output, calls):
    decision = gate.check(output)
    assert steps_of(decision) == calls, decision.message


REFUSED = {
    "cut_off": [
        A[:-1],
        f"[{A}",
        f"{A},",
        f"{A}\n{{",
        f"{A}\nNo, I meant:",
        f"{tag(A)}\n<tool_call>",
        f"{tag(A)}\n<tool_ca",
        f"{tag(A)}<think>but wait",
        f"```json\n{A}\n```\nOr rather\n```json\n",
        f"<|python_tag|>{A}; web.sea",
        f"[TOOL_CALLS][{A}][TOOL_CALLS]file.del",
        '```tool_code\ntodo.add(item="tea")\nfile.del',
        'payment.send(to="vet", amount=10',
        "<function=email.send><parameter=to>ops</parameter>",
        "<function=email.send><parameter=to>ops</parameter><parame",
        "call:payment.send{to:<escape>vet<escape>,amount:10",
        item('"tea" /* or'),
        json.dumps({"choices": [{"finish_reason": "length", "message": json.loads(said(A))}]}),
        json.dumps({"message": json.loads(said("Hi")), "done": True, "done_reason": "length"}),
        json.dumps({"message": json.loads(said("Hi")), "done": False}),
        said(tag(A)[:40]),
        said("<think>They want"),
    ],
    "ambiguous": [
        f"{A}\n{B}",
        f"{A}{B}",
        f"```json\n{A}\n```\n```json\n{B}\n```",
        f"{tag(A)} No, wait. {tag(B)}",
        f"{tag(A)}<|im_end|>{tag(B)}",
        f"<|python_tag|>{A}<|eot_id|>{B}",
        f"{tag(A)}{tag(A)}",
        f"{tag('[]')}{tag(A)}",
        f"{tag(A)}\n{B}",
        f'{{"steps": [{A}]}}; {{"steps": [{B}]}}',
        f'{{"steps": [], "tool_calls": [{A}]}}',
        f'{{"steps": [], {A[1:]}',
        f'{A} or else file.delete(path="/tmp/b") maybe',
        '{"name": "todo.add", "action": "web.search", "arguments": {}}',
        '{"name": "weather.get"}, "arguments": {"location": "Oslo"}}',
        '{"name": "email.send", "arguments": {"to": "ops"}}, "body": "hi"',
        '{"name": "email.send", "arguments": {"to": "ops"}, "body": "hi"}',
        item("“a “b” c”"),
        pay("10 // 2\n"),
        pay("1") + ".50",
        pay('1, "amount": true'),
        pay('1, "\\u0061mount": 2'),
        'todo.add(item="a", item="b")',
        "call:todo.add{item:<escape>a<escape>,item:<escape>b<escape>}",
        "<function=email.send><parameter=to>a<parameter=body>b</parameter></function>",
        item('"C:\\Users\\new"'),
        item('“a", "list": "b”'),
        json.dumps({"choices": [{"message": json.loads(said(text))} for text in (A, "No.")]}),
    ],
    "unparseable": [
        *map(pay, ["1,000", "007", "0x10", "1_000", "$5", "5 USD", "1.2.3", "1e-999", "nan"]),
        *map(pay, ["+5", "9" * 5000, "--5", "10 / 2", "1/**/0", "٥"]),
        *map(item, ["tea", "'it's'", '"say "hi" now"', '"a" + "b"', '"\\ud800"', '"a\x00"']),
        item('"tea",,'),
        item('"tea" "list": "x"'),
        A.replace(":", "=", 1),
        tag(A[:-1]),
        tag(A) + tag("file.delete /tmp/b"),
        tag(A) + tag(""),
        tag(A) + tag('{"path": "/tmp/b"}'),
        tag(f"{A} unless it is there"),
        f'{A}\n{{"arguments": {{"path": "/tmp/b"}}}}',
        f'{A}\n{{"name": file.delete}}',
        f'"steps": [{A}]}}',
        f"{A} and so on }}",
        f'{{"steps": [{A}, ...]}}',
        f'{{"steps": [{A}, null]}}',
        f'{{"steps": [{A} {B}]}}',
        f'{{"steps": oops, "then": {A}}}',
        f"<think>a</think>{A}</think>{B}",
        '{"steps": null}',
        '{"name": "weather.get", "location": "Oslo"}',
        '{"function": {"name": "weather.get", "description": "Forecast.", "parameters": {}}}',
        '{"name": "weather.get", "argumnets": {"location": "Oslo"}}',
        '{"name": "weather.get", "arguments": ["Oslo"]}',
        '{"name": "weather.get", "arguments": "{} {\\"location\\": \\"Oslo\\"}"}',
        '{"name": null, "arguments": {}}',
        '[file.delete("/tmp/b")]',
        "[file.delete(path=f'{x}')]",
        "[file.delete(path=input())]",
        "[file.delete(**options)]",
        '```tool_code\ntodo.add(item="tea")\nfile.delete("/tmp/b")\n```',
        "<function=weather.get>Oslo</function>",
        "<parameter=path>\n/tmp/b\n</parameter>\n</function>",
        said("", finish_reason="tool_calls", tool_calls=[]),
    ],
    "no_call": [
        *("{}", "null", "42", '"hello"', "[1, 2]", "- [ ] buy tea", "The list [] is empty."),
        "```json\n```",
        'You could run file.delete(path="/tmp/b") yourself.',
        'file.delete(path="/tmp/b") if old else None',
        '```python\nif old:\n    file.delete(path="/tmp/b")\n```',
        f'{{"example": {A}}}',
        f"<tool_response>{A}</tool_response>",
        '{"error": {"message": "overloaded"}}',
        '{"choices": []}',
        said(None),
    ],
}


@pytest.mark.parametrize(
    ("reason", "output"),
    [(reason, output) for reason, outputs in REFUSED.items() for output in outputs],
    ids=lambda value: value[:90],
)
def test_an_unusable_output_is_refused_with_its_reason(gate, reason, output):
    decision = gate.check(output)
    assert (decision.verdict, decision.reason, decision.steps) == ("failed", reason, ())


@pytest.mark.parametrize(
    "output",
    [
        "[TOOL_CALLS] []",
        "Nothing is needed: []",
        f"<think>{A}</think>\n[]<|im_end|>",
        "{'intent': 'chat', 'steps': [],}",
        '{"tool_calls": []}',
        said("Write `f(x=y)` or {a: b, and smile :}"),
        said(None, refusal="I cannot help with that."),
        said("Hello", tool_calls=None, function_call=None),
    ],
)
def test_an_explicit_empty_plan_is_no_action(gate, output):
    assert gate.check(output).verdict == "no_action"


def test_a_step_that_a_list_repeats_is_kept(gate):
    assert steps_of(gate.check(f"[{A}, {A}]")) == TEA * 2


def test_limits_come_from_the_config(make_gate):
    gate = make_gate(limits={"output_chars": 200, "nesting": 4, "steps": 2})
    assert gate.check(A.ljust(200)).verdict == "confirm"
    assert gate.check(A.ljust(201)).reason == "output_too_long"
    assert gate.check(f'{{"steps": [{A}]}}').verdict == "confirm"
    assert gate.check(f'{{"plan": {{"steps": [{A}]}}}}').reason == "too_deep"
    assert gate.check({"plan": {"steps": [json.loads(A)]}}).reason == "too_deep"
    assert gate.check(f"[{A}, {A}, {A}]").reason == "too_many_steps"


def test_a_parse_failure_quotes_nothing(gate):
    for value in ('"hunter2" x', '"hunter2", "item": "b"', "hunter2", '"\\hunter2"'):
        decision = gate.check(item(value))
        assert decision.verdict == "failed"
        assert "hunter2" not in decision.message
