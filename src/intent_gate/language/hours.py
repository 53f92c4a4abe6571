"""Two times on the clock that are said as one stretch: "2-4pm", "from 9:30 to noon"."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from intent_gate.language.dates import read_time
from intent_gate.language.unclear import Unclear

_CLOCK = r"(?:\d\d?(?:[:.]\d\d)?(?: ?[ap]m)?|noon|midday|midnight)"
_HOURS = re.compile(
    rf"(?P<lead>\b(?:from|between) )?(?<![\w:./-])(?P<opens>{_CLOCK})"
    rf"(?: ?[-–] ?| (?:until|till?) |(?(lead) (?:to|and) |(?<=m) to ))(?P<closes>{_CLOCK})"
    r"(?![\w/-]|[:.]\d)",
    re.IGNORECASE,
)


class Hours(NamedTuple):
    start: int
    end: int
    """Where the words are."""
    opens: time
    closes: time

    @property
    def length(self) -> timedelta:
        opens, closes = (datetime.combine(date.min, each) for each in (self.opens, self.closes))
        return (closes - opens) % timedelta(days=1)


def find_hours(text: str, now: datetime) -> Hours | None:
    """The end must be clear by itself. A start without am or pm is the nearer one before it."""
    for found in _HOURS.finditer(text):
        if not (closes := _readings(now, found["closes"])):
            continue
        said = found["opens"]
        starts = _readings(now, said) or _readings(now, f"{said} am", f"{said} pm")
        stretches = (Hours(found.start("opens"), found.end(), each, closes[0]) for each in starts)
        hours = min(stretches, key=lambda each: each.length, default=None)
        # "20-30" is no time, though each might be an hour.
        if hours and hours.length and not found["closes"].isdigit():
            return hours
    return None


def _readings(now: datetime, *wordings: str) -> list[time]:
    found = []
    for words in wordings:
        with suppress(Unclear):
            found.append(read_time(words, now, ""))
    return found
