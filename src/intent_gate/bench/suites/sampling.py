"""Drawing a sample that is the same for every cell and on every machine."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from intent_gate.text import digest

T = TypeVar("T")


def stratified(
    things: Sequence[T], size: int | None, seed: int, describe: Callable[[T], tuple[object, str]]
) -> list[T]:
    """Each stratum gets its share. `describe` gives a thing's stratum and its identity.

    A larger sample holds every smaller one, so that enlarging it wastes no work.
    """
    described = [describe(thing) for thing in things]
    sizes = Counter(stratum for stratum, _ in described)
    seen: Counter[object] = Counter()
    places = {}
    for index in sorted(range(len(things)), key=lambda i: digest(seed, described[i][1])):
        stratum = described[index][0]
        places[index] = (seen[stratum] + 0.5) / sizes[stratum]
        seen[stratum] += 1
    return [things[index] for index in sorted(sorted(places, key=places.__getitem__)[:size])]
