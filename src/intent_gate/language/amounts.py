"""The number that some words of an utterance give to a parameter, in that parameter's unit."""

import re
from fractions import Fraction
from itertools import pairwise

from intent_gate.language.measures import Measure, find_measures, fold
from intent_gate.language.numbers import find_ordinals
from intent_gate.language.unclear import Unclear
from intent_gate.language.units import UNITS, Named, convert, unit_of
from intent_gate.text import name_words

_REACH = 80
"""How many characters on each side of the span may bear on it."""

# What a parameter's name and description say of it.
_MONEY = re.compile(
    r"\b(amount|price|cost|money|pay\w*|fee|tip|budget|bill|fare|balance|salary|deposit|bid"
    r"|refund|donat\w+|charge|rent|hourly|cash|sum|total)\b"
)
_SHARE = re.compile(
    r"\b(fraction|(as|in) (a )?decimal|decimal(?! places?| digits?)|0 (to |and )?1)\b"
)
_PERCENT = re.compile(r"\b(percent\w*|pct|[01] (to |and )?100|brightness|volume level)\b")
_CHANGE = re.compile(
    r"\b(by|change|delta|steps?|increment|offset|extra|add\w*|more|adjust\w*|relative|extend\w*"
    r"|increase|decrease|raise|lower|reduce|snooze|how far|amount|factor|multiplier|times)\b"
)
_SETTING = re.compile(
    r"\b(level|target|temp\w*|degrees|volume|brightness|position|speed|percent\w*|new|total|size"
    r"|limit|duration)\b"
)
_ONE_END = re.compile(
    r"\b(min\w*(?<!utes)(?<!mins)|max\w*|low\w*|high\w*|upper|start\w*|end\w*|first|second|last"
    r"|least|most|earliest|latest)\b|^(from|to|[abxy])\b"
)

# What the words around a number say of it.
_MOVES = r"(up|down|raise|lower|increase|decrease|reduce|dim|brighten|boost|bump|cut|drop)"
_COMPARES = r"(less|fewer|(high|low|warm|cool|cold|hott|loud|quiet|bright|dimm|dark)er)"
_RELATIVE_BEFORE = re.compile(
    rf"\b(({_MOVES}|{_COMPARES})\b.* by|(turn|volume|it)\b.*\b(up|down)(?<!set up))"
    r"( about| around)? $"
)
_RELATIVE_AFTER = re.compile(rf" ({_COMPARES}|(times )?as (much|many|loud|bright|long|fast))\b")
_SHARE_OF = re.compile(r" (of )?(my|the|what|it|that|our)\b")
_DOTTED = re.compile(r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![.,]?\d)")
_NO_COUNT = re.compile(r"\s*(lot|few|bit|little|load|ton|bunch|while|fortune)\b")
_VAGUE = re.compile(r"\b(few|several|some|many) $")


def read_amount(
    text: str, start: int, end: int, about: str, *, whole: bool = False
) -> int | float | None:
    """The amount at `text[start:end]`, or None if no number is there.

    The span may leave out the unit, or part of the number. `about` is the parameter's name, a
    space and its description. Raises `Unclear` rather than guess, round or drop a unit.
    """
    offset = max(start - _REACH, 0)
    text, start, end = fold(text[offset : end + _REACH]), start - offset, end - offset
    wanted, topic = unit_of(about), " ".join(name_words(about))
    kinds = {unit.kind for unit in wanted.units} if wanted else set()
    is_money = "money" in kinds if wanted else bool(_MONEY.search(topic))

    measures = _run_together(find_measures(text), text, start, end, is_money)
    inside = [measure for measure in measures if measure.start < end and start < measure.end]
    if not inside:
        is_one = text[start:end].strip() in ("a", "an") and not _NO_COUNT.match(text, end)
        return 1 if is_one else None
    measure = inside[0]
    if len(inside) > 1:
        raise _either(measure, inside[1], text)
    _refuse_range(measure, measures, text, topic)
    _refuse_relative(measure, text, topic, is_money)

    # 1.200 is twelve hundred in much of Europe, and few prices have three decimals.
    dotted = _DOTTED.search(text, measure.start, measure.end)
    if dotted and is_money:
        raise Unclear(f"Do you mean {float(dotted[0]):g} or {dotted[1]}{dotted[2]}?")

    value = _in_unit(measure, text, wanted, topic)
    if value.denominator == 1:
        return int(value)
    if whole and wanted:
        name = wanted.units[0].name
        raise Unclear(f"That is not a whole number of {name}. How many {name} do you mean?")
    if whole:
        raise Unclear(f"I need a whole number, not {float(value):g}. Which do you mean?")
    return float(value)


