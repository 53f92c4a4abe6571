"""From the policy's ruling on each step to the verdict on the whole plan."""

from collections.abc import Sequence
from typing import Any

from intent_gate import messages
from intent_gate.catalog import Catalog
from intent_gate.decision import STRICTNESS, Step
from intent_gate.records import Ruling, ValidCall


def of(
    calls: Sequence[ValidCall],
    rulings: Sequence[Ruling],
    unheeded: tuple[str, ...],
    catalog: Catalog,
) -> dict[str, Any]:
    """The fields of the plan's Decision. It takes its strictest step's verdict."""
    steps = [
        _step(call, ruling, bool(unheeded)) for call, ruling in zip(calls, rulings, strict=True)
    ]
    step, ruling = max(zip(steps, rulings, strict=True), key=lambda s: STRICTNESS[s[0].verdict])
    message = messages.sentence(step.verdict, steps, catalog, unheeded)
    if step.verdict == "clarify":
        reason = "missing_parameter" if any(each.missing for each in steps) else "unheeded_words"
    else:
        reason = "policy_rule" if step.rule else "policy_default"
        if ruling.message:
            # A rule's words may explain a question, but the person must still see the steps.
            message = ruling.message if step.verdict == "deny" else f"{ruling.message} {message}"
    fields = {"verdict": step.verdict, "reason": reason, "message": message, "rule": step.rule}
    return {**fields, "steps": steps, "unheeded": unheeded}


def _step(call: ValidCall, ruling: Ruling, is_partial: bool) -> Step:
    asks = (call.missing or is_partial) and ruling.verdict != "deny"
    return Step(
        action=call.action,
        parameters=dict(call.parameters),
        verdict="clarify" if asks else ruling.verdict,
        risk=call.risk,
        rule=ruling.rule,
        missing=call.missing,
        ungrounded=call.ungrounded,
        pasted=call.pasted,
        call_id=call.call_id,
        arguments=dict(call.arguments),
        questions=dict(call.questions),
        unclear=dict(call.unclear),
        carried=call.carried,
    )
