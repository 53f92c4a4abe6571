"""Which time of day some words name. They come with their numbers in digits: "half past 6"."""

import re
from datetime import time
from typing import NamedTuple

from intent_gate.language.unclear import Unclear

_HOUR = r"(?P<hour>\d\d?|noon|midday|midnight)"
_ENDING = r"(?: ?(?P<oclock>o'? ?clock))?(?: ?(?P<half>[ap])m| (?P<twelve>noon|midday|midnight))?"
_FORMS = [
    re.compile(rf"(?<!\S){form}{_ENDING}(?: sharp)?(?!\S)")
    for form in (
        rf"(?:a )?(?P<lead>half|quarter|\d\d?)(?: min(?:ute)?s?)?"
        rf" (?P<way>past|after|to|till?|before) {_HOUR}",
        rf"(?P<lead>half) {_HOUR}",
        r"(?P<hour>\d\d?)(?P<mark>[:.h])(?P<minute>\d\d)(?::(?P<second>\d\d))?(?: ?h(?:ou)?rs)?",
        r"(?:oh )?(?P<hour>\d\d?)(?P<minute>\d\d)(?: (?P<mark>h)(?:ou)?rs)?",
        r"(?P<hour>\d\d?)[ -](?P<minute>[1-5]\d|0\d)",
        _HOUR,
    )
]

# The hours that a word allows. Those past 24 are the small hours of the day after.
PARTS_OF_DAY = {"morning": (0, 12), "afternoon": (12, 19), "evening": (16, 24), "night": (18, 30)}
_NAMED_PARTS = {
    r"(?<!good )mornings?": (4, 12),
    r"(?<!good )afternoons?": (12, 19),
    r"(?<!good )evenings?": (17, 24),
    r"tonight|(?<!good )(?<!a )(?<!one )(?<!per )night": (18, 28),
}
_OCCASIONS = {
    r"wake|wakeup|get (me )?up|breakfast|sunrise": (4, 12),
    r"lunch(time)?|brunch": (10, 16),
    r"dinner|supper|sunset|after work": (16, 23),
    r"bedtime|to bed": (19, 26),
    r"meeting|appointment|dentist|interview|haircut": (9, 19),
}
_MISLEADS = re.compile(r"\b(move|reschedule|push|instead|not|nap|shift)\b")


class Clock(NamedTuple):
    """The readings of a time, in minutes from the start of the day. Midnight is its end."""

    readings: tuple[int, ...]
    second: int = 0

    def settle(self, part: str | None, context: str) -> int:
        """The one reading that fits the part of the day, or failing that the utterance."""
        readings = self.readings
        if part:
            readings = _within(readings, *PARTS_OF_DAY[part])
            if not readings:
                said = spoken_time(as_time(self.readings[0]))
                raise Unclear(f"{said.capitalize()} is not in the {part}. What time do you mean?")
        if len(readings) == 1:
            return readings[0]
        context = context.lower()
        for cues in () if _MISLEADS.search(context) else (_NAMED_PARTS, _OCCASIONS):
            heard = [hours for cue, hours in cues.items() if re.search(rf"\b({cue})\b", context)]
            fitting = {reading for hours in heard for reading in _within(readings, *hours)}
            if len(fitting) == 1:
                return fitting.pop()
            if heard:
                break
        one, other = (spoken_time(as_time(reading)) for reading in sorted(readings))
        raise Unclear(f"Do you mean {one} or {other}?")


def as_time(minutes: int, second: int = 0) -> time:
    return time(minutes // 60 % 24, minutes % 60, second)


def spoken_time(moment: time) -> str:
    """7 am, 6:30 pm, noon."""
    rest = f":{moment.minute:02}" if moment.minute or moment.second else ""
    rest += f":{moment.second:02}" if moment.second else ""
    if not rest and moment.hour % 12 == 0:
        return "noon" if moment.hour else "midnight"
    return f"{moment.hour % 12 or 12}{rest} {'pm' if moment.hour >= 12 else 'am'}"


def find_clocks(said: str) -> list[re.Match[str]]:
    """Each run of words that could be a time, the fullest forms first. Some are days or years."""
    starts = [word.start() for word in re.finditer(r"\S+", said)]
    return [found for form in _FORMS for start in starts if (found := form.match(said, start))]


def is_surely_time(found: re.Match[str]) -> bool:
    """False for what could as well be part of a date: "5", "2027", "3.04"."""
    after_at = found.string.endswith(("at ", "@ "), 0, found.start())
    return after_at or not re.fullmatch(r"[\d. -]+", found[0])


def read_clock(found: re.Match[str]) -> Clock:
    parts = found.groupdict()
    named = parts["twelve"] or parts["hour"]
    hour = int(parts["hour"]) if parts["hour"].isdigit() else 12
    minute, second = int(parts.get("minute") or 0), int(parts.get("second") or 0)
    lead = parts.get("lead") or "0"
    shift = {"half": 30, "quarter": 15}.get(lead) or int(lead)
    if (
        hour * 60 + minute > 24 * 60
        or max(minute, second, shift) > 59
        or (parts["half"] == "a" and hour > 12)
        or (parts["half"] == "p" and hour == 0)
        or (parts["twelve"] and hour != 12)
    ):
        raise Unclear(f"There is no such time as {found[0]}. What time do you mean?")
    if parts.get("way") in ("to", "til", "till", "before"):
        if lead.isdigit() and shift % 5 and "min" not in found[0]:  # "9 to 5"
            raise Unclear("That sounds like two times. Which one do you mean?")
        shift = -shift

    is_padded = parts["hour"][0] == "0" or found[0].startswith("oh ")
    is_24_hour = is_padded or parts.get("mark") == "h" or parts.get("second")
    if not named.isdigit():
        hours = [24 if named == "midnight" else 12]
    elif parts["half"]:
        hours = [hour % 12 + (12 if parts["half"] == "p" else 0)]
    elif hour > 12 or is_24_hour:
        hours = [hour]
    else:
        hours = [hour % 12, hour % 12 + 12]
    starts = [each * 60 + minute + shift for each in hours]
    return Clock(tuple(start + 24 * 60 if start < 0 else start for start in starts), second)


def _within(readings: tuple[int, ...], first: int, last: int) -> tuple[int, ...]:
    both_days = (reading + day for reading in readings for day in (0, 24 * 60))
    return tuple(reading for reading in both_days if first * 60 <= reading < last * 60)
