"""Whether a value was said."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from intent_gate.language.numbers import find_numbers
from intent_gate.text import words

_PADDED = re.compile(r"0[0-9]+")


class Wording:
    """A text without its case, its punctuation or its way of writing numbers."""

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
            if start in self._boundaries and start + len(wanted) in self._boundaries:
                return True
            start = self._letters.find(wanted, start + 1)
        return False

    @cached_property
    def _boundaries(self) -> frozenset[int]:
        return frozenset(accumulate(map(len, self._tokens), initial=0))

    def _tokenize(self) -> Iterator[str]:
        position = 0
        for start, end, value in self._numbers:
            yield from words(self._text[position:start])
            written = self._text[start:end]
            yield written if _PADDED.fullmatch(written) else str(abs(value))  # "007" is not 7
            position = end
        yield from words(self._text[position:])
