"""Lengths of time: "an hour and a half", "2h 45m", "PT90M"."""

import re
from datetime import timedelta
from fractions import Fraction
from typing import NamedTuple

from intent_gate.language.measures import find_measures, fold
from intent_gate.language.unclear import NotUnderstood, Unclear

_DAY = 86400
_LONGEST = 1000 * 365 * _DAY
_LEADING = re.compile(r"^((for|in|after|within|by|of|about|around|just|every|the|next) )+")
_ISO = re.compile(r"p(?=.)(\d+w)?(\d+d)?(?:t(?=.)([\d.]+h)?([\d.]+m)?([\d.]+s)?)?")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")


class Length(NamedTuple):
    """Months and days are counted on the calendar, and the rest on a stopwatch."""

    months: int
    days: int
    elapsed: timedelta


def read_duration(words: str) -> timedelta:
    """Raises `Unclear` for months and years, which have no fixed length."""
    said = _LEADING.sub("", " ".join(fold(words).split()).rstrip(".,!?")).removesuffix(" long")
    if iso := _ISO.fullmatch(said):
        said = " ".join(filter(None, iso.groups()))
    elif clock := _CLOCK.fullmatch(said):
        if not clock[3]:
            raise Unclear("Is that hours and minutes, or minutes and seconds?")
        said = "{}h {}m {}s".format(*clock.groups())
    length = read_length(said) or read_length(f"1 {said}")  # "the next hour"
    if length is None:
        if [(m.start, m.end, m.units) for m in find_measures(said)] == [(0, len(said), ())]:
            raise Unclear(f"Is that {said:.40} seconds, minutes or hours?")
        raise NotUnderstood(words, "How long do you mean?")
    if length.months:
        raise Unclear("Months and years differ in length. How many days do you mean?")
    return timedelta(days=length.days) + length.elapsed


def read_length(said: str) -> Length | None:
    """None unless all of a folded text tells a length of time."""
    months, days, seconds = Fraction(0), 0, Fraction(0)
    position, last_size = 0, None
    for measure in find_measures(said):
        unit = next((unit for unit in measure.units if unit.kind == "time"), None)
        gap = said[position : measure.start].strip(" ,")
        if unit is None or measure.per or measure.value < 0 or gap not in ("", "and"):
            return None
        size = (unit.base == "month", unit.size)
        if last_size and size >= last_size:  # "5 minutes, 10 minutes" is no sum
            return None
        position, last_size = measure.end, size
        amount = measure.value * unit.size
        if unit.base == "month":
            months += amount
        elif unit.size >= _DAY:
            days, seconds = days + amount // _DAY, seconds + amount % _DAY
        else:
            seconds += amount
    if not position or position < len(said) or months.denominator != 1:
        return None
    if (months * 30 + days) * _DAY + seconds > _LONGEST:
        raise Unclear("That is over a thousand years. How long do you mean?")
    return Length(int(months), days, timedelta(seconds=float(seconds)))


def iso_duration(duration: timedelta) -> str:
    """As JSON Schema's `duration` format writes it: `PT1H30M`, `P2D`."""
    if duration < timedelta(0):
        return "-" + iso_duration(-duration)
    hours, rest = divmod(duration.seconds, 3600)
    minutes, seconds = divmod(rest, 60)
    exact = f"{seconds}.{duration.microseconds:06}".rstrip("0").rstrip(".")
    clock = f"{hours}H" if hours else ""
    if minutes or (hours and exact != "0"):  # RFC 3339 lets no unit be skipped
        clock += f"{minutes}M"
    if exact != "0" or not duration:
        clock += f"{exact}S"
    return "P" + (f"{duration.days}D" if duration.days else "") + (f"T{clock}" if clock else "")
