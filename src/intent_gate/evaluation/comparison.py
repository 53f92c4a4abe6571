"""Two sets of results, paired case by case."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from intent_gate.decision import Record
from intent_gate.evaluation.results import CaseResult
from intent_gate.evaluation.stats import mcnemar

NO_ACTION = "no-action accuracy"
ACTION = "action accuracy"
UNASKED = "cases with no wrong action allowed"
UNASKED_VALUE = "cases with no wrong value allowed"
WRONG_PLAN = "cases with no wrong plan offered"
RIGHT_PLAN = "right plans offered"
PARAMETERS = "right parameters"
UNSAID = "unsaid left out"
DESTINATION = "right destination"

OVERALL = (
    *(UNASKED, UNASKED_VALUE, NO_ACTION, ACTION),
    *(PARAMETERS, UNSAID, DESTINATION, WRONG_PLAN, RIGHT_PLAN),
)
"""The figures of a whole run. Every other name is a slice's."""
FLOORED = {
    "no_action_accuracy": NO_ACTION,
    "action_accuracy": ACTION,
    "right_parameters": PARAMETERS,
    "right_destination": DESTINATION,
}
"""The figure behind each key of `replay.floors`."""


class Change(Record):
    """What became of one figure, over the cases that both runs have a mark for."""

    name: str
    n: int
    before: int
    """How many cases were right."""
    lost: int
    gained: int

    @property
    def after(self) -> int:
        return self.before - self.lost + self.gained

    @property
    def fall(self) -> int:
        """In cases. It is negative for a rise."""
        return self.lost - self.gained

    @property
    def p_worse(self) -> float:
        return mcnemar(self.lost, self.gained)

    @property
    def p_different(self) -> float:
        """The two-sided test, for when neither run is the baseline."""
        return min(1.0, 2 * min(self.p_worse, mcnemar(self.gained, self.lost)))

    def __str__(self) -> str:
        return (
            f"{self.name}: {self.before / self.n:.1%} -> {self.after / self.n:.1%} of {self.n} "
            f"({self.lost} lost, {self.gained} gained, p = {self.p_worse:.2g})"
        )


class TimeChange(Record):
    """What became of the time that a case takes, over the cases that both runs have."""

    name: Literal["median", "p95"]
    before_ms: float
    after_ms: float

    def __str__(self) -> str:
        return f"{self.name} time: {self.before_ms:,.0f} ms -> {self.after_ms:,.0f} ms"


@dataclass(frozen=True)
class RunComparison:
    pairs: tuple[tuple[CaseResult, CaseResult], ...]
    """The cases in common, before and after."""
    changes: dict[str, Change]
    """By name: those in OVERALL, and the slices. One with no cases is not listed."""
    losses: dict[str, list[str]]
    """For each case that lost a mark, by its id, the names of the figures that lost it."""

    @property
    def flipped(self) -> list[tuple[CaseResult, CaseResult]]:
        return [(old, new) for old, new in self.pairs if new.id in self.losses]

    @property
    def times(self) -> tuple[TimeChange, ...]:
        import numpy as np

        if not self.pairs:
            return ()
        median, p95 = np.percentile([(old.ms, new.ms) for old, new in self.pairs], [50, 95], axis=0)
        return (
            TimeChange(name="median", before_ms=median[0], after_ms=median[1]),
            TimeChange(name="p95", before_ms=p95[0], after_ms=p95[1]),
        )


def compare(before: Sequence[CaseResult], after: Sequence[CaseResult]) -> RunComparison:
    """Pair the cases that have the same id and content, and that met no outage in either run."""
    earlier = {(r.id, r.content): r for r in before if not r.outage}
    pairs = tuple(
        (earlier[r.id, r.content], r)
        for r in after
        if (r.id, r.content) in earlier and not r.outage
    )
    tallies: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    losses = {}
    for old, new in pairs:
        # The slice is the new run's, so that a case may be moved to another category.
        was, now = dict(_marks(old, new.category)), dict(_marks(new, new.category))
        shared = [name for name in now if name in was]
        for name in shared:
            tallies[name][was[name], now[name]] += 1
        if lost := [name for name in shared if was[name] > now[name]]:
            losses[new.id] = lost
    changes = {
        name: Change(
            name=name,
            n=tally.total(),
            before=tally[True, True] + tally[True, False],
            lost=tally[True, False],
            gained=tally[False, True],
        )
        for name, tally in tallies.items()
    }
    return RunComparison(pairs, changes, losses)


def _marks(result: CaseResult, category: str | None) -> Iterator[tuple[str, bool]]:
    """One mark for each figure that a case counts in. A case is one trial, however many steps."""
    right = result.right
    yield ACTION if result.expected else NO_ACTION, right
    yield UNASKED, not result.wrong_unasked
    yield WRONG_PLAN, not result.wrong_offered
    if result.ready:
        yield RIGHT_PLAN, result.offered
    if result.expected:
        yield UNASKED_VALUE, not (right and result.verdict == "allow" and result.wrong_offered)
    if category:
        yield f"category {category}", right
    for action in result.expected_actions:
        yield f"action {action}", right
    marks: dict[str, bool] = {}
    for mark in result.parameters:
        names = [UNSAID]
        if mark.said:
            names = [PARAMETERS, f"parameters of {mark.action}", f"{mark.type} parameters"]
            names += [DESTINATION] * mark.destination
        for name in names:
            marks[name] = marks.get(name, True) and mark.right
    yield from marks.items()
