"""The words that change a request, and that no parameter carries."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.fill.counts import is_count, several
from intent_gate.fill.lists import JOINERS
from intent_gate.fill.moments import EDGES
from intent_gate.fill.priors import is_denied
from intent_gate.fill.spans import sure_runs
from intent_gate.language.tokens import Span, locate
from intent_gate.reader.inputs import Role

UNHEEDED = 0.6
SECOND_TARGET = 0.75
_CONSULTING = ("check in with", "check in on")
_CHECKS_IN = re.compile(r"(?i)(check|sign|book)s? (\w+ ){0,3}in\b(?! with| on)")


def unheeded_spans(
    said: Sequence[str],
    about: str,
    roles: np.ndarray,
    finders: Sequence[Finder],
    chosen: Sequence[Candidate],
) -> list[Span]:
    free = np.ones(len(roles), bool)
    free[[index for candidate in chosen for index in candidate.words]] = False
    spans = sure_runs(roles[:, Role.UNHEEDED] * free, UNHEEDED)
    # A lone "for" only leads up to a value.
    spans = [(a, b) for a, b in spans if not EDGES.issuperset(said[a : b + 1])]
    for finder, candidate in zip(finders, chosen, strict=True):
        spans += _second_targets(finder, candidate, free)
        spans += _only_consulted(finder, candidate)
        spans += _denied_default(finder, candidate, spans)
    free[[index for first, last in spans for index in range(first, last + 1)]] = False
    free &= roles[:, Role.OVERRULED] < 0.5
    if not any(is_count(finder.field) for finder in finders):
        spans += several(said, about, free.tolist())
    return sorted(spans)


def _second_targets(finder: Finder, chosen: Candidate, free: np.ndarray) -> Iterator[Span]:
    """The hall in "the kitchen and the hall", where there is room for one."""
    field, said = finder.field, finder.utterance.said
    if not chosen.spans or field.item or (field.parameter.options and not field.names):
        return
    ((first, last),) = chosen.spans
    for span in sure_runs(finder.claims * free, SECOND_TARGET):
        between = said[min(span[1], last) + 1 : max(span[0], first)]
        if len(between) <= 4 and JOINERS & set(between):
            other = finder.at(span)
            if other.value not in (None, chosen.value) or (other.question and field.is_strict):
                yield span


def _only_consulted(finder: Finder, chosen: Candidate) -> Iterator[Span]:
    """To check in with Maria, or on her, is not to check her in."""
    if finder.field.is_person and chosen.spans:
        first, last = chosen.spans[0]
        lead = " ".join(finder.utterance.said[:first][-3:])
        if lead in _CONSULTING and _CHECKS_IN.match(finder.field.occasion):
            yield first - 3, last


def _denied_default(finder: Finder, chosen: Candidate, known: Sequence[Span]) -> list[Span]:
    """ "Not standard", where leaving the parameter out would give just that."""
    default, utterance = finder.field.schema.get("default"), finder.utterance
    place = locate(default, utterance.tokens) if isinstance(default, str) else None
    if not place or chosen.value is not None or not is_denied(place, utterance):
        return []
    return [] if any(a <= place[0] <= b for a, b in known) else [(place[0] - 1, place[1])]
