"""One value, as a person would say it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from intent_gate.language.clock import spoken_time
from intent_gate.language.days import MONTHS, WEEKDAYS
from intent_gate.language.durations import read_duration
from intent_gate.language.roles import Schema, label, role
from intent_gate.language.unclear import Unclear

_ISO = {
    "day": re.compile(r"\d{4}-\d\d-\d\d"),
    "moment": re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d\S*"),
    "time": re.compile(r"(\d\d:\d\d:\d\d|(0\d|1[3-9]|2\d):\d\d)(Z|[-+]\d\d:\d\d)?"),
    "duration": re.compile(r"P[\dTWDHMS.]+"),
}
_NEAR = {-1: "yesterday", 0: "today", 1: "tomorrow"}


def say(name: str, schema: Schema, value: Any, now: datetime) -> str:
    """Text stays as it is, unless its parameter holds a date, a time or a choice."""
    if isinstance(value, str):
        if role(name, schema) in _ISO or schema.get("format") in ("date", "date-time"):
            with suppress(ValueError, OverflowError, Unclear):
                return _iso(value, now)
        is_choice = value in schema.get("enum", ())
        return (value.replace("_", " ") if is_choice else value) if value.strip() else "blank"
    if isinstance(value, Mapping):
        fields = schema.get("properties", {})
        said = [_field(key, schema_or_empty(fields.get(key)), v, now) for key, v in value.items()]
        return listed(said) or "nothing"
    if isinstance(value, Sequence):
        items = [say(name, schema_or_empty(schema.get("items")), item, now) for item in value]
        is_nested = any(isinstance(item, Mapping | list | tuple) for item in value)
        return ("; ".join(items) if is_nested else listed(items)) or "nothing"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        digits = Decimal(repr(value)).normalize()
        if digits.as_tuple().exponent == -1 and role(name, schema) == "money":
            return f"{digits:.2f}"
        return f"{digits:f}" if abs(digits.adjusted()) < 16 else repr(value)
    return "nothing" if value is None else str(value)


def listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def schema_or_empty(schema: Any) -> Schema:
    """A schema may be absent, or just `true`."""
    return schema if isinstance(schema, Mapping) else {}


def _field(name: str, schema: Schema, value: Any, now: datetime) -> str:
    said = say(name, schema, value, now)
    return said if name == "name" else f"{label(name, schema)} {said}"


def _iso(value: str, now: datetime) -> str:
    kind = next((kind for kind, form in _ISO.items() if form.fullmatch(value)), None)
    if kind == "day":
        return _day(date.fromisoformat(value), now)
    if kind == "moment":
        moment = datetime.fromisoformat(value)
        moment = moment.astimezone(now.tzinfo) if moment.tzinfo else moment
        return f"{_day(moment.date(), now)} at {spoken_time(moment.time())}"
    if kind == "time":
        clock = time.fromisoformat(value)
        is_local = clock.tzinfo is None or clock.utcoffset() == now.utcoffset()
        return spoken_time(clock) + ("" if is_local else f" {clock.tzname()}")
    return _duration(read_duration(value)) if kind else value


def _day(day: date, now: datetime) -> str:
    """The year is left out of the coming months, where nobody would say it."""
    ahead = (day - now.date()).days
    year = "" if -7 < ahead < 300 else f" {day.year}"
    return _NEAR.get(ahead, f"{WEEKDAYS[day.weekday()]} {day.day} {MONTHS[day.month - 1]}{year}")


def _duration(length: timedelta) -> str:
    counts = {
        "day": length.days,
        "hour": length.seconds // 3600,
        "minute": length.seconds // 60 % 60,
        "second": length.seconds % 60 + length.microseconds / 1e6,
    }
    parts = [f"{n:g} {unit}{'' if n == 1 else 's'}" for unit, n in counts.items() if n]
    return listed(parts) or "0 seconds"
