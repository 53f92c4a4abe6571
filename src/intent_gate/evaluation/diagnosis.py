"""A finer word than a run's status, such as `worse`. Nothing here does any I/O.

An alarm needs proof, so that chance seldom wakes anybody. Calling a gate healthy needs more than
the lack of an alarm: no sign of harm, and enough cases for harm to have shown.
"""

from collections.abc import Iterable, Iterator
from math import ceil, log2

from intent_gate.evaluation.comparison import (
    ACTION,
    FLOORED,
    NO_ACTION,
    OVERALL,
    UNASKED,
    UNASKED_VALUE,
    Change,
    TimeChange,
)
from intent_gate.evaluation.records import Assessment, Diagnosis

MIN_CASES = 30
"""Of commands, and of cases that ask for nothing, for a run to be called healthy."""
MIN_COMPARED = 0.8
"""The share of a run's cases that its baseline must have too."""
MIN_FALL = 0.01
MIN_SLICE_FALL = 0.1
"""Among dozens of slices some always dip, so a slice must fall further than a whole figure."""
MIN_SLOWDOWN = {"median": (1.5, 50), "p95": (2, 100)}
"""By what factor, and by how many milliseconds. Less than that, a busy machine explains."""

_KINDS = {ACTION: "commands", NO_ACTION: "cases that ask for nothing"}


def diagnose(assessment: Assessment) -> Diagnosis:
    if assessment.status == "drift":
        return "drift" if _has_drifted(assessment) else "below_floor"
    if assessment.status != "healthy":
        return assessment.status
    if assessment.unasked or slowdowns(assessment) or any(map(is_harm, assessment.changes)):
        return "worse"
    return "too_few_cases" if any(shortfalls(assessment)) else "healthy"


def is_harm(change: Change) -> bool:
    """Whether a fall is more than a stray case, significant or not."""
    if change.name in (UNASKED, UNASKED_VALUE):
        return change.lost > 0
    least = MIN_FALL if change.name in OVERALL else MIN_SLICE_FALL
    return change.fall >= 2 and change.fall / change.n >= least


def worst_first(changes: Iterable[Change]) -> list[Change]:
    """What would run unasked comes first, then what cost the most cases. Gains come last."""

    def rank(change: Change) -> tuple[bool, bool, int, int, float]:
        unasked = change.name in (UNASKED, UNASKED_VALUE) and change.lost > 0
        breadth = OVERALL.index(change.name) if change.name in OVERALL else len(OVERALL)
        return not unasked, not is_harm(change), -change.fall, breadth, -change.fall / change.n

    return sorted(changes, key=rank)


def slowdowns(assessment: Assessment) -> list[TimeChange]:
    def is_slower(time: TimeChange) -> bool:
        factor, ms = MIN_SLOWDOWN[time.name]
        return time.after_ms >= max(factor * time.before_ms, time.before_ms + ms)

    return list(filter(is_slower, assessment.times))


def shortfalls(assessment: Assessment) -> Iterator[str]:
    """The reasons why the comparison could have missed harm, as sentences."""
    if not is_mostly_compared(assessment):
        yield (
            f"Only {assessment.common:,} of the {assessment.cases:,} cases could be compared "
            "with the baseline."
        )
    if few := [f"{kind} ({n})" for kind, n in _compared(assessment) if n < MIN_CASES]:
        yield f"Too few {' and '.join(few)} were compared: it takes {MIN_CASES} of each to tell."


def is_mostly_compared(assessment: Assessment) -> bool:
    return assessment.common >= MIN_COMPARED * assessment.cases


def blind_spot(assessment: Assessment, false_alarms: float) -> str | None:
    """A sentence on how large a fall must be to raise an alarm, if that is ten points or more."""
    losses = ceil(-log2(false_alarms / 2))  # with no gain, each loss halves the p-value
    sizes = [(n, kind) for kind, n in _compared(assessment) if MIN_CASES <= n <= 10 * losses]
    if not sizes:
        return None
    n, kind = min(sizes)
    return (
        f"The dataset is too small to tell a slight fall from chance: with {n} {kind}, "
        f"an alarm takes a fall of {100 * losses / n:.0f} points."
    )


def _compared(assessment: Assessment) -> list[tuple[str, int]]:
    sizes = {change.name: change.n for change in assessment.changes}
    return [(kind, sizes.get(name, 0)) for name, kind in _KINDS.items()]


def _has_drifted(assessment: Assessment) -> bool:
    """A figure that is under its floor and no lower than at the baseline has not drifted."""
    fallen = {change.name for change in assessment.changes if change.fall > 0}
    return any(f.kind != "floor" or FLOORED[f.name] in fallen for f in assessment.findings)
