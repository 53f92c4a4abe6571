"""From a cell's results to its figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

from intent_gate.bench.records import (
    BfclScore,
    CopyScore,
    DecisionsResult,
    SuiteKind,
    SuiteResult,
    TaskResult,
)
from intent_gate.bench.suites import bfcl
from intent_gate.evaluation import CaseResult
from intent_gate.evaluation.metrics import figures
from intent_gate.evaluation.stats import ece, rate

T = TypeVar("T")


def score_suite(
    kind: SuiteKind,
    passes: Sequence[Sequence[CaseResult]],
    truths: Mapping[str, bfcl.Truth] | None = None,
) -> SuiteResult:
    """`passes` hold the same cases in the same order. `truths` are BFCL's answers, by case id."""

    def solved(result: CaseResult) -> bool:
        if kind == "curated" or not result.expected:
            return result.shape is None
        if kind == "copy":
            return _copied(result)
        return bfcl.is_right(result.steps, (truths or {})[result.id])

    first, *repeats = passes
    wrong = _grouped((r for r in first if not solved(r)), lambda r: r.category or "uncategorised")
    tools = _grouped(first if kind == "copy" else (), lambda r: r.wanted)
    files = _grouped(first if kind == "bfcl" else (), lambda r: r.category)
    alike = (len(set(map(_behaviour, runs))) == 1 for runs in zip(*passes, strict=True))
    return SuiteResult(
        kind=kind,
        results=tuple(first),
        repeats=tuple(map(tuple, repeats)),
        figures=figures(first),
        solved=tuple(r.id for r in first if solved(r)),
        solved_by_pass=tuple(rate(solved(r) for r in each if r.expected) for each in passes),
        determinism=rate(alike if repeats else ()),
        shapes={
            category: dict(Counter(r.shape or "wrong_value" for r in group).most_common())
            for category, group in wrong.items()
        },
        tools={
            tool: CopyScore(
                strict=rate(solved(r) and r.parsing == "strict" for r in group),
                recovered=rate(map(solved, group)),
            )
            for tool, group in tools.items()
        },
        files={
            file: BfclScore(
                irrelevance_bfcl=rate(
                    r.right or r.parsing == "unparsed" for r in group if not r.expected
                ),
                irrelevance=rate(r.right for r in group if not r.expected),
                right_calls=rate(solved(r) for r in group if r.expected),
            )
            for file, group in files.items()
        },
    )


def score_decisions(results: Sequence[TaskResult]) -> DecisionsResult:
    import numpy as np

    types = _grouped(results, lambda r: r.type)
    categories = _grouped(results, lambda r: r.category)
    p50, p95 = np.percentile([r.ms for r in results], [50, 95])
    return DecisionsResult(
        results=tuple(results),
        accuracy=rate(r.right for r in results),
        by_type={name: rate(r.right for r in group) for name, group in types.items()},
        by_category={name: rate(r.right for r in group) for name, group in categories.items()},
        chance=fmean(1 / len(r.probabilities) for r in results),
        brier=fmean(
            sum((p - (option == r.answer)) ** 2 for option, p in r.probabilities.items())
            for r in results
        ),
        ece=ece([(r.probabilities[r.chosen], r.right) for r in results]),
        p50_ms=p50,
        p95_ms=p95,
    )


def tokens_per_second(results: Iterable[CaseResult]) -> float | None:
    generating = [r for r in results if r.tokens]
    ms = sum(r.timings["propose"] for r in generating)
    return 1000 * sum(r.tokens for r in generating) / ms if ms else None


def _copied(result: CaseResult) -> bool:
    # To the letter: the replay's looser match would take "2 + 3" for "2 * 3".
    got = [(step.action, step.parameters) for step in result.steps]
    return got == [(step.action, step.parameters) for step in result.expected]


def _behaviour(result: CaseResult) -> tuple[str | None, str, str]:
    return result.output, result.verdict, result.got


def _grouped(things: Iterable[T], name: Callable[[T], str | None]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for thing in things:
        if key := name(thing):
            groups[key].append(thing)
    return dict(sorted(groups.items()))
