"""From a case's trace to its result: marked on the true values, and then masked."""

from unicodedata import normalize

from intent_gate.catalog import Case, Catalog, Expected
from intent_gate.evaluation.dataset import Item
from intent_gate.evaluation.parameter_scoring import mark_parameters, parameter_types
from intent_gate.evaluation.results import CaseResult, Parsing
from intent_gate.records import Call, Trace
from intent_gate.repairs import Repair
from intent_gate.store.journal import Masker

_OF_VALUES: frozenset[Repair] = frozenset({"coerced", "null_omitted", "blank_omitted"})
"""The validator's repairs, which are no fault of the syntax."""


def case_result(item: Item, trace: Trace, catalog: Catalog, masker: Masker | None) -> CaseResult:
    case = item.case
    kept, expected = (trace, case.expected) if masker is None else _masked(case, trace, masker)
    decision = kept.decision
    return CaseResult(
        id=item.id,
        content=item.content,
        category=case.category and normalize("NFC", case.category),
        text=kept.request.text,
        expected=expected,
        verdict=decision.verdict,
        reason=decision.reason,
        error=decision.message if decision.verdict == "failed" else None,
        steps=decision.steps,
        unheeded=decision.unheeded,
        confidence=decision.confidence,
        parameters=tuple(mark_parameters(case, trace.decision, catalog)),
        parameter_types=tuple(parameter_types(case, catalog)),
        output=kept.output,
        parsing=_parsing(trace),
        repairs=decision.repairs,
        attempts=trace.attempts,
        tokens=trace.tokens,
        timings=decision.timings,
    )


def _parsing(trace: Trace) -> Parsing | None:
    if not trace.parsed:
        return None if trace.parsed is None else "unparsed"
    as_written = trace.attempts <= 1 and _OF_VALUES.issuperset(trace.decision.repairs)
    return "strict" if as_written else "repaired"


def _masked(case: Case, trace: Trace, masker: Masker) -> tuple[Trace, tuple[Expected, ...]]:
    # The label is a second reading of the utterance. It names the secrets that the model missed.
    said = tuple(
        Call(step.action, {k: v for k, v in step.parameters.items() if v is not None})
        for step in case.expected
    )
    stepless = trace.decision.model_copy(update={"steps": ()})
    labelled = Trace(stepless, trace.request, suppressed=said)
    expected = tuple(
        Expected(
            action=step.action,
            parameters={k: v for k, v in step.parameters.items() if v is None}
            | {**call.parameters},
        )
        for step, call in zip(case.expected, masker.trace(labelled).suppressed, strict=True)
    )
    return masker.trace(trace, labelled), expected
