"""Lists of numbers that are written out, such as `[3, 4, 5]`. Their punctuation says where they
end, better than the reader can."""

import re
from collections.abc import Sequence

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.reader.inputs import Type
from intent_gate.text import spoken_name

_NUMBER = r"-?\d{1,15}(?:\.\d{1,15})?"
_SERIES = re.compile(
    rf"(?<=\[){_NUMBER}(?:,{_NUMBER})+(?=\])|(?<=[\[(]){_NUMBER}(?:, {_NUMBER})+(?=[\])])"
    rf"|(?<![\w.,:/-]){_NUMBER}(?:, {_NUMBER}){{2,}}(?:,? and {_NUMBER}(?! ?\w))?"
    r"(?=[.,;)?!]?(?: |$))"
)


def with_series(finders: Sequence[Finder], chosen: Sequence[Candidate]) -> list[Candidate]:
    """Where there are as many series as lists of numbers, each list takes one: in the order in
    which they are named, or else declared."""
    found = list(chosen)
    lists = [
        index
        for index, finder in enumerate(finders)
        if (item := finder.field.item) is not None
        and item.type in (Type.INTEGER, Type.NUMBER)
        and (finder.field.is_needed or chosen[index].spans)
    ]
    written = list(_SERIES.finditer(finders[0].utterance.text)) if lists else []
    if not written or len(written) != len(lists):
        return found
    said = " ".join(finders[0].utterance.said)
    named_at = {index: said.find(spoken_name(finders[index].field.name)) for index in lists}
    if min(named_at.values()) >= 0:
        lists.sort(key=named_at.__getitem__)
    for index, series in zip(lists, written, strict=True):
        found[index] = _whole(finders[index], series, chosen[index].chance)
    taken = {word for index in lists for word in found[index].words}
    for index, finder in enumerate(finders):
        if index not in lists and found[index].words & taken:
            held = taken.union(*(each.words for each in found))
            found[index] = next(each for each in finder.candidates() if not each.words & held)
    return found


def _whole(finder: Finder, series: re.Match[str], chance: float) -> Candidate:
    spans = tuple(
        (index, index)
        for index, token in enumerate(finder.utterance.tokens)
        if token.start < series.end() and series.start() < token.end and token.word != "and"
    )
    numbers = re.findall(_NUMBER, series[0])
    if len(spans) < len(numbers):  # without spaces, they are one word
        return Candidate(chance, [float(n) if "." in n else int(n) for n in numbers], spans)
    return finder.listing(spans, chance)
