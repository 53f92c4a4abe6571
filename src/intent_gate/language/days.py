"""Which day some words name. They come with their numbers in digits: "the 3rd of march"."""

import re
from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta

from intent_gate.language.numbers import ordinal
from intent_gate.language.unclear import Unclear

# The `calendar` module's names follow the process's locale.
MONTHS = ["January", "February", "March", "April", "May", "June", "July", "August", "September"]
MONTHS += ["October", "November", "December"]
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]

_MONTHS = {form: n for n, name in enumerate(MONTHS, 1) for form in (name.lower(), name[:3].lower())}
_MONTHS["sept"] = 9
_WEEKDAYS = {form.lower(): n for n, name in enumerate(WEEKDAYS) for form in (name, name[:3])}
_WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
_NEAR = {"today": 0, "now": 0, "right now": 0, "this": 0, "tomorrow": 1, "tmrw": 1, "yesterday": -1}
_NEAR |= {"day after tomorrow": 2, "day before yesterday": -2}
_SHIFTS = {"this": 0, "next": 1, "last": -1}
_HOLIDAYS = {
    r"(christmas|xmas) eve": "24 december",
    r"(christmas|xmas)( day)?": "25 december",
    r"boxing day": "26 december",
    r"new year'?s eve": "31 december",
    r"new year'?s( day)?": "1 january",
    r"valentine'?s( day)?": "14 february",
    r"halloween": "31 october",
}

_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SHIFT = "(?P<shift>this|next|last)"
_YEAR = rf"(?: (?P<year>\d{{4}}|(?:19|20) \d\d)| {_SHIFT} year)?"
_WHICH = "(?:(?P<which>this coming|this past|this|next|coming|last) )?"
_WHOLE_MONTH = rf"(?:{_MONTH}(?: (?P<year>\d{{4}}))?|(?:{_SHIFT} )?month)"


def read_day(said: str, today: date, *, past: bool = False) -> date | None:
    """None if the words are not understood. With `past`, "Monday" is the last one."""
    said = " ".join(word for word in said.split() if word not in ("the", "of", "on"))
    for holiday, day in _HOLIDAYS.items():
        said = re.sub(rf"\b{holiday}\b", day, said)
    if said in _NEAR:
        return today + timedelta(_NEAR[said])
    if found := _match(said, _WHICH + _WEEKDAY, f"{_WEEKDAY} (?P<which>next|last)"):
        return _weekday(_WEEKDAYS[found["weekday"]], found.get("which"), today, past)
    if found := _match(said, f"{_WEEKDAY} {_SHIFT} week", f"{_SHIFT} week {_WEEKDAY}"):
        days = _WEEKDAYS[found["weekday"]] - today.weekday()
        return today + timedelta(days, weeks=_SHIFTS[found["shift"]])
    if found := _match(said, f"{_WEEKDAY} (?:after next|week)"):
        return _weekday(_WEEKDAYS[found["weekday"]], "next", today, past) + timedelta(7)
    if found := _match(said, f"(?P<nth>1st|2nd|3rd|4th|last) {_WEEKDAY} (?:in )?{_WHOLE_MONTH}"):
        first = _first_of_month(found, today, past)
        start = 1 + (_WEEKDAYS[found["weekday"]] - first.weekday()) % 7
        such = range(start, monthrange(first.year, first.month)[1] + 1, 7)
        return first.replace(day=such[-1 if found["nth"] == "last" else int(said[0]) - 1])
    if found := _match(
        said,
        rf"{_WHICH}{_WEEKDAY} (?P<rest>.+)",
        rf"(?P<rest>.+) {_WEEKDAY}",
        r"(?P<near>today|tomorrow) (?P<rest>.+)",
    ):
        return _named_twice(found, today, past)
    if _match(said, rf"(?:{_SHIFT} )?(?:week|weekend|month|year)", rf"{_WHICH}{_MONTH}{_YEAR}"):
        raise Unclear("That is more than one day. Which day do you mean?")
    return _calendar_day(said, today, past)


def add_months(day: date, months: int) -> date:
    year, month = _month_after(day, months)
    return _first_real([(year, month, day.day)])


def _match(said: str, *patterns: str) -> dict[str, str] | None:
    for pattern in patterns:
        if found := re.fullmatch(pattern, said):
            return {"": said} | {key: value for key, value in found.groupdict().items() if value}
    return None


