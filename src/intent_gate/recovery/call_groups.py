"""Deciding what a text with several calls in it means."""

from collections.abc import Sequence
from dataclasses import dataclass

from intent_gate.errors import Failure
from intent_gate.records import Call
from intent_gate.recovery.calls import same_calls
from intent_gate.repairs import Repair
from intent_gate.text import digest


@dataclass(slots=True)
class CallGroup:
    """Calls that were written as one piece, and how the piece sits in the text."""

    calls: tuple[Call, ...]
    gap: str | None
    """The punctuation between the last answer and this one; None if there was more than that."""
    marked: bool
    """It is in a format whose calls follow one another: tagged, or a line of code."""
    closed: bool = False
    """It is a whole plan, which nothing can be added to."""
    mention: bool = False
    """It is code within a sentence: it can contradict an answer, but is none itself."""


def choose(answers: Sequence[CallGroup], repairs: list[Repair]) -> tuple[Call, ...] | None:
    """The one plan that the answers come to; None if there is no answer."""
    if all(answer.mention for answer in answers):
        return None
    first, *rest = answers
    if not rest:
        return first.calls
    if all(map(_continues, answers, rest)):
        calls = tuple(call for answer in answers for call in answer.calls)
        if len({digest(c.action, c.parameters, c.call_id) for c in calls}) < len(calls):
            raise Failure("ambiguous", "a call is repeated, and may be meant once or each time")
        repairs.append("joined_calls")
        return calls
    if all(same_calls(first.calls, answer.calls) for answer in rest):
        repairs.append("repeated_call")
        return first.calls
    raise Failure("ambiguous", "the output has two different answers")


def _continues(before: CallGroup, after: CallGroup) -> bool:
    if any(answer.closed or answer.mention or not answer.calls for answer in (before, after)):
        return False
    return after.gap == ";" or (after.gap is not None and before.marked and after.marked)
