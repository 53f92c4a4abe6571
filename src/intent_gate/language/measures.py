"""Quantities with their units: "three quarters of an hour", "12,50 €", "five foot ten"."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from intent_gate.language.numbers import find_numbers, find_ordinals
from intent_gate.language.units import UNITS, Units, convert, unit_at


class Measure(NamedTuple):
    start: int
    end: int
    value: Fraction
    units: Units = ()
    per: Units = ()
    parts: int = 1
    """Two in "an hour and ten minutes", whose value is in hours."""


_WORDS = {"once": 1, "single": 1, "twice": 2, "double": 2, "both": 2, "couple": 2, "pair": 2}
_WORDS |= {"thrice": 3, "triple": 3}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "grand": 10**3, "k": 10**3}
_SCALES |= {"million": 10**6, "billion": 10**9, "trillion": 10**12, "lakh": 10**5}
_SMALLER = {"hours": "min", "minutes": "sec", "feet": "inch", "metres": "cm", "stones": "lb"}

_FORMS = re.compile(
    rf"""
    (?<![\w.,/])(?P<minus>(?<![)-])[-−]|minus\ |negative\ )?[$€£]?(?:
        (?P<plain>\d{{1,9}}(?:\.\d{{1,20}})?(?:e|\ ?[x×*]\ ?10\^)[-+]?\d\d?
                | \d\d?(?:,\d\d){{1,5}},\d{{3}}(?:\.\d\d?)?)
      | (?:(?P<whole>\d{{1,9}})\ )?(?!\d{{2,3}}/[4-9]\d\b)(?P<ratio>\d{{1,9}}/[1-9]\d{{0,8}})
      | (?P<before>\d{{1,9}})?\ ?(?P<glyph>[¼-¾⅐-⅞])
      | (?P<european>[1-9]\d{{0,2}}(?:(?:[ '’]\d{{3}}){{1,5}}(?:[.,]\d\d?)?
                                   | (?:\.\d{{3}}){{1,5}},\d\d? | (?:\.\d{{3}}){{2,5}})
                   | \d{{1,9}},\d\d?(?![)\]]) | 0,\d{{3,9}})
    )(?![\d/]|[.,]\d)
    | (?<=\d[hm])(?P<joined>\d\d?)(?!\d)
    | \b(?:(?P<count>{"|".join(_COUNTS)})[ -]|(?=half|quarter))
        (?P<part>{"|".join(_PARTS)})s?\b(?:\ of\b(?=\ an?\b))?(?:\ an?\b)?
    | \b(?:a\ )?(?P<word>{"|".join(_WORDS)})\b(?:\ of\b)?
    """,
    re.VERBOSE,
)
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})\b(?!=)")
_CURRENCY = re.compile(r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|cad|aud|chf|jpy|inr)) ?$")
_FILLER = re.compile(r" (?:more|extra|whole|full)\b|")


def fold(text: str) -> str:
    """Lower case and plain spaces, with every character where it was."""
    return "".join(" " if c.isspace() else c.lower()[0] for c in text)


def find_measures(text: str) -> list[Measure]:
    """Each quantity of a folded text, in order, with the unit that is said beside it."""
    measures: list[Measure] = []
    for number in _numbers(text):
        if measures and number.start < measures[-1].end:
            continue
        measure = _with_unit(number, text)
        if measures and (joined := _join(measures[-1], measure, text)):
            measures[-1] = joined
        else:
            measures.append(measure)
    return measures


def changes_unit(before: str, after: str) -> bool:
    """Whether two texts both give units, and none of the one converts to one of the other."""
    old, new = (
        {u.base for m in find_measures(fold(text)) for u in m.units} for text in (before, after)
    )
    return bool(old and new and old.isdisjoint(new))


def _numbers(text: str) -> list[Measure]:
    """Each way of writing a number takes its words away from the ways after it."""
    found: list[Measure] = []
    rest = text
    for find in (_forms, _ordinals, _cardinals, _articles):
        for number in list(find(rest)):
            found.append(number)
            rest = rest[: number.start] + "#" * (number.end - number.start) + rest[number.end :]
    return sorted(found)


def _forms(text: str) -> Iterator[Measure]:
    for form in _FORMS.finditer(text):
        ahead = text[max(form.start() - 40, 0) : form.start()]
        follows_number = any(ahead[n.end :] == " and " for n in find_numbers(ahead))
        if form["part"] == "half" and form["count"] == "a" and follows_number:
            continue  # `find_numbers` knows "two and a half thousand" from "a million and a half"
        value = _value(form)
        yield Measure(*form.span(), -value if form["minus"] else value)


def _value(form: re.Match[str]) -> Fraction:
    if digits := form["plain"] or form["joined"]:
        return Fraction(re.sub(r" ?[x×*] ?10\^", "e", digits).replace(",", ""))
    if form["ratio"]:
        return int(form["whole"] or 0) + Fraction(form["ratio"])
    if form["glyph"]:
        part = Fraction(unicodedata.numeric(form["glyph"])).limit_denominator(10)
        return int(form["before"] or 0) + part
    if form["european"]:
        return Fraction(re.sub(r"[ '’]|\.(?=\d{3})", "", form["european"]).replace(",", "."))
    if form["part"]:
        return Fraction(_COUNTS[form["count"] or "a"], _PARTS[form["part"]])
    return Fraction(_WORDS[form["word"]])


def _ordinals(text: str) -> Iterator[Measure]:
    for start, end, value in find_ordinals(text):
        # "A thirty second timer" and "one second" tell a time.
        is_time = text.endswith("second", 0, end) and (
            (value > 2 and not text.endswith("the ", 0, start))
            or re.search(r"(\b(a|one|per|five|ten|\w+teen)|[\d#])[ -]$", text[:start])
        )
        if not is_time:
            yield Measure(start, end, Fraction(value))


def _cardinals(text: str) -> Iterator[Measure]:
    for start, end, value in find_numbers(text):
        yield Measure(start, end, Fraction(str(value)))


def _articles(text: str) -> Iterator[Measure]:
    for article in re.finditer(r"\b(?:an?|another)(?= )", text):
        if unit_at(text, article.end()) or _SCALE.match(text, article.end()):
            yield Measure(*article.span(), Fraction(1))


def _with_unit(number: Measure, text: str) -> Measure:
    start, end, value = number[:3]
    if scale := _SCALE.match(text, end):
        end, value = scale.end(), value * _SCALES[scale[1]]
    sign = re.search("[$€£¥]", text[start:end]) or _CURRENCY.search(text, max(start - 4, 0), start)
    units = UNITS[sign[0].strip()] if sign else ()
    filler = _FILLER.match(text, end)
    named = unit_at(text, filler.end() if filler else end)
    if named and (both := tuple(unit for unit in named.units if unit in units or not units)):
        return Measure(start, named.end, value, both, named.per)
    return Measure(start, end, value, units)


def _join(first: Measure, second: Measure, text: str) -> Measure | None:
    """One measure of two, if the second is the small change of the first."""
    gap = text[first.end : second.start]
    is_fraction = 0 < second.value < 1
    if gap == " and " and is_fraction and not first.units and first.value.denominator == 1:
        return second._replace(start=first.start, value=first.value + _sign(first) * second.value)
    if not first.units or first.per or gap not in ("", " ", " and ", ", ", ", and "):
        return None
    if second.units:
        pairs = [(a, b) for a in first.units for b in second.units if a.base == b.base]
        pairs = [(a, b) for a, b in pairs if a.size > b.size and a.kind != "temperature"]
        units = tuple(dict.fromkeys(a for a, _ in pairs))
        rest = convert(second.value, (pairs[0][1],), units) if pairs else None
    elif gap == " and ":
        units, rest = first.units, second.value if is_fraction else None
    else:
        units, rest = _unnamed_rest(first, second, text) if gap in ("", " ") else ((), None)
    if rest is None or not 0 <= rest < 1:
        return None
    parts = first.parts + (gap != " and " or bool(second.units))
    return Measure(first.start, second.end, first.value + _sign(first) * rest, units, (), parts)


def _unnamed_rest(first: Measure, second: Measure, text: str) -> tuple[Units, Fraction | None]:
    """The 50 of "twelve dollars fifty", but not of "twelve dollars 50 times"."""
    if re.match(r" (?!as\b|is\b|this\b)\w+s\b|[:/]|\w", text[second.end :]):
        return (), None
    if money := tuple(unit for unit in first.units if unit.kind == "money" and unit.size == 1):
        return money, second.value / 100 if second.value >= 10 else None
    smaller = _SMALLER.get(first.units[0].name)
    return first.units, convert(second.value, UNITS[smaller], first.units) if smaller else None


def _sign(measure: Measure) -> int:
    return -1 if measure.value < 0 else 1
