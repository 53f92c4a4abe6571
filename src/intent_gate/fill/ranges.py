"""A start and an end that are said together: "from Monday to Friday", "between 2 pm and 4 pm"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime

from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.fill.moments import REACH
from intent_gate.fill.values import moment
from intent_gate.language.durations import iso_duration
from intent_gate.language.hours import find_hours
from intent_gate.language.tokens import Span
from intent_gate.language.unclear import Unclear
from intent_gate.reader.inputs import Type
from intent_gate.text import spoken_name

_LINKS = frozenset({"to", "until", "till", "til", "through", "-", "–"})
_END = re.compile(r"\b(ends?|to|until|till|new|last|latest|before|return\w*|out|drop\w*|finish)\b")
_MOVES = re.compile(r"\b(move|change|shift|reschedule|push|switch)\b", re.IGNORECASE)
_ORDINAL = re.compile(r"(?:the )?\d\d?(?:st|nd|rd|th)", re.IGNORECASE)


def ranged(finders: Sequence[Finder], chosen: Sequence[Candidate]) -> list[Candidate]:
    """Where an action has two parameters of one such type, a range gives both, in order."""
    found = list(chosen)
    for kind in (Type.DATE, Type.TIME, Type.DATETIME):
        if len(pair := _of_type(finders, kind)) != 2:
            continue
        opens, closes = (finders[index] for index in pair)
        others = {w for index, each in enumerate(found) if index not in pair for w in each.words}
        if both := _range(opens, closes, [found[index] for index in pair], others):
            found[pair[0]], found[pair[1]] = both
    for index, candidate in (_by_the_clock(finders, found) or _nights(finders, found)).items():
        found[index] = candidate
    return found


def _by_the_clock(finders: Sequence[Finder], chosen: Sequence[Candidate]) -> dict[int, Candidate]:
    """ "2-4pm" gives a start, and an end or else a length."""
    times, lengths = (_of_type(finders, kind) for kind in (Type.TIME, Type.DURATION))
    if not (len(times) == 2 or len(times) == len(lengths) == 1):
        return {}
    first, second = [*times, *lengths][:2]
    utterance, now = finders[first].utterance, finders[first].now
    if (hours := find_hours(utterance.text, now)) is None:
        return {}
    words = [
        i for i, t in enumerate(utterance.tokens) if t.start < hours.end and hours.start < t.end
    ]
    spans = ((words[0], words[-1]),)
    said = {
        word for i, each in enumerate(chosen) if i not in (first, second) for word in each.words
    }
    # "Move it from 2 to 4pm" gives an old time and a new one, and no length.
    has_length = len(times) == 1 and chosen[second].value and chosen[second].words.isdisjoint(words)
    if (
        said.intersection(words)
        or has_length
        or (len(times) == 1 and _MOVES.search(utterance.text))
    ):
        return {}
    closes = hours.closes.isoformat() if len(times) == 2 else iso_duration(hours.length)
    return {
        first: Candidate(1, hours.opens.isoformat(), spans),
        second: Candidate(1, closes, spans),
    }


def _nights(finders: Sequence[Finder], chosen: Sequence[Candidate]) -> dict[int, Candidate]:
    """ "From Friday to Sunday" gives a day, and two nights."""
    days = _of_type(finders, Type.DATE)
    nights = [i for i in _of_type(finders, Type.INTEGER) if "nights" in finders[i].field.name]
    if len(days) != 1 or len(nights) != 1 or chosen[nights[0]].value is not None:
        return {}
    finder, pair = finders[days[0]], (*days, *nights)
    others = {word for i, each in enumerate(chosen) if i not in pair for word in each.words}
    found = _range(finder, finder, [chosen[days[0]]], others)
    if not (found and found[0].value and found[1].value) or _MOVES.search(finder.utterance.text):
        return {}
    start, end = found
    count = (date.fromisoformat(end.value) - date.fromisoformat(start.value)).days
    return {days[0]: start, nights[0]: replace(end, value=count)} if count > 0 else {}


def _of_type(finders: Sequence[Finder], kind: Type) -> list[int]:
    """Their positions, with a start before an end."""
    found = [index for index, finder in enumerate(finders) if finder.field.type == kind]
    return sorted(found, key=lambda i: bool(_END.search(spoken_name(finders[i].field.name))))


def _range(
    opens: Finder, closes: Finder, chosen: Sequence[Candidate], taken: set[int]
) -> tuple[Candidate, Candidate] | None:
    for link in _links(opens.utterance.said, chosen):
        start = _longest(opens, [(link - n, link - 1) for n in range(REACH, 0, -1)], taken)
        end = _longest(closes, [(link + 1, link + n) for n in range(REACH, 0, -1)], taken)
        if start and end:
            return _together(opens, start, closes, end)
    return None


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
