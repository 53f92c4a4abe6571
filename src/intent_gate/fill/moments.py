"""The reader finds where a date or a duration is said. The grammar knows how far it goes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.language.dates import LEADING_WORDS
from intent_gate.language.tokens import Span
from intent_gate.reader.inputs import Type

REACH = 6
"""How many words a moment may gain on each side."""
EDGES = frozenset({*LEADING_WORDS, "the", "of"})
"""Words that may stand beside a value, and add nothing to it."""


def widened(
    finders: Sequence[Finder], chosen: Sequence[Candidate], overruled: Collection[int]
) -> list[Candidate]:
    """ "Tomorrow" is not the value where "the day after tomorrow" was said."""
    found = list(chosen)
    for index, (finder, candidate) in enumerate(zip(finders, chosen, strict=True)):
        if finder.field.type >= Type.DATE and candidate.spans:
            taken = {*overruled, *(word for each in found for word in each.words)}
            spans = _around(candidate.spans[0], finder.utterance.said, taken)
            wider = (finder.at(span) for span in sorted(spans, key=lambda s: s[0] - s[1]))
            if whole := next((each for each in wider if each.is_understood), None):
                found[index] = replace(whole, chance=candidate.chance)
    return found


def _around(span: Span, said: Sequence[str], taken: Collection[int]) -> Iterator[Span]:
    def ends(start: int, step: int) -> Iterator[int]:
        yield start
        for index in range(start + step, start + step * (REACH + 1), step):
            if not 0 <= index < len(said) or index in taken:
                return
            if said[index] not in EDGES:
                yield index

    for first in ends(span[0], -1):
        # "For a week from Monday" may give a length and a start, and not the day a week later.
        is_length = said[first - 1 : first] == ["for"] and "from" in said[first : span[0]]
        if not is_length:
            yield from ((first, last) for last in ends(span[1], 1) if (first, last) != span)
