"""The words that change a request, and that no parameter carries."""

from collections.abc import Iterator, Sequence

import numpy as np

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.fill.lists import JOINERS
from intent_gate.fill.moments import EDGES
from intent_gate.fill.spans import runs
from intent_gate.language.tokens import Span
from intent_gate.reader.inputs import Role

UNHEEDED = 0.6
"""The probability that some word of a stretch must reach. Its other words need half as much."""
SECOND_TARGET = 0.75


def unheeded_spans(
    said: Sequence[str], roles: np.ndarray, finders: Sequence[Finder], chosen: Sequence[Candidate]
) -> list[Span]:
    free = np.ones(len(roles), bool)
    free[[index for candidate in chosen for index in candidate.words]] = False
    chances = roles[:, Role.UNHEEDED] * free
    spans = [(a, b) for a, b in runs(chances > UNHEEDED / 2) if chances[a : b + 1].max() > UNHEEDED]
    # A lone "for" only leads up to a value.
    spans = [(a, b) for a, b in spans if not EDGES.issuperset(said[a : b + 1])]
    for finder, candidate in zip(finders, chosen, strict=True):
        spans += _second_targets(finder, candidate, free)
    return sorted(spans)


def _second_targets(finder: Finder, chosen: Candidate, free: np.ndarray) -> Iterator[Span]:
    """The hall in "the kitchen and the hall", where there is room for one."""
    field, said = finder.field, finder.utterance.said
    if not chosen.spans or field.item or (field.parameter.options and not field.names):
        return
    ((first, last),) = chosen.spans
    for span in runs((finder.claims > SECOND_TARGET / 2) & free):
        between = said[min(span[1], last) + 1 : max(span[0], first)]
        is_sure = finder.claims[span[0] : span[1] + 1].max() > SECOND_TARGET
        if is_sure and len(between) <= 4 and JOINERS & set(between):
            other = finder.at(span)
            if other.value not in (None, chosen.value) or (other.question and field.is_strict):
                yield span
