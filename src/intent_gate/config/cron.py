"""Cron lines, read as crontab reads them.

APScheduler's own reader takes weekday 0 for Monday, and wants a day of the month and a weekday
both to match, so a line pasted from a crontab would run on other days.
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Self

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_FIELDS = (
    ("minute", 0, 59, ()),
    ("hour", 0, 23, ()),
    ("day of the month", 1, 31, ()),
    ("month", 1, 12, _MONTHS),
    ("weekday", 0, 7, _WEEKDAYS),
)
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
_ITEM = re.compile(r"(?:\*|(\w{1,3})(?:-(\w{1,3}))?)(?:/([1-9]\d?))?", re.ASCII)
_HORIZON = 41 * 366
"""Days. The 29th of February falls on every weekday within forty years."""


@dataclass(frozen=True)
class Cron:
    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]
    either_day: bool
    zone: tzinfo

    @classmethod
    def parse(cls, line: str, zone: tzinfo = UTC) -> Self:
        """A ValueError says what is wrong with the line."""
        fields = _SHORTHANDS.get(line.strip().lower(), line).lower().split()
        if len(fields) != len(_FIELDS):
            raise ValueError(f"a cron line has five fields, and this has {len(fields)}")
        minutes, hours, days, months, weekdays = (
            _values(text, *field) for text, field in zip(fields, _FIELDS, strict=True)
        )
        either = not (fields[2].startswith("*") or fields[4].startswith("*"))
        cron = cls(minutes, hours, days, months, frozenset(n % 7 for n in weekdays), either, zone)
        cron.after(datetime.now(UTC))
        return cron

    def after(self, moment: datetime) -> datetime:
        """The first time that is later than `moment`."""
        return self._nearest(moment, 1)

    def latest(self, moment: datetime) -> datetime:
        """The last time that is not later than `moment`."""
        return self._nearest(moment, -1)

    def _nearest(self, moment: datetime, direction: int) -> datetime:
        today = moment.astimezone(self.zone).date()
        for offset in range(-1, _HORIZON):  # a clock change can push a time over midnight
            for at in self._on(today + timedelta(days=offset * direction))[::direction]:
                if (at > moment) == (direction > 0):
                    return at
        raise ValueError("the cron line names a date that never comes")

    def _on(self, day: date) -> list[datetime]:
        matches = day.day in self.days, day.isoweekday() % 7 in self.weekdays
        if day.month not in self.months or not (any if self.either_day else all)(matches):
            return []
        # Each time on the wall is one instant: the first of a repeated hour, and for a skipped
        # hour the instant that it would have been. APScheduler's trigger fires in both repeats.
        walls = (time(hour, minute) for hour in self.hours for minute in self.minutes)
        return sorted(datetime.combine(day, wall, self.zone).astimezone(UTC) for wall in walls)


def _values(text: str, field: str, low: int, high: int, names: tuple[str, ...]) -> frozenset[int]:
    def number(word: str) -> int:
        value = names.index(word) + low if word in names else int(word) if word.isdigit() else -1
        if not low <= value <= high:
            raise ValueError(f"the {field} cannot be `{word}`: it goes from {low} to {high}")
        return value

    values: set[int] = set()
    for item in text.split(","):
        if not (match := _ITEM.fullmatch(item)):
            raise ValueError(f"the {field} cannot be `{item:.40}`")
        start, end, step = match.groups()
        first = number(start) if start else low
        last = number(end) if end else high if step or not start else first
        if names is _WEEKDAYS and last == 0 < first:  # sat-sun
            last = 7
        if first > last:
            raise ValueError(f"the {field} range `{item}` runs backwards")
        values.update(range(first, last + 1, int(step or 1)))
    return frozenset(values)
