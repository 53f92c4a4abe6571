"""Whether a value was said."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from intent_gate.language.numbers import find_numbers
from intent_gate.text import words

_PADDED = re.compile(r"0[0-9]+")
_SYMBOLIC = re.compile(r"[@/\\~*|<>`]|&&|\$[({]|^-+[^\W\d]|^\.+[^\W\d]|\w\.\w|[^\W\d][+#]")
"""Marks an address, a path, a flag or the like, which other punctuation would make another."""
_PROSE = re.compile(r"(?:\w\.)+[^\W\d]|[^\w,]*[\d,]+\.\d\w*\W*")
"""An abbreviation or a decimal number, whose points are only a way of writing."""


class Wording:
    """A text without its case, its way of writing numbers or the punctuation of its prose."""

    def __init__(self, text: str) -> None:
        self._text = unicodedata.normalize("NFKC", text)
        self._numbers = find_numbers(self._text)
        self._tokens = list(self._tokenize())
        # Run together, so that "wi-fi" is "wifi" and "7 am" is "7am".
        self._letters = "".join(self._tokens)

    def has_number(self, number: float) -> bool:
        return any(span.value == number for span in self._numbers)

    def has(self, other: "Wording") -> bool:
        """Whether the other text occurs in this one, as whole words in the same order."""
        if not (wanted := other._letters):  # such as "/" or an emoji
            return other._text.strip() in self._text.split()
        start = self._letters.find(wanted)
        while start >= 0:
            if self._breaks_like(other, start):
                return all(map(self._spells, other._symbolic()))
            start = self._letters.find(wanted, start + 1)
        return False

    def _breaks_like(self, other: "Wording", start: int) -> bool:
        """Words may be joined or split, but not both: "12 345" is not "123 45"."""
        end = start + len(other._letters)
        if start not in self._boundaries or end not in self._boundaries:
            return False
        own = {at - start for at in self._boundaries if start <= at <= end}
        return own <= other._boundaries or own >= other._boundaries

    def _symbolic(self) -> Iterator[str]:
        for chunk in self._text.casefold().split():
            bare = chunk.lstrip("\"'“‘([").rstrip("\"'”’)],;:!?")
            bare = re.sub(r"(?<=\w)\.+$", "", bare)
            if _SYMBOLIC.search(bare) and not _PROSE.fullmatch(bare):
                yield bare

    def _spells(self, symbolic: str) -> bool:
        """Whether it stands here as it is, and is not a piece of a longer address or path."""
        longer = r"[.@/+-]" if "/" in symbolic else r"[.@+-]"
        whole = rf"(?<![\w~+-])(?<![\w.]\.){re.escape(symbolic)}(?![\w+#]|{longer}\w)"
        return re.search(whole, self._text.casefold()) is not None

    @cached_property
    def _boundaries(self) -> frozenset[int]:
        return frozenset(accumulate(map(len, self._tokens), initial=0))

    def _tokenize(self) -> Iterator[str]:
        position = 0
        for start, end, value in self._numbers:
            yield from words(self._text[position:start])
            written = self._text[start:end]
            yield written if _PADDED.fullmatch(written) else str(value)  # "007" is not 7
            position = end
        yield from words(self._text[position:])
