"""A start and an end that are said together: "from Monday to Friday", "between 2 pm and 4 pm"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.fill.moments import REACH
from intent_gate.fill.values import moment
from intent_gate.language.tokens import Span
from intent_gate.language.unclear import Unclear
from intent_gate.reader.inputs import Type
from intent_gate.text import spoken_name

_LINKS = frozenset({"to", "until", "till", "til", "through", "-", "–"})
_END = re.compile(r"\b(ends?|to|until|till|new|last|latest|before|return\w*|out|drop\w*|finish)\b")
_ORDINAL = re.compile(r"(?:the )?\d\d?(?:st|nd|rd|th)", re.IGNORECASE)


def ranged(finders: Sequence[Finder], chosen: Sequence[Candidate]) -> list[Candidate]:
    """Where an action has two parameters of one such type, a range gives both, in order."""
    found = list(chosen)
    for kind in (Type.DATE, Type.TIME, Type.DATETIME):
        pair = [index for index, finder in enumerate(finders) if finder.field.type == kind]
        if len(pair) != 2:
            continue
        pair.sort(key=lambda index: bool(_END.search(spoken_name(finders[index].field.name))))
        opens, closes = (finders[index] for index in pair)
        others = {w for index, each in enumerate(found) if index not in pair for w in each.words}
        for link in _links(opens.utterance.said, [found[index] for index in pair]):
            start = _longest(opens, [(link - n, link - 1) for n in range(REACH, 0, -1)], others)
            end = _longest(closes, [(link + 1, link + n) for n in range(REACH, 0, -1)], others)
            if start and end:
                found[pair[0]], found[pair[1]] = _together(opens, start, closes, end)
                break
    return found


def _links(said: Sequence[str], chosen: Sequence[Candidate]) -> Iterator[int]:
    """Those beside a value, but not within one, as in "ten to six"."""
    words = {word for each in chosen for word in each.words}
    whole = {word for each in chosen if each.is_understood for word in each.words}
    for index, word in enumerate(said):
        links = word in _LINKS or (word == "and" and "between" in said[:index])
        if links and index not in whole and words & {index - 1, index + 1, index + 2}:
            yield index


def _longest(finder: Finder, spans: Sequence[Span], taken: set[int]) -> Candidate | None:
    count = len(finder.utterance.tokens)
    found = (finder.at(span) for span in spans if span[0] >= 0 and span[1] < count)
    return next((each for each in found if each.is_understood and not each.words & taken), None)


def _together(
    opens: Finder, start: Candidate, closes: Finder, end: Candidate
) -> tuple[Candidate, Candidate]:
    """Each may leave out what the other says: "3rd to 10th of May", "Friday at 2 pm to 4 pm"."""
    utterance, kind = opens.utterance, opens.field.type
    first, last = (utterance.quote(each.spans[0]) for each in (start, end))
    first = re.sub(r"^(?:from|on) ", "", first, flags=re.IGNORECASE)
    if _ORDINAL.fullmatch(first) and (day := _ORDINAL.match(last)) and day.end() < len(last):
        start = _read(opens, start, first + last[day.end() :], opens.now)
    if kind != Type.TIME and start.value and end.value and end.value < start.value:
        since = datetime.fromisoformat(start.value).replace(tzinfo=opens.now.tzinfo)
        end = _read(closes, end, last, since)
    return start, end


def _read(finder: Finder, candidate: Candidate, words: str, now: datetime) -> Candidate:
    try:
        value = moment(finder.field, words, finder.utterance.text, now)
    except Unclear as unclear:
        return replace(candidate, value=None, question=unclear.question)
    return replace(candidate, value=value, question=None)
