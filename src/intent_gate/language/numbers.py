"""Numbers in English text, written in digits or spelt out."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple


class NumberSpan(NamedTuple):
    """A number, and where it is. The span takes in a minus, a currency sign and a `k`."""

    start: int
    end: int
    value: int | float


_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_SMALL |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_DIGITS = {word: str(value) for value, word in enumerate(_UNITS.split())} | {"oh": "0"}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SUFFIXES = {"k": 10**3, "m": 10**6, "bn": 10**9}
_FIRST_WORDS = {*_SMALL, *_SCALES, "a", "half", "point", "minus", "negative"}
_HALF = Decimal("0.5")
_LONGEST = 24
"""A longer run of digits is an identifier, and Decimal would round it."""

_TOKEN = re.compile(
    r"""
    (?P<minus>(?<![\w)-])[-−])? (?P<currency>[$€£¥])?
    (?P<digits>(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,7}(?![0-9]) | [0-9]+ | (?<![\w.])(?=\.[0-9]))
               (?:\.[0-9]+)*)
    (?P<suffix>(?:k|(?(currency)(?:m|bn)|(?!)))\b)?  # without a currency, 5m is metres or minutes
    | [^\W\d_][^\W_]*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth"}
_IRREGULAR |= {"eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
_ORDINALS = {
    _IRREGULAR.get(word, re.sub("y$", "ie", word) + "th"): value for word, value in _SMALL.items()
}
_ORDINAL = re.compile(
    rf"\b(?:({_TENS.replace(' ', '|')})[ -])?({'|'.join(_ORDINALS)})\b", re.IGNORECASE | re.ASCII
)
_GAP = re.compile(r"\s+|-")

_Read = tuple[Decimal, int]
"""A value, and the index of the word after it."""


def find_numbers(text: str) -> list[NumberSpan]:
    """Each number in a text, in order: "1,250.50", "$40", "2.5k", "minus two hundred and five".

    Words that do not add up to one number stay apart, so "seven thirty" is 7 and 30.
    """
    spans: list[NumberSpan] = []
    phrase: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        if phrase and not _GAP.fullmatch(text, phrase[-1].end(), token.start()):
            spans += _in_phrase(phrase)
            phrase = []
        if phrase or token["digits"] or token[0].lower() in _FIRST_WORDS:
            phrase.append(token)
    return spans + _in_phrase(phrase)


def find_ordinals(text: str) -> list[NumberSpan]:
    """Each spelt ordinal below a hundred: "third", "twenty-first"."""
    return [
        NumberSpan(*m.span(), _SMALL[(m[1] or "zero").lower()] + _ORDINALS[m[2].lower()])
        for m in _ORDINAL.finditer(text)
    ]


def ordinal(number: int) -> str:
    """1st, 2nd, 11th."""
    suffixes = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{suffixes.get(number % 10, 'th')}"


def _in_phrase(tokens: Sequence[re.Match[str]]) -> list[NumberSpan]:
    words = [token[0].lower() for token in tokens] + [""] * 4  # room to look ahead
    spans: list[NumberSpan] = []
    index, last_end = 0, -1
    while index < len(tokens):
        # Straight after a number, "minus" subtracts.
        negative = words[index] in ("minus", "negative") and index != last_end
        first = index + negative
        if first < len(tokens) and tokens[first]["digits"]:
            read = _written(tokens[first], words, first)
        else:
            read = _spelt(words, first)
        if read is None:
            index += 1
            continue
        value, last_end = -read[0] if negative else read[0], read[1]
        number = int(value) if value == int(value) else float(value)
        spans.append(NumberSpan(tokens[index].start(), tokens[last_end - 1].end(), number))
        index = last_end
    return spans


def _written(token: re.Match[str], words: Sequence[str], index: int) -> _Read | None:
    digits = token["digits"].replace(",", "")
    if digits.count(".") > 1 or len(digits) > _LONGEST:
        return None
    value = Decimal(digits) * _SUFFIXES.get((token["suffix"] or "").casefold(), 1)
    value, index = _scaled(*_fraction(value, words, index + 1), words)
    return -value if token["minus"] else value, index


def _spelt(words: Sequence[str], index: int) -> _Read | None:
    if words[index] == "half":
        scale = _SCALES.get(words[index + 2]) if words[index + 1] == "a" else None
        return (_HALF * scale, index + 3) if scale else (_HALF, index + 1)
    if words[index] == "point":
        return None if words[index + 1] not in _DIGITS else _fraction(Decimal(0), words, index)
    if words[index] == "a" and words[index + 1] in _SCALES:
        group: _Read | None = _hundreds(1, words, index + 1)
    elif words[index] in _SCALES:
        group = _hundreds(1, words, index)
    else:
        group = _group(words, index)
    total, ceiling = Decimal(0), 10**12
    while group is not None:
        value, after = group
        scale = _SCALES.get(words[after], 1)
        if value * scale >= ceiling:  # "two thousand three thousand" is two numbers
            break
        total, index = total + value * scale, after + (scale > 1)
        if scale < 1000:
            break
        ceiling, group = scale, _group(words, index + (words[index] == "and"))
    if ceiling == 10**12 and group is None:
        return None
    with_fraction, after = _fraction(total, words, index)
    if after > index and ceiling < 10**12 and words[index - 1] in _SCALES:
        return total + (with_fraction - total) * ceiling, after  # "a million and a half"
    return _scaled(with_fraction, after, words) if after > index else (total, index)


def _group(words: Sequence[str], index: int) -> _Read | None:
    """What may stand before "thousand"."""
    small = _below_hundred(words, index)
    return small and _hundreds(small[0], words, small[1])


def _hundreds(count: int, words: Sequence[str], index: int) -> _Read:
    if words[index] != "hundred":
        return Decimal(count), index
    rest = _below_hundred(words, index + 1 + (words[index + 1] == "and"))
    if rest is None or words[rest[1]] == "hundred":
        return Decimal(100 * count), index + 1
    return Decimal(100 * count + rest[0]), rest[1]


def _below_hundred(words: Sequence[str], index: int) -> tuple[int, int] | None:
    if (value := _SMALL.get(words[index])) is None:
        return None
    if value >= 20 and 0 < (unit := _SMALL.get(words[index + 1], 0)) < 10:
        return value + unit, index + 2
    return value, index + 1


def _fraction(value: Decimal, words: Sequence[str], index: int) -> _Read:
    if tuple(words[index : index + 3]) == ("and", "a", "half"):
        return value + _HALF, index + 3
    if words[index] != "point":
        return value, index
    end = index + 1
    while words[end] in _DIGITS:
        end += 1
    if decimals := "".join(_DIGITS[word] for word in words[index + 1 : end]):
        return value + Decimal(f"0.{decimals}"), end
    if pair := _below_hundred(words, end):  # "nine point ninety nine"
        return value + Decimal(pair[0]) / 100, pair[1]
    return value, index


def _scaled(value: Decimal, index: int, words: Sequence[str]) -> _Read:
    last = 1
    while (scale := _SCALES.get(words[index], 0)) > last:
        value, index, last = value * scale, index + 1, scale
    return value, index
