"""A message is all that was dictated, though its end may look like a remark or a delay."""

from collections.abc import Sequence
from dataclasses import replace

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.language.dictation import BEGINNINGS, LEADS, without_courtesy
from intent_gate.reader.inputs import QUOTED_STYLE


def with_whole_message(finders: Sequence[Finder], chosen: Sequence[Candidate]) -> list[Candidate]:
    taken = {index for candidate in chosen for index in candidate.words}
    return [
        _whole(finder, candidate, taken)
        if finder.field.is_message and candidate.value
        else candidate
        for finder, candidate in zip(finders, chosen, strict=True)
    ]


def _whole(finder: Finder, candidate: Candidate, taken: set[int]) -> Candidate:
    utterance, said = finder.utterance, finder.utterance.said
    ((first, last),) = candidate.spans
    if first == 0 or utterance.styles[first, QUOTED_STYLE]:
        return candidate
    first -= said[first - 1] in BEGINNINGS and first - 1 not in taken
    before = utterance.text[: utterance.tokens[first].start].rstrip()
    is_announced = before.endswith(":") or (first > 0 and said[first - 1] in LEADS)
    if is_announced and last == max(taken):
        last = max(last, len(without_courtesy(said)) - 1)
    return replace(finder.at((first, last)), chance=candidate.chance)