def _run_together(
    measures: list[Measure], text: str, start: int, end: int, is_money: bool
) -> list[Measure]:
    """Join numbers that are said in a row: "twelve fifty", "one oh five", "four one two"."""
    joined: list[Measure] = []
    for second in measures:
        first = joined[-1] if joined else second
        gap = text[first.end : second.start]
        in_span = start < first.end and second.start < end
        is_spelt = text[first.start].isalpha() and text[second.start].isalpha()
        # In "two fifty dollar vouchers", the second number describes what the first counts.
        describes = second.units and re.match(r"[^s] \w", text[second.end - 1 :])
        if (
            gap not in (" ", "-", " oh ", " o ")
            or first.units
            or find_ordinals(text[first.start : first.end])
            or not (is_spelt or (in_span and is_money and gap == " "))
            or (not in_span and (describes or (second.value < 10 and "o" not in gap)))
            or (gap == "-" and second.value < 10)
            or first.value.denominator * second.value.denominator != 1
            or not 0 <= second.value < 100
            or re.match("an?(other)? ", text[second.start :])
        ):
            joined.append(second)
            continue
        places = 100 if second.value >= 10 or "o" in gap else 10
        value = first.value * places + (second.value if first.value >= 0 else -second.value)
        has_currency = bool(second.units) and second.units[0].kind == "money"
        if places == 100 and (is_money or has_currency):
            value /= 100
        elif places == 10 and is_money:
            raise _either(first, second, text)
        joined[-1] = second._replace(start=first.start, value=value)
    return joined


def _either(first: Measure, second: Measure, text: str) -> Unclear:
    one, other = (text[measure.start : measure.end][:40] for measure in (first, second))
    return Unclear(f"I heard both {one} and {other}. Which number do you mean?")


def _refuse_range(measure: Measure, measures: list[Measure], text: str, topic: str) -> None:
    index = measures.index(measure)
    near = measures[max(index - 1, 0) : index + 2]
    for first, second in pairwise(near):
        gap, before = text[first.end : second.start].strip(" ,"), text[: first.start]
        is_close = first.value < second.value <= 5 * first.value and not first.units
        if first.units and second.units and first.units[0].kind != second.units[0].kind:
            continue
        is_range = (
            gap in ("-", "–")
            or (gap == "to" and is_close and not re.search(r"\b(from|add|raise) $", before))
            or (gap == "and" and before.endswith("between "))
        )
        if gap in ("or", "or maybe") or (is_range and not _ONE_END.search(topic)):
            raise _either(first, second, text)


def _refuse_relative(measure: Measure, text: str, topic: str, is_money: bool) -> None:
    before, said = text[: measure.start], text[measure.start : measure.end]
    after = text[measure.end :]
    if _VAGUE.search(before) and said[0].isalpha():
        raise Unclear("That is not an exact number. How many do you mean?")
    is_share = measure.units == UNITS["percent"] or (0 < measure.value < 1 and said[0].isalpha())
    takes_share = _SHARE.search(topic) or _PERCENT.search(topic)
    if is_money and is_share and not takes_share and (_SHARE_OF.match(after) or not measure.units):
        raise Unclear("That is a share of something else. How much is it?")
    multiplies = said in ("double", "triple") and (is_money or _SHARE_OF.match(after))
    # "Two more" is a count like any other, but no setting.
    adds = re.search(r"\b(another|more|extra)\b", " ".join([*before.split()[-1:], said, after[:6]]))
    is_relative = (
        _RELATIVE_BEFORE.search(before)
        or _RELATIVE_AFTER.match(after)
        or (adds and _SETTING.search(topic))
    )
    scales = multiplies or (is_relative and said == "twice") or re.match(" (times )?as m", after)
    if scales and re.search(r"\b(factor|multiplier|times|scale)\b", topic):
        return
    if scales or (is_relative and not _CHANGE.search(topic)):
        raise Unclear("That is a change, and I need the new value. What should it be?")


def _in_unit(measure: Measure, text: str, wanted: Named | None, topic: str) -> Fraction:
    value, units = measure.value, measure.units
    if units == UNITS["percent"] and _SHARE.search(topic):
        return value / 100
    if not units and text.endswith("k", 0, measure.end):  # a 5k run, or 310 K
        if wanted.units[0].name.startswith(("kilo", "kelvin")) if wanted else "temp" in topic:
            return value / 1000
        if wanted and wanted.units[0].kind == "temperature":
            value, units = value / 1000, UNITS["kelvin"]
    if not units:
        is_part = re.search(r"half|quarter|third|\d/\d", text[measure.start : measure.end])
        takes_percent = _PERCENT.search(topic) and not _SHARE.search(topic)
        return value * 100 if is_part and value < 1 and takes_percent else value
    if wanted is None:
        if money := [unit for unit in units if unit.kind == "money"]:
            return value * money[0].size
        if topic.split()[:1] == ["age"] and units[0].kind == "time" and units != UNITS["years"]:
            raise Unclear("I need the age in years. How many years is that?")
        if measure.parts > 1:
            raise Unclear("I heard two units. What is that as one number?")
        return value

    converted = convert(value, units, wanted.units)
    if converted is not None and measure.per and wanted.per:
        period = convert(Fraction(1), measure.per, wanted.per)
        converted = converted / period if period else None
    # What has no end as a decimal would have to be rounded.
    if converted is None or (converted != value and 10**30 % converted.denominator):
        name = wanted.units[0].name
        raise Unclear(f"I can't convert that exactly to {name}. What is it in {name}?")
    return converted
