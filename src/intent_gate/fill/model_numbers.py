"""A number within a thing's name, at which the reader tends to stop: "Shimano 105 cassettes"."""

from collections.abc import Sequence

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.reader.inputs import Type

RIVAL = 0.05
"""The share of the chosen value's probability that the longer name needs."""


def with_model_numbers(
    finders: Sequence[Finder], rivals: Sequence[Sequence[Candidate]], chosen: Sequence[Candidate]
) -> list[Candidate]:
    """A name takes in the number that follows it, if no other parameter has that."""
    taken = {index for candidate in chosen for index in candidate.words}
    return [
        next((each for each in others if _goes_on(finder, one, each, taken)), one)
        for finder, others, one in zip(finders, rivals, chosen, strict=True)
    ]


def _goes_on(finder: Finder, chosen: Candidate, longer: Candidate, taken: set[int]) -> bool:
    field, added = finder.field, longer.words - chosen.words
    if (
        field.type != Type.STRING
        or field.is_person
        or not (chosen.value and longer.value and added)
    ):
        return False
    following = max(chosen.words) + 1
    return (
        chosen.words < longer.words
        and min(added) == following
        and finder.utterance.said[following][0].isdigit()
        and taken.isdisjoint(added)
        and longer.chance >= RIVAL * chosen.chance
    )
