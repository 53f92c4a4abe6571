"""Two sets of results, paired case by case."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from intent_gate.decision import Record
from intent_gate.evaluation.results import CaseResult
from intent_gate.evaluation.stats import mcnemar

NO_ACTION = "no-action accuracy"
ACTION = "action accuracy"
UNASKED = "cases with no wrong action allowed"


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


@dataclass(frozen=True)
class Comparison:
    pairs: tuple[tuple[CaseResult, CaseResult], ...]
    """The cases in common, before and after."""
    changes: dict[str, Change]
    """By name: NO_ACTION, ACTION, UNASKED and the slices. One with no cases is not listed."""
    flipped: tuple[tuple[CaseResult, CaseResult], ...]
    """The pairs that lost any mark."""


def compare(before: Sequence[CaseResult], after: Sequence[CaseResult]) -> Comparison:
    """Pair the cases that have the same id and content, and that met no outage in either run."""
    earlier = {(r.id, r.content): r for r in before if not r.outage}
    pairs = tuple(
        (earlier[r.id, r.content], r)
        for r in after
        if (r.id, r.content) in earlier and not r.outage
    )
    tallies: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    flipped = []
    for old, new in pairs:
        # The slice is the new run's, so that a case may be moved to another category.
        was, now = dict(_marks(old, new.category)), dict(_marks(new, new.category))
        shared = [name for name in now if name in was]
        for name in shared:
            tallies[name][was[name], now[name]] += 1
        if any(was[name] > now[name] for name in shared):
            flipped.append((old, new))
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
    return Comparison(pairs, changes, tuple(flipped))


def _marks(result: CaseResult, category: str | None) -> Iterator[tuple[str, bool]]:
    """One mark for each figure that a case counts in. A case is one trial, however many steps."""
    right = result.right
    yield ACTION if result.expected else NO_ACTION, right
    yield UNASKED, not result.wrong_unasked
    if category:
        yield f"category {category}", right
    for action in result.expected_actions:
        yield f"action {action}", right
    marks: dict[str, bool] = {}
    for mark in result.parameters:
        names = ["unsaid left out"]
        if mark.said:
            names = ["right parameters", f"parameters of {mark.action}", f"{mark.type} parameters"]
            names += ["right destination"] * mark.destination
        for name in names:
            marks[name] = marks.get(name, True) and mark.right
    yield from marks.items()
