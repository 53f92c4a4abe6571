"""Drawing a sample that is the same for every cell and on every machine."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from intent_gate.text import digest

T = TypeVar("T")
Strata = tuple[object, ...]
"""What a thing belongs to, the broadest first."""


def stratified(
    things: Sequence[T], size: int | None, seed: int, describe: Callable[[T], tuple[Strata, str]]
) -> list[T]:
    """Each stratum gets its share. `describe` gives a thing's strata and its identity.

    A larger sample holds every smaller one, so that enlarging it wastes no work.
    """
    described = [describe(thing) for thing in things]
    shuffled = sorted(range(len(things)), key=lambda index: digest(seed, described[index][1]))
    order = _interleaved([(index, described[index][0]) for index in shuffled])
    return [things[index] for index in sorted(order[:size])]


def _interleaved(entries: list[tuple[int, Strata]]) -> list[int]:
    """An order in which every beginning has the strata in proportion."""
    if not entries or not entries[0][1]:
        return [index for index, _ in entries]
    groups = defaultdict(list)
    for index, strata in entries:
        groups[strata[0]].append((index, strata[1:]))
    places = {
        index: (rank + 0.5) / len(group)
        for group in groups.values()
        for rank, index in enumerate(_interleaved(group))
    }
    return sorted(places, key=places.__getitem__)
