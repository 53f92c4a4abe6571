"""A message is all that was dictated, though its end may look like a remark or a delay."""

from collections.abc import Sequence
from dataclasses import replace

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.language.dictation import BEGINNINGS, LEADS, without_courtesy
from intent_gate.reader import Utterance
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
    if first and last == max(taken):
        if said[first - 1] in ("and", "but"):  # the reader took only its last clause
            free = max(taken - candidate.words, default=0) + 1
            first = next((i for i in range(first, free - 1, -1) if _is_led(utterance, i)), first)
        elif said[first - 1] == "that":  # or only the end of "that the hold that spins is loose"
            earlier = range(max(first - 4, 2), first - 1)
            first = next(
                (i for i in earlier if said[i - 1] == "that" and said[i] in BEGINNINGS), first
            )
        if _is_led(utterance, first) or said[first - 1] == "to":
            last = max(last, len(without_courtesy(said)) - 1)
    return replace(finder.at((first, last)), chance=candidate.chance)


def _is_led(utterance: Utterance, index: int) -> bool:
    before = utterance.text[: utterance.tokens[index].start]
    return before.endswith(": ") or utterance.said[index - 1] in LEADS
