"""From a trace to the entry that may be stored of it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from intent_gate.config import Limits
from intent_gate.records import Trace
from intent_gate.store.journal.entry import Comparison, Entry, Observation, Part
from intent_gate.store.journal.masking import Masker


def compose(trace: Trace, seen: Observation | None, masker: Masker, limits: Limits) -> Entry:
    text = trace.request.text
    context, exact = as_json(trace.request.context, limits)
    fits = text is None or len(text) <= limits.utterance_chars
    left_out = "" if fits else text or ""
    request = replace(trace.request, text=text if fits else None, context=context)
    plain = replace(trace, request=request)

    own = replace(seen.own, request=request) if seen and seen.own else None
    kept = masker.trace(plain, *([own] if own else []), left_out=left_out)
    comparison = seen and Comparison(
        planner_ms=seen.planner_ms,
        own=own and masker.trace(own, plain).decision,
        agreement=seen.agreement,
        dropped=seen.dropped,
    )
    changed: dict[Part, bool] = {
        "text": kept.request.text != text,
        "output": kept.output != trace.output,
        "parameters": kept.decision.steps != trace.decision.steps
        or kept.suppressed != trace.suppressed,
        "context": not exact or kept.request.context != context,
    }
    return Entry(
        **dict(kept.decision),
        text=kept.request.text,
        output=kept.output,
        context=dict(kept.request.context),
        suppressed=kept.suppressed,
        screening=trace.screening,
        parsed=trace.parsed,
        attempts=trace.attempts,
        tokens=trace.tokens,
        judged_at=trace.plan and trace.plan.at,
        grounded=text is not None,
        redacted=tuple(part for part, differs in changed.items() if differs),
        asked_by=request.by,
        shadow=comparison,
    )


def as_json(mapping: Mapping[str, Any], limits: Limits) -> tuple[dict[str, Any], bool]:
    """A copy made of JSON values, and whether it is exact. What cannot be one leaves its type."""
    copy: dict[str, Any] = {}
    exact = True
    for key, value in mapping.items():
        try:
            copy[str(key)] = _copied(value, limits)
        except Exception:
            # Its repr could hold anything, and no mask would know where to look in it.
            copy[str(key)], exact = f"[{type(value).__name__}]", False
    return copy, exact


def _copied(value: Any, limits: Limits) -> Any:
    encoded = json.dumps(value, allow_nan=False, ensure_ascii=False)
    copy = json.loads(encoded)
    if len(encoded) > limits.output_chars or _depth(copy) > limits.nesting:
        raise ValueError("past the limits")
    return copy


def _depth(value: Any) -> int:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, items), default=0)
