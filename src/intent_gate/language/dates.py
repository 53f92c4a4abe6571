"""Dates and times as people say them, resolved against `now`. docs/values.md has the conventions.

Every word must be understood. What is impossible, or can be read two ways, raises `Unclear`.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from intent_gate.language.clock import (
    PARTS_OF_DAY,
    Clock,
    as_time,
    find_clocks,
    is_surely_time,
    read_clock,
    spoken_time,
)
from intent_gate.language.days import add_months, read_day
from intent_gate.language.durations import Length, read_length
from intent_gate.language.measures import fold
from intent_gate.language.numbers import find_numbers, find_ordinals, ordinal
from intent_gate.language.unclear import NotUnderstood, Unclear

_LONGEST = 120
LEADING_WORDS = ["on", "at", "for", "by", "from", "until", "till", "to", "since", "starting", "due"]
LEADING_WORDS += ["around", "about"]
_LEADING = re.compile(rf"^(({'|'.join(LEADING_WORDS)}) )+")
_LINKS = re.compile(r"(?<!\S)(at|@|around|about|by|for|from)(?!\S)")
_PART = re.compile(rf"\b(?:(?:in the|at|early|late) )?({'|'.join(PARTS_OF_DAY)})\b")
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(t\d\d:\d\d\S*| \d\d:\d\d\S+)")
_PAST = re.compile(r"\b(since|did (i|we|he|she|they|it)|(what|how|who|where) (was|were|did))\b")
_DISTANCES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<length>.+) (?P<back>ago|back)",
        r"(?:in )?(?P<length>.+) (?:from|after|(?P<back>before)) (?P<origin>.+)",
        r"(?P<length>(?:a|\w+) (?:weeks?|fortnight)) (?:on )?(?P<origin>\w+day|tomorrow)",
        r"(?:in|after|within) (?:about )?(?P<length>.+?)(?:'s?)?(?: time)?",
        r"(?P<length>.+) later",
    )
]


class _Said(NamedTuple):
    """What some words tell of a moment."""

    day: date | None = None
    clock: Clock | None = None
    part: str | None = None
    instant: datetime | None = None


def read_date(words: str, now: datetime, context: str = "") -> date:
    """`context` is the whole utterance, which may ask about the past."""
    said = _read(words, now, context, "Which day do you mean?")
    if said.instant:
        return said.instant.date()
    if said.day is None:
        raise Unclear("I heard no day. Which day do you mean?")
    if said.clock:
        raise Unclear("I can take a day here, but not a time. Which day do you mean?")
    return said.day


def read_time(words: str, now: datetime, context: str = "") -> time:
    """The time on the wall. `context` is the whole utterance, which may settle am or pm."""
    said = _read(words, now, context, "What time do you mean?")
    if said.clock and said.day is None:
        return as_time(said.clock.settle(said.part, context), said.clock.second)
    moment = _moment(said, now, context)
    if moment.date() != now.date() and not 0 < moment.timestamp() - now.timestamp() <= 86400:
        raise Unclear("I can take a time here, but not a day. What time do you mean?")
    return moment.time()


def read_datetime(words: str, now: datetime, context: str = "") -> datetime:
    """A moment in the zone of `now`. A time without a day is the next such time."""
    return _moment(_read(words, now, context, "When do you mean?"), now, context)


def _moment(said: _Said, now: datetime, context: str) -> datetime:
    if said.instant:
        return said.instant
    if said.clock is None:
        raise Unclear(f"What time in the {said.part}?" if said.part else "At what time that day?")
    minutes = said.clock.settle(said.part, context)
    clock, wall = as_time(minutes, said.clock.second), now.replace(tzinfo=None)
    # Said in the small hours, "tonight at two" is this very night.
    is_tonight = said.day == now.date() and said.part == "night" and minutes > 24 * 60
    if said.day is None or is_tonight:
        moment = datetime.combine(now.date(), clock)
        if _PAST.search(context.lower()):
            moment -= timedelta(moment > wall)
        else:
            moment += timedelta(moment < wall.replace(second=0, microsecond=0))
    elif said.day == date.max:
        raise Unclear("That is too far off. When do you mean?")
    else:
        moment = datetime.combine(said.day + timedelta(minutes // (24 * 60)), clock)
    return _in_zone(moment, now)


def _in_zone(wall: datetime, now: datetime) -> datetime:
    early, late = (wall.replace(tzinfo=now.tzinfo, fold=each) for each in (0, 1))
    if early.utcoffset() == late.utcoffset():
        return early
    said = spoken_time(wall.time())
    if early.timestamp() > late.timestamp():
        raise Unclear(f"The clocks go forward that night and skip {said}. What time do you mean?")
    raise Unclear(f"The clocks go back that night, so {said} comes twice. What other time will do?")


def _read(words: str, now: datetime, context: str, question: str) -> _Said:
    plain = " ".join(fold(words).replace("’", "'").split()).rstrip(".,!?")
    past = plain.startswith("since ") or bool(_PAST.search(context.lower()))
    plain = _LEADING.sub("", plain)
    if len(plain) <= _LONGEST:
        with suppress(OverflowError):
            if said := _instant(plain, now) or _day_and_clock(plain, now, past):
                return said
    raise NotUnderstood(words, question)


def _instant(plain: str, now: datetime) -> _Said | None:
    if plain in ("now", "right now", "right away", "immediately"):
        return _Said(instant=now.replace(microsecond=0))
    if _ISO_MOMENT.fullmatch(plain):
        with suppress(ValueError):
            moment = datetime.fromisoformat(plain.upper())
            zoned = moment.astimezone(now.tzinfo) if moment.tzinfo else _in_zone(moment, now)
            return _Said(instant=zoned)
    length, sign, origin = _distance(plain) or (None, 0, None)
    if length and not length.months and origin in (None, "now") and length.elapsed:
        elapsed = sign * (timedelta(length.days) + length.elapsed)
        moment = now.replace(microsecond=0).astimezone(UTC) + elapsed
        return _Said(instant=moment.astimezone(now.tzinfo))
    return None


def _distance(plain: str) -> tuple[Length, int, str | None] | None:
    """How far, which way and from when, for "in a week" or "two days before Friday"."""
    for pattern in _DISTANCES:
        if (found := pattern.fullmatch(plain)) and (length := read_length(found["length"])):
            parts = found.groupdict()
            return length, -1 if parts.get("back") else 1, parts.get("origin")
    return None


def _day_and_clock(plain: str, now: datetime, past: bool) -> _Said | None:
    text = _in_digits(plain.replace(",", " "))
    text = re.sub(r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m", text)
    text = re.sub(r"(?<=[a-z])\.(?= )", "", text)  # "Jan. 5"
    text = re.sub(r"(?<=\d) oh? (?=\d\b)", " 0", text)
    text = text.replace("tonight", "today night").replace("last night", "yesterday night")
    text = re.sub(r"\bthis time\b", f"{now:%H:%M}:00", text)
    part = None
    if found := _PART.search(text):
        part, text = found[1], text[: found.start()] + text[found.end() :]
    text = " ".join(text.split())

    # A number may belong to the day or to the time, so each split is tried until all is read.
    clocks = find_clocks(text)
    sure = [clock for clock in clocks if is_surely_time(clock)]
    if not sure and (day := _day(text, now.date(), past)):
        return _Said(day, part=part)
    doubt = None
    for clock in [*sure, *clocks]:
        rest = " ".join(_LINKS.sub("", f"{text[: clock.start()]} {text[clock.end() :]}").split())
        if rest == "the":  # "the 5" is no time
            continue
        if not rest:
            return _Said(None, read_clock(clock), part)
        try:
            day = _day(rest, now.date(), past)
        except Unclear as unclear:  # "March" at "5 10 am" is the wrong split of "March 5 10 am"
            day, doubt = None, doubt or unclear
        if day:
            return _Said(day, read_clock(clock), part)
    if doubt:
        raise doubt
    return _Said(part=part) if part and text in ("", "the") else None


def _day(text: str, today: date, past: bool) -> date | None:
    if not (distance := _distance(text)):
        return read_day(text, today, past=past)
    length, sign, origin = distance
    start = read_day(origin, today, past=past) if origin else today
    if start is None or length.elapsed:
        return None
    return add_months(start, sign * length.months) + timedelta(sign * length.days)


def _in_digits(text: str) -> str:
    for start, end, value in reversed(find_ordinals(text)):
        text = text[:start] + ordinal(int(value)) + text[end:]
    for start, end, value in reversed(find_numbers(text)):
        if text[start].isalpha() and isinstance(value, int):
            text = f"{text[:start]}{value}{text[end:]}"
    return text
