"""The places where a value may begin and end within an utterance."""

import re
from dataclasses import dataclass
from itertools import pairwise

_OPENING = "'‘¿¡"
_CLOSING = "'’.,!?;:…"
# Unlike an apostrophe, these are never part of a word, so they divide like a space.
_QUOTES = '"“”«»'
# Scripts that are written without spaces can be cut after any character.
_UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uff1f"
_CHUNK = re.compile(rf"[{_UNSPACED}]|[^\s{_QUOTES}{_UNSPACED}]+")


@dataclass(frozen=True, slots=True)
class Token:
    word: str
    """In lower case."""
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Words without the punctuation around them. A path, an address or `5:30pm` stays whole."""
    tokens = []
    for chunk in _CHUNK.finditer(text):
        start = chunk.end() - len(chunk[0].lstrip(_OPENING))
        end = chunk.start() + len(chunk[0].rstrip(_CLOSING))
        cuts = [start, end]
        if end - start > 2 and text[end - 2 : end].lower() in ("'s", "’s"):
            cuts.insert(1, end - 2)
        for left, right in pairwise(cuts):
            if left < right:
                tokens.append(Token(text[left:right].lower().replace("’", "'"), left, right))
    return tokens


def locate(value: str, tokens: list[Token]) -> tuple[int, int] | None:
    """The first and last token of a value that is quoted from the utterance."""
    wanted = [token.word for token in tokenize(value)]
    said = [token.word for token in tokens]
    for first in range(len(said) - len(wanted) + 1) if wanted else ():
        if said[first : first + len(wanted)] == wanted:
            return first, first + len(wanted) - 1
    return None
