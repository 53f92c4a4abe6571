"""Whether a planner and the gate would have done the same."""

from collections.abc import Mapping, Sequence
from typing import Any

from intent_gate.decision import Step
from intent_gate.records import Call, Trace
from intent_gate.store.journal import Agreement


def compare(planner: Trace, own: Trace) -> Agreement:
    """Plans are compared, not verdicts: what the screen suppressed is still what was planned."""
    if planner.decision.verdict == "failed" or planner.parsed is False:
        return "planner_failed"
    if own.decision.verdict == "failed":
        return "gate_failed"
    theirs: Sequence[Step | Call] = planner.decision.steps or planner.suppressed
    ours = own.decision.steps
    if bool(theirs) != bool(ours):
        return "planner_only" if theirs else "gate_only"
    if [call.action for call in theirs] != [step.action for step in ours]:
        return "different_actions"
    if [_plain(call.parameters) for call in theirs] != [_plain(step.parameters) for step in ours]:
        return "different_parameters"
    return "agree"


def _plain(value: Any) -> Any:
    """Without the case and spacing of text, and with a null parameter the same as none."""
    if isinstance(value, str):
        return value.casefold().split()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value
