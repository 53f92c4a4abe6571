"""Assistants' turns as the chat templates in llama.cpp's `models/templates` render them.

Where several templates give the same text, rendered.jsonl has it once.
"""

import json
from pathlib import Path

import pytest

from intent_gate.config import Limits
from intent_gate.errors import Failure
from intent_gate.recovery import recover

LINES = Path(__file__).with_name("rendered.jsonl").read_text("utf-8").splitlines()
ROWS = [json.loads(line) for line in LINES]

PAY = ("payment.send", {"to": "the vet", "amount": 12.5})
CALLS = {
    "one": [PAY],
    "two": [PAY, ("device.bluetooth.enable", {})],
    "draft": [PAY],  # after reasoning that drafts `alarm.remove`
    "awkward": [("email.send", {"to": "the vet", "body": 'Say "hi", {then}\n  a < b & c'})],
}
UNREAD = ("Apertus", "meetkai-functionary-medium-v3.2", "upstage-Solar")
ONE_CALL_ONLY = ("muse", "thinkingmachines")  # a second call is a second message


def turns(*kinds):
    return [row for row in ROWS if row["turn"] in kinds]


def message(text):
    return {"role": "assistant", "content": text, "tool_calls": []}


def is_read(row):
    if (row["template"], row["turn"]) == ("LFM2.5-VL", "awkward"):
        return False  # the template does not escape quotes
    if row["turn"] == "two" and row["template"].startswith(ONE_CALL_ONLY):
        return False
    return not row["template"].startswith(UNREAD)


def steps_of(decision):
    return [(step.action, step.parameters) for step in decision.steps]


@pytest.mark.parametrize("wrap", [str, message])
def test_a_rendered_call_is_read_exactly_or_fails(gate, wrap):
    wrong = []
    for row in turns(*CALLS):
        decision = gate.check(wrap(row["raw"]))
        expected = (False, CALLS[row["turn"]]) if is_read(row) else (True, [])
        if (decision.verdict == "failed", steps_of(decision)) != expected:
            wrong.append((row, decision.message))
    assert wrong == []


def test_a_parameter_called_action_is_not_taken_for_the_call():
    for row in turns("nested"):
        if is_read(row):
            (call,) = recover(row["raw"], Limits()).calls
            assert (call.action, call.parameters) == ("schedule", {"action": "alarm.remove"}), row
        else:
            with pytest.raises(Failure):
                recover(row["raw"], Limits())


def test_a_rendered_answer_in_words_is_no_action_whatever_was_drafted(gate):
    for row in turns("words", "draft_words"):
        assert gate.check(message(row["raw"])).verdict == "no_action", row
        assert gate.check(row["raw"]).verdict == "failed", row


def test_a_rendered_call_that_is_cut_short_is_never_no_action_or_another_call(gate):
    for row in turns("one"):
        raw = row["raw"]
        for end in range(raw.index("payment.send") + len("payment.send") + 1, len(raw)):
            decision = gate.check(message(raw[:end]))
            assert decision.verdict == "failed" or steps_of(decision) == [PAY], raw[:end]
            assert decision.reason != "internal_error", raw[:end]
