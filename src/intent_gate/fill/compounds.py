"""Names of things in which the reader stops too soon: "Shimano 105 cassettes", "the train set"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.reader.inputs import Type

RIVAL = 0.05
"""The share of the chosen value's probability that a longer one needs."""
_SET_AS_NOUN = re.compile(r"set (?:(?:in|out|back)$|(?:in stock|available|free|is|was|has|came)\b)")


def with_whole_names(
    finders: Sequence[Finder], rivals: Sequence[Sequence[Candidate]], chosen: Sequence[Candidate]
) -> list[Candidate]:
    taken = {index for candidate in chosen for index in candidate.words}
    return [
        _whole(finder, one, others, taken - one.words) if _is_a_thing(finder, one) else one
        for finder, others, one in zip(finders, rivals, chosen, strict=True)
    ]


def _is_a_thing(finder: Finder, chosen: Candidate) -> bool:
    field = finder.field
    return field.type == Type.STRING and not field.is_person and bool(chosen.value and chosen.spans)


def _whole(
    finder: Finder, chosen: Candidate, rivals: Sequence[Candidate], taken: set[int]
) -> Candidate:
    first, following = min(chosen.words), max(chosen.words) + 1
    rest = " ".join(finder.utterance.said[following:])
    if following in taken:
        return chosen
    if _SET_AS_NOUN.match(rest) and "set" not in finder.field.occasion.lower():
        return replace(finder.at((first, following)), chance=chosen.chance)
    longer = (
        each
        for each in rivals
        if each.value and each.chance >= RIVAL * chosen.chance and taken.isdisjoint(each.words)
        if each.words > chosen.words and min(each.words) == first
    )
    return next(longer, chosen) if rest[:1].isdigit() else chosen
