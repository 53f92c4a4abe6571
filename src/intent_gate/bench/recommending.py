"""Choosing a cell. Silence and failure earn nothing."""

from collections.abc import Sequence
from statistics import harmonic_mean

from intent_gate.bench.matrix import Budget
from intent_gate.bench.records import CellResult, PairedTest, Recommendation, SuiteResult
from intent_gate.evaluation.drift import breakage

LEVEL = 0.05
_BY_RELEVANCE = ("curated", "bfcl", "copy")


def recommend(
    cells: Sequence[CellResult], tests: Sequence[PairedTest], limits: Budget, floor: float
) -> Recommendation:
    """`floor` is the least action accuracy that is of any use."""
    scored = {n for c in cells for n, s in c.suites.items() if s.figures.action_accuracy.n}
    if (suite := next((name for name in _BY_RELEVANCE if name in scored), None)) is None:
        return Recommendation(cell=None, suite=None, why="No cell finished a suite with commands.")
    objections = {c.label: why for c in cells if (why := _objection(c, suite, limits, floor))}
    if not (qualified := {c.label: c.suites[suite] for c in cells if c.label not in objections}):
        why = "No cell qualifies."
        return Recommendation(cell=None, suite=suite, why=why, passed_over=objections)
    best = max(qualified, key=lambda c: (_merit(qualified[c]), -(qualified[c].figures.p95_ms or 0)))
    apart = {
        label
        for test in tests
        if test.suite == suite and test.p < LEVEL and best in (test.first, test.second)
        for label in (test.first, test.second)
    }
    winner = qualified[best]
    why = f"On `{suite}`, commands wholly right: {winner.solved_by_pass[0]}"
    return Recommendation(
        cell=best,
        suite=suite,
        why=f"{why}; no-action accuracy: {winner.figures.no_action_accuracy}.",
        passed_over=objections,
        tied=tuple(label for label in qualified if label != best and label not in apart),
    )


def _merit(suite: SuiteResult) -> tuple[float, float]:
    """The harmonic mean is 0 for a model that always acts, or never does. Commands break a tie."""
    commands, talk = suite.solved_by_pass[0].value or 0, suite.figures.no_action_accuracy.value
    return commands if talk is None else harmonic_mean([commands, talk]), commands


def _objection(cell: CellResult, name: str, limits: Budget, floor: float) -> str | None:
    if cell.error:
        return "it did not finish"
    if (suite := cell.suites.get(name)) is None:
        return f"it was not run on `{name}`"
    if broken := breakage(suite.results):
        return broken
    if not suite.solved_by_pass[0].hits:
        return "it got no command wholly right"
    if (accuracy := suite.figures.action_accuracy.value or 0) < floor:
        return f"its action accuracy, {accuracy:.0%}, is under the floor of {floor:.0%}"
    if limits.memory and cell.peak_bytes is None:
        return "a server's memory cannot be measured"
    if limits.memory and (peak := cell.peak_bytes or 0) > limits.memory:
        return f"it needs {peak / 2**20:,.0f} MB, and the limit is {limits.memory / 2**20:,.0f} MB"
    if limits.p95 and (p95 := suite.figures.p95_ms or 0) > 1000 * limits.p95:
        return f"its p95 is {p95:,.0f} ms, and the limit is {1000 * limits.p95:,.0f} ms"
    return None
