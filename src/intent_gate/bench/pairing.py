"""McNemar's test between every two cells. A case is one trial, however often it was repeated."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from intent_gate.bench.records import CellResult, PairedTest
from intent_gate.evaluation import ACTION, NO_ACTION, Change, compare

WHOLLY_RIGHT = "commands wholly right"


def paired_tests(cells: Sequence[CellResult]) -> tuple[PairedTest, ...]:
    families: dict[tuple[str, str], list[tuple[str, str, Change]]] = defaultdict(list)
    for first, second in combinations(cells, 2):
        for suite, change in _changes(first, second):
            if change.n:
                families[suite, change.name].append((first.label, second.label, change))
    tests = []
    for (suite, _), family in families.items():
        adjusted = holm([change.p_different for _, _, change in family])
        tests += [
            PairedTest(first=a, second=b, suite=suite, change=c, p=c.p_different, p_adjusted=p)
            for (a, b, c), p in zip(family, adjusted, strict=True)
        ]
    return tuple(tests)


def holm(values: Sequence[float]) -> list[float]:
    """P-values that allow for how many tests were made."""
    adjusted, highest = [1.0] * len(values), 0.0
    for rank, index in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        adjusted[index] = highest = min(1.0, max(highest, (len(values) - rank) * values[index]))
    return adjusted


def _changes(first: CellResult, second: CellResult) -> Iterator[tuple[str, Change]]:
    for name, before in first.suites.items():
        if (after := second.suites.get(name)) is None:
            continue
        comparison = compare(before.results, after.results)
        yield from ((name, c) for c in comparison.changes.values() if c.name in (NO_ACTION, ACTION))
        was, now = set(before.solved), set(after.solved)
        marks = ((r.id in was, r.id in now) for r, _ in comparison.pairs if r.expected)
        yield name, _change(WHOLLY_RIGHT, marks)
    for name in sorted(first.tasks.keys() & second.tasks.keys()):
        pairs = zip(first.tasks[name].results, second.tasks[name].results, strict=True)
        yield name, _change("accuracy", ((a.right, b.right) for a, b in pairs))


def _change(name: str, marks: Iterable[tuple[bool, bool]]) -> Change:
    tally = Counter(marks)
    lost, gained = tally[True, False], tally[False, True]
    return Change(
        name=name, n=tally.total(), before=tally[True, True] + lost, lost=lost, gained=gained
    )
