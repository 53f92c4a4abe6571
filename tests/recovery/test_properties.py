import json
import random
import sys
from decimal import Decimal

import pytest

from intent_gate.config import Limits
from intent_gate.errors import Failure
from intent_gate.recovery import recover
from intent_gate.recovery.literals import ValueParser
from intent_gate.recovery.strict import parse_strict
from tests.recovery.writers import DIALECTS, SURROUNDINGS, random_call

LIMITS = Limits()
PIECES = [
    *"{}[](),:;=\"'“”\\\n #-.0e",
    *("<think>", "</think>", "<tool_call>", "</tool_call>", "<function=", "<parameter=", "```"),
    *("</parameter>", "<escape>", "call:", "[TOOL_CALLS]", "[ARGS]", "<|im_end|>", "/*", "//"),
    *("NaN", "1e999", "null", "\\u", "\\ud800", "\ud800", "\x00", "9" * 400, '"steps"', "İ"),
    *("<|channel>", "<channel|>", "Thought:", "\nAction: a\nAction Input:", "<arg_key>", "<ıs>"),
]
KEYS = [
    *("name", "action", "arguments", "parameters", "steps", "tool_calls", "function", "id", "type"),
    *("role", "content", "message", "choices", "output", "method", "params", "status", "plan"),
    *("to", "amount", "text", "function_call", "additional_kwargs", "response_metadata"),
    *("candidates", "parts", "kind", "part_kind", "functionCall", "toolUse", "stopReason"),
]


def two_calls(rng):
    first = random_call(rng)
    while (second := random_call(rng)) == first:
        pass
    return [first, second]


def steps_of(decision):
    return [(step.action, step.parameters) for step in decision.steps]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_read_in_every_surrounding(gate, dialect):
    rng = random.Random(dialect)
    for before, after in SURROUNDINGS * 4:
        calls = two_calls(rng)[: rng.randint(1, 2)]
        output = before + DIALECTS[dialect](calls) + after
        assert steps_of(gate.check(output)) == calls, output


@pytest.mark.parametrize("dialect", DIALECTS)
def test_no_prefix_that_cuts_a_value_yields_a_step(gate, dialect):
    rng, write = random.Random(dialect), DIALECTS[dialect]
    for before, _ in SURROUNDINGS[0], SURROUNDINGS[2]:
        calls = two_calls(rng)
        output, first = before + write(calls), before + write(calls[:1])
        for end in range(len(output)):
            prefix = output[:end]
            decision = gate.check(prefix)
            if decision.verdict == "failed":
                assert decision.reason != "internal_error", prefix
            elif steps_of(decision) == calls:
                # Only closing markup is gone: the last value and its bracket are there.
                assert not set(output[end:]) & set("}])\"'”"), prefix
            else:
                # It stops between two calls, where nothing shows that a second was coming.
                assert steps_of(decision) == calls[:1], prefix
                assert end <= len(first) + len(calls[1][0]), prefix


def test_no_text_makes_check_raise(gate):
    rng = random.Random(1)
    verdicts = set()
    for _ in range(2000):
        output = rng.choice(list(DIALECTS.values()))(two_calls(rng))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(output) + 1)
            output = output[:at] + rng.choice(PIECES) + output[at + rng.choice([0, 0, 1, 30]) :]
        decision = gate.check(output, text=rng.choice([None, "pay Oslo 100", output[:200]]))
        assert decision.reason != "internal_error", output
        decision.model_dump_json()
        verdicts.add(decision.verdict)
    assert {"failed", "confirm"} <= verdicts


class Broken:
    def model_dump(self):
        raise RuntimeError("no")


def hostile_values():
    ring, knot, wide, deep = [], {}, ["x"], []
    ring.append(ring)
    knot["steps"] = knot
    for _ in range(28):
        wide = [wide, wide]
    for _ in range(2000):
        deep = [deep]
    numbers = [float("nan"), float("inf"), 10**5000, -(10**400), Decimal("NaN"), 1j]
    others = [b"\xff", "\ud800", {1: 2}, {None: 1}, {"\udfff": 1}, {1}, object(), Broken(), Broken]
    return [ring, knot, wide, deep, *numbers, *others]


def test_a_hostile_object_is_refused_wherever_it_stands(gate):
    for index, value in enumerate(hostile_values()):
        call = {"name": "payment.send", "arguments": {"to": "vet", "amount": value}}
        for output in (value, call, {"steps": [value]}, {"name": value}):
            reason = gate.check(output).reason
            assert reason in ("unparseable", "too_deep", "output_too_long"), index


def test_no_object_makes_check_raise(gate):
    rng = random.Random(2)
    leaves = [None, True, 0, 2.5, "", "payment.send", "assistant", "text", "message", "ai", "{"]
    leaves += ["tools/call", "tool_use", '{"to": "x"}', "weather.get", b"", float("nan"), "\ud800"]

    def grow(depth):
        kind = rng.random() * (depth > 0)
        if kind > 0.55:
            return {key: grow(depth - 1) for key in rng.sample(KEYS, rng.randint(0, 4))}
        if kind > 0.35:
            return [grow(depth - 1) for _ in range(rng.randint(0, 2))]
        return rng.choice(leaves[:-3] if rng.random() < 0.9 else leaves)

    for _ in range(3000):
        output = {key: grow(3) for key in rng.sample(KEYS, 3)}
        assert gate.check(output).reason != "internal_error", output


def test_the_parser_agrees_with_json_on_what_is_strict():
    rng = random.Random(3)
    seed = json.dumps({"a": [1, -2.5e-3, True, None, {}], "b\n": 'é\\"/', "c": {"d": []}})
    for _ in range(5000):
        at = rng.randrange(len(seed))
        text = seed[:at] + rng.choice([*"{}[],:\"'\\ \t\x0c0-.eEu", ""]) + seed[at + 1 :]
        parser = ValueParser(text, 32, [])
        try:
            expected = [json.loads(text)]
            json.dumps(expected, ensure_ascii=False, allow_nan=False).encode()
        except ValueError:
            expected = []
        try:
            value = parser.value()
            strict = [] if parser.peek() or parser.repairs else [value]
        except Failure:
            strict = []
        assert strict == expected, text
        assert parse_strict(text, 32) is None or [parse_strict(text, 32)] == strict, text


@pytest.mark.parametrize(
    "unit",
    [
        *("{", "[", "{a ", '{"a": x} ', '{"a": 1} ', "[] ", "a(", "f(x=1)\n", "```\n", "<a>"),
        *("</think>", "<think></think>", "<tool_call>[]", "<function=a></function>", "//\n"),
        *("Thought: a\n", '<invoke name="a"></invoke>', "Action: a\nAction Input: {}\n"),
    ],
)
def test_work_grows_in_proportion_to_the_output(unit):
    """This counts calls. What happens inside one regular expression is the benchmark's to show."""

    def work(repeats):
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            recover(unit * repeats, LIMITS)
        except Failure:
            pass
        finally:
            sys.setprofile(None)
        return len(events)

    assert work(400) <= 4.2 * work(100)
