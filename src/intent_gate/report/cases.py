"""The table of cases, as data for the page's script."""

import json
from collections.abc import Iterator, Sequence
from typing import TypedDict

from intent_gate.catalog import Expected
from intent_gate.decision import Step
from intent_gate.evaluation import CaseResult, Replay
from intent_gate.report.formats import MISTAKES, duration, percent
from intent_gate.text import printable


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
    label: str
    details: dict[str, str]


def rows(run: Replay, baseline: Replay | None) -> list[CaseRow]:
    """The worst first: wrong and run unasked, newly wrong, wrong, right."""
    flipped = set(run.assessment.flipped if run.assessment else ())
    before = {r.id: r for r in baseline.results if r.id in flipped} if baseline else {}
    ordered = sorted(
        run.results, key=lambda r: (not r.wrong_unasked, r.id not in flipped, r.shape is None)
    )
    return [_row(r, r.id in flipped, before.get(r.id)) for r in ordered]


def _row(case: CaseResult, flipped: bool, before: CaseResult | None) -> CaseRow:
    shape = case.shape
    result = ["wrong", shape] if shape else ["right"]
    return CaseRow(
        id=printable(case.id),
        text=case.text and printable(case.text),
        category=printable(case.category or ""),
        action=[printable(action) for action in case.expected_actions],
        expected=printable(case.wanted),
        got=printable(case.got),
        verdict=case.verdict,
        result=result + ["flipped"] * flipped + ["unasked"] * case.wrong_unasked,
        label=MISTAKES[shape] if shape else "Right",
        details={
            name: "\n".join(map(printable, value.split("\n")))
            for name, value in _details(case, before)
            if value
        },
    )


def _details(case: CaseResult, before: CaseResult | None) -> Iterator[tuple[str, str | None]]:
    yield "Expected", _calls(case.expected)
    yield "Got", _calls(case.steps)
    yield "Wrong values", ", ".join(mark.name for mark in case.parameters if not mark.right)
    yield "At the baseline", f"{before.got} ({before.verdict})" if before else None
    yield "Verdict", f"{case.verdict} ({case.reason})"
    yield "Rule", ", ".join(step.rule for step in case.steps if step.rule)
    yield "Error", case.error
    yield "Confidence", None if case.confidence is None else percent(case.confidence)
    yield "Repairs", ", ".join(case.repairs)
    yield "Time", ", ".join(f"{stage} {duration(ms)}" for stage, ms in case.timings.items())
    yield "Raw output", case.output


def _calls(steps: Sequence[Step | Expected]) -> str:
    return "\n".join(f"{s.action} {json.dumps(s.parameters, ensure_ascii=False)}" for s in steps)