def _weekday(weekday: int, which: str | None, today: date, past: bool) -> date:
    if which in ("last", "this past") or (past and which is None):
        return today - timedelta((today.weekday() - weekday) % 7 or 7)
    return today + timedelta((weekday - today.weekday()) % 7 or (0 if which == "this" else 7))


def _named_twice(found: dict[str, str], today: date, past: bool) -> date | None:
    """As in "Sunday the 16th". The two must agree."""
    rest, past = found["rest"], past or found.get("which") == "last"
    if rest in _WEEKDAYS and "near" not in found:
        return None
    if (day := read_day(rest, today, past=past)) is None:
        return None
    if "near" in found:
        agrees = day == today + timedelta(_NEAR[found["near"]])
    else:
        agrees = day.weekday() == _WEEKDAYS[found["weekday"]]
    if not agrees:
        named = f"{day.day} {MONTHS[day.month - 1]} is a {WEEKDAYS[day.weekday()]}"
        raise Unclear(f"{named}. Which day do you mean?")
    return day


def _calendar_day(said: str, today: date, past: bool) -> date | None:
    if found := _match(said, r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"):
        return _resolve(found, today, past)
    if found := _match(said, r"(?P<a>\d\d?)[-/.](?P<b>\d\d?)(?:[-/.](?P<year>\d{4}|\d\d))?"):
        low, high = sorted((int(found["a"]), int(found["b"])))
        if 0 < low < high <= 12:
            one, other = int(found["a"]), int(found["b"])
            raise Unclear(f"Do you mean {one} {MONTHS[other - 1]} or {other} {MONTHS[one - 1]}?")
        return _resolve({**found, "month": str(low), "day": str(high)}, today, past)
    if found := _match(said, f"(?:end|last day) {_WHOLE_MONTH}"):
        first = _first_of_month(found, today, past)
        return first.replace(day=monthrange(first.year, first.month)[1])
    if found := _match(said, f"(?:start|beginning|1st day) {_WHOLE_MONTH}"):
        return _first_of_month(found, today, past)
    if found := _match(said, f"{_DAY} {_SHIFT} month", f"{_SHIFT} month {_DAY}"):
        return _first_real([(*_month_after(today, _SHIFTS[found["shift"]]), int(found["day"]))])
    found = _match(
        said.replace("-", " "),
        f"{_WHICH}{_DAY} ?{_MONTH}{_YEAR}",
        f"{_WHICH}{_MONTH} ?{_DAY}{_YEAR}",
        r"(?P<day>\d\d?)(?:st|nd|rd|th)",
    )
    return _resolve(found, today, past or found.get("which") == "last") if found else None


def _first_of_month(found: dict[str, str], today: date, past: bool) -> date:
    if "month" in found:
        return _resolve({**found, "day": "1"}, today.replace(day=1), past)
    return date(*_month_after(today, _SHIFTS[found.get("shift", "this")]), 1)


def _resolve(found: dict[str, str], today: date, past: bool) -> date:
    """What was left unsaid is filled so as to give the nearest such day, today included."""
    day, step = int(found["day"]), -1 if past else 1
    if "month" not in found:
        options = [(*_month_after(today, step * n), day) for n in range(3)]
    else:
        month = _MONTHS.get(found["month"]) or int(found["month"])
        if not 1 <= month <= 12:
            raise Unclear(f"There is no month {month}. Which day do you mean?")
        if digits := found.get("year", "").replace(" ", ""):
            year = int(digits)
            if len(digits) == 2:  # up to twenty years ahead, or else in the past
                year = today.year + 20 - (today.year + 20 - year) % 100
            return _first_real([(year, month, day)])
        if "shift" in found:
            return _first_real([(today.year + _SHIFTS[found["shift"]], month, day)])
        options = [(today.year + step * n, month, day) for n in range(2)]
    now = (today.year, today.month, today.day)
    options = [option for option in options if (option <= now if past else option >= now)]
    return _first_real(options if "month" not in found else options[:1])


def _first_real(options: Iterable[tuple[int, int, int]]) -> date:
    for year, month, day in options:
        if not 1 <= year <= 9999:
            raise Unclear(f"There is no year {year}. Which day do you mean?")
        if 1 <= day <= monthrange(year, month)[1]:
            return date(year, month, day)
    name = f"February {year}" if (month, day) == (2, 29) else MONTHS[month - 1]
    lacks = f"{name} has no" if 1 <= day <= 31 else "No month has a"
    raise Unclear(f"{lacks} {ordinal(day)}. Which day do you mean?")


def _month_after(day: date, months: int) -> tuple[int, int]:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return year, month + 1
