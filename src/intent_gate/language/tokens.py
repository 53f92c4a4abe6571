"""The words of an utterance, with the places where a value may begin and end."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

Span = tuple[int, int]
"""The first token and the last."""

QUOTED = re.compile(r'"[^"]+"|“[^”]+”|(?<!\w)[\'‘].+?[\'’](?!\w)')

_OPENING = "'‘¿¡"
_CLOSING = "'’.,!?;:…"
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
# Unlike an apostrophe, these are never part of a word, so they divide like a space.
_DIVIDERS = '"“”«»—'
# Scripts that are written without spaces can be cut after any character.
_UNSPACED = "\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uff00-\uff1f"
_CHUNK = re.compile(
    rf"[{_UNSPACED}]|(?:(?![,;][^\W\d]|\.\.\.)[^\s{_DIVIDERS}{_UNSPACED}])+", re.IGNORECASE
)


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
        start, end = _trim(text, *chunk.span())
        cuts = [start, end]
        if end - start > 2 and text[end - 2 : end].lower() in ("'s", "’s"):
            cuts.insert(1, end - 2)
        for left, right in pairwise(cuts):
            if left < right:
                tokens.append(Token(text[left:right].lower().replace("’", "'"), left, right))
    return tokens


def _trim(text: str, start: int, end: int) -> Span:
    """Brackets go too, unless they pair up inside the word, as in `f(x)`."""
    if text[max(start - 1, 0) : start + 2] == "...":
        start += 2
    while start < end:
        first, last, word = text[start], text[end - 1], text[start:end]
        if last in _CLOSING:
            end -= 1
        elif first in _OPENING or (first in _BRACKETS and _BRACKETS[first] not in word[:-1]):
            start += 1
        elif any(last == b and word.count(b) > word.count(a) for a, b in _BRACKETS.items()):
            end -= 1
        else:
            break
    return start, end


def locate(value: str, tokens: list[Token]) -> Span | None:
    """The first and last token of a value that is quoted from the utterance."""
    wanted = [token.word for token in tokenize(value)]
    said = [token.word for token in tokens]
    for first in range(len(said) - len(wanted) + 1) if wanted else ():
        if said[first : first + len(wanted)] == wanted:
            return first, first + len(wanted) - 1
    return None


def is_other_script(tokens: list[Token]) -> bool:
    """Whether a text begins and mostly goes on in letters that English is not written in."""
    initials = [token.word[0] for token in tokens if token.word[0].isalpha()]
    others = [not unicodedata.name(letter, "").startswith("LATIN") for letter in initials]
    return bool(others) and others[0] and 2 * sum(others) > len(others)
