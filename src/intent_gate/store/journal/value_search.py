"""Finding a value in text that may spell it another way.

Both sides are cut down to their letters and digits, with escapes decoded, so `José 4111-22` is
found in `jos\\u00e9 411122` and in JSON that was escaped twice.
"""

import html
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

_PIECE = re.compile(
    r"\\++(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\++u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|[ux](?P<code>(?<=u)[0-9a-fA-F]{4}|(?<=x)[0-9a-fA-F]{2})|[nrtbf])?"
    r"|(?P<entity>&#?\w{1,8};)|[^\W_]"
)
_MIN_SUBSTRING = 4
"""A value with fewer letters than this counts only as a whole word."""

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Needle:
    letters: str
    spellings: frozenset[str]
    """Exact forms, which take in punctuation at the value's ends. That may be secret too."""

    @classmethod
    def of(cls, value: str) -> Self:
        escaped = (json.dumps(value, ensure_ascii=choice)[1:-1] for choice in (True, False))
        return cls(Haystack(value).letters, frozenset({value, *escaped}))


class Haystack:
    def __init__(self, text: str) -> None:
        self._text = text
        letters: list[str] = []
        self._spans: list[Span] = []
        for piece in _PIECE.finditer(text):
            for letter in unicodedata.normalize("NFKD", _decoded(piece)).casefold():
                if letter.isalnum():
                    letters.append(letter)
                    self._spans.append(piece.span())
        self.letters = "".join(letters)

    def find(self, needle: Needle, *, whole_word: bool = False) -> list[Span]:
        letters = needle.letters
        whole_word = whole_word or (len(letters) < _MIN_SUBSTRING and letters.isascii())
        found = [
            (self._spans[start][0], self._spans[end - 1][1])
            for start, end in _occurrences(letters, self.letters)
            if not whole_word or (self._is_edge(start) and self._is_edge(end))
        ]
        if not whole_word or not any(spelling.isalnum() for spelling in needle.spellings):
            for spelling in needle.spellings:
                found += _occurrences(spelling, self._text)
        return found

    def cover(self, spans: Iterable[Span], marker: str) -> str:
        """The text with one marker for each run of overlapping spans."""
        pieces: list[str] = []
        position = 0
        for start, end in sorted(spans):
            if start > position or not pieces:
                pieces += self._text[position:start], marker
            position = max(position, end)
        return "".join(pieces) + self._text[position:]

    def _is_edge(self, index: int) -> bool:
        if index in (0, len(self.letters)):
            return True
        before, after = self.letters[index - 1], self.letters[index]
        apart = self._spans[index - 1][1] < self._spans[index][0]
        return apart or before.isdigit() != after.isdigit() or before.isascii() != after.isascii()


def unescaped(text: str) -> str:
    return _PIECE.sub(lambda piece: _decoded(piece) or " ", text)


def _occurrences(needle: str, text: str) -> Iterator[Span]:
    start = text.find(needle) if needle else -1
    while start >= 0:
        yield start, start + len(needle)
        start = text.find(needle, start + len(needle))


def _decoded(piece: re.Match[str]) -> str:
    if piece["high"]:
        return bytes.fromhex(piece["high"] + piece["low"]).decode("utf-16-be")
    if piece["code"]:
        return chr(int(piece["code"], 16))
    if piece["entity"]:
        return html.unescape(piece[0])
    return "" if piece[0][0] == "\\" else piece[0]
