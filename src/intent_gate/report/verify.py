"""Recomputing stored figures from their cases.

The page takes other runs' totals and their comparisons with a baseline from the store, and a cell's
from the matrix. All its other figures are worked out from cases as it is written.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import isclose
from typing import Any

from intent_gate.bench import MatrixResult
from intent_gate.bench.scoring import score_decisions
from intent_gate.decision import Record
from intent_gate.evaluation import Assessment, History, Replay, compare
from intent_gate.evaluation.assessment import with_evidence
from intent_gate.evaluation.comparison import RIGHT_PLAN, UNASKED_VALUE, WRONG_PLAN
from intent_gate.evaluation.metrics import figures

Check = tuple[str, Any, Any]
"""A figure's name, what is stored, and what the cases give."""


class Mismatch(Record):
    where: str
    figure: str
    stored: Any
    recomputed: Any


class Verification(Record):
    runs: int
    suites: int
    figures: int
    mismatches: tuple[Mismatch, ...]
    unchecked: tuple[str, ...]


def verify(history: History | None, matrix: MatrixResult | None) -> Verification:
    checks: dict[str, list[Check]] = {}
    unchecked = []
    ids = [summary.id for summary in history.runs() if summary.finished_at] if history else []
    if history is not None:
        load = lru_cache(maxsize=2)(history.get)  # a run, and the baseline that most runs share
        for run in map(load, ids):
            found = checks[f"run {run.id}"] = list(_totals(run))
            if (judged := run.assessment) is None:
                continue
            if judged.baseline is None or judged.baseline in ids:
                found += _judgement(run, judged, load(judged.baseline) if judged.baseline else None)
            else:
                unchecked.append(f"run {run.id} against run {judged.baseline}, which was pruned")
    suites = {
        f"{cell.label} on {name}": suite
        for cell in (matrix.cells if matrix else ())
        for name, suite in cell.suites.items()
    }
    for where, suite in suites.items():
        checks[where] = list(_leaves("", suite.figures, figures(suite.results)))
    tasks = {
        f"{cell.label} on {name}": scored
        for cell in (matrix.cells if matrix else ())
        for name, scored in cell.tasks.items()
    }
    for where, scored in tasks.items():
        checks[where] = list(_leaves("", scored, score_decisions(scored.results)))
    return Verification(
        runs=len(ids),
        suites=len(suites) + len(tasks),
        figures=sum(map(len, checks.values())),
        mismatches=tuple(
            Mismatch(where=where, figure=name, stored=stored, recomputed=recomputed)
            for where, found in checks.items()
            for name, stored, recomputed in found
            if not _same(stored, recomputed)
        ),
        unchecked=tuple(unchecked),
    )


def _totals(run: Replay) -> Iterator[Check]:
    if not run.broken:
        yield "cases in the dataset", run.cases, len(run.results)
    yield from _leaves("", run.figures, figures(run.results))


def _judgement(run: Replay, judged: Assessment, baseline: Replay | None) -> Iterator[Check]:
    comparison = compare(baseline.results if baseline else (), run.results)
    anew = with_evidence(judged, run, comparison)
    # An assessment with no diagnosis was stored by a version that did not compare these.
    unknown = set() if judged.diagnosis else {UNASKED_VALUE, WRONG_PLAN, RIGHT_PLAN}
    flipped = tuple(id for id, lost in comparison.losses.items() if not unknown.issuperset(lost))
    yield "cases compared", judged.common, anew.common
    yield "flipped cases", judged.flipped, flipped
    yield "newly unasked cases", judged.unasked, anew.unasked
    stored, moved = (
        {change.name: change for change in a.changes if change.name not in unknown}
        for a in (judged, anew)
    )
    yield from _leaves("change in ", stored, moved)
    if judged.diagnosis:
        yield "diagnosis", judged.diagnosis, anew.diagnosis
        yield from _leaves("time, ", *({t.name: t for t in a.times} for a in (judged, anew)))


def _leaves(prefix: str, stored: Any, recomputed: Any) -> Iterator[Check]:
    old, new = (dict(v) if isinstance(v, Record) else v for v in (stored, recomputed))
    if not isinstance(old, Mapping) and not isinstance(new, Mapping):
        yield prefix.removesuffix("."), old, new
        return
    old, new = old or {}, new or {}
    # An earlier version stored fewer figures.
    unstored = old.keys() - stored.model_fields_set if isinstance(stored, Record) else set()
    for name in (name for name in {**old, **new} if name not in unstored):
        yield from _leaves(f"{prefix}{name}.", old.get(name), new.get(name))


def _same(stored: Any, recomputed: Any) -> bool:
    if isinstance(stored, float) and isinstance(recomputed, float):
        return isclose(stored, recomputed, abs_tol=1e-12)  # SciPy's last digit may change
    return bool(stored == recomputed)
