"""The table of cases, as data for the page's script."""

import json
from collections.abc import Iterator, Sequence
from typing import TypedDict

from intent_gate.catalog import Expected
from intent_gate.decision import Step
from intent_gate.evaluation import CaseResult, Replay, RunComparison
from intent_gate.report.formats import MISTAKES, duration, percent, readable


class CaseRow(TypedDict):
    id: str
    text: str | None
    category: str
    action: list[str]
    expected: str
    got: str
    verdict: str
    result: list[str]
    """Every choice of the result filter that it falls under."""
    lost: list[str]
    """The figures in which it was right at the baseline, and is no longer."""
    label: str
    details: dict[str, str]


def rows(run: Replay, comparison: RunComparison) -> list[CaseRow]:
    """The worst first: wrong and run unasked, newly wrong, wrong, held back, right."""
    flipped = set(run.assessment.flipped if run.assessment else ())
    before = {new.id: old for old, new in comparison.flipped}
    ordered = sorted(
        run.results,
        key=lambda r: (not r.wrong_unasked, r.id not in flipped, r.shape is None, not r.held_back),
    )
    return [
        _row(r, r.id in flipped, before.get(r.id), comparison.losses.get(r.id, [])) for r in ordered
    ]


def _row(case: CaseResult, flipped: bool, before: CaseResult | None, lost: list[str]) -> CaseRow:
    shape = case.shape
    result = ["wrong", shape] if shape else ["right"]
    flags = {
        "unasked": case.wrong_unasked,
        "offered": case.wrong_offered,
        "held_back": case.held_back,
        "flipped": flipped,
    }
    return CaseRow(
        id=readable(case.id),
        text=case.text and readable(case.text),
        category=readable(case.category or ""),
        action=[readable(action) for action in case.expected_actions],
        expected=readable(case.wanted),
        got=readable(case.got),
        verdict=case.verdict,
        result=result + [flag for flag, raised in flags.items() if raised],
        lost=list(map(readable, lost)),
        label=MISTAKES[shape] if shape else "Right",
        details={
            name: "\n".join(map(readable, value.split("\n")))
            for name, value in _details(case, before)
            if value
        },
    )


def _details(case: CaseResult, before: CaseResult | None) -> Iterator[tuple[str, str | None]]:
    yield "Expected", _calls(case.expected)
    yield "Got", _calls(case.steps)
    yield "Wrong values", ", ".join(mark.name for mark in case.parameters if not mark.right)
    yield "Unheeded words", "\n".join(case.unheeded)
    yield "Not scored", ", ".join(name for name, scored in case.values if not scored)
    yield "At the baseline", f"{before.got} ({before.verdict})" if before else None
    yield "Verdict", f"{case.verdict} ({case.reason})"
    yield "Rule", ", ".join(step.rule for step in case.steps if step.rule)
    yield "Error", case.error
    yield "Confidence", None if case.confidence is None else percent(case.confidence)
    yield "Repairs", ", ".join(case.repairs)
    yield "Time", ", ".join(f"{stage} {duration(ms)}" for stage, ms in case.timings.items())
    yield "Raw output", case.output
    if case.screened:
        yield "Model", "No model was asked for a plan: the screen settled this case."


def _calls(steps: Sequence[Step | Expected]) -> str:
    return "\n".join(f"{s.action} {json.dumps(s.parameters, ensure_ascii=False)}" for s in steps)
