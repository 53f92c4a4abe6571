"""Small operations on text that more than one stage needs."""

import hashlib
import json
import re
import unicodedata
from textwrap import shorten

_MARK = "\u0300"
"""Stands for any combining mark, since `re` has no class for them."""
_WORD = re.compile(rf"[^\W_]+(?:{_MARK}+[^\W_]*)*")
_HUMPS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_./:-]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def brief(description: str) -> str:
    """On one line, without the pages that some imported tools come with."""
    return shorten(description, 200, placeholder="…")


def words(text: str) -> list[str]:
    """The words of a text, without case or punctuation, so that typing style carries no signal."""
    if text.isascii():
        return _WORD.findall(text.lower())
    # Folding "İ" leaves its dot behind, as a mark.
    text = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    outline = text.translate({ord(c): _MARK for c in set(text) if _is_spelling_mark(c)})
    return [text[found.start() : found.end()] for found in _WORD.finditer(outline)]


def has_run(said: list[str], run: list[str]) -> bool:
    """Whether these words occur among those that were said, together and in order."""
    return f" {' '.join(run)} " in f" {' '.join(said)} "


def spoken_name(name: str) -> str:
    """`getOpenHours` and `get_open_hours` as a person would say them."""
    return " ".join(_HUMPS.sub(" ", name).lower().split())


def name_words(name: str) -> list[str]:
    return words(spoken_name(name))


def _is_spelling_mark(character: str) -> bool:
    """A vowel sign or an accent is part of its word. What only picks a glyph is not."""
    is_mark = unicodedata.category(character) in ("Mn", "Mc")
    return is_mark and "VARIATION SELECTOR" not in unicodedata.name(character)


def is_encodable(text: str) -> bool:
    """False for text with a lone surrogate, which no tokenizer, database or terminal accepts."""
    return text.isascii() or not _SURROGATE.search(text)


def printable(text: str) -> str:
    """One line in which control, invisible and direction-changing characters show as escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def digest(*parts: object) -> str:
    """A short, stable fingerprint of JSON-like data."""
    canonical = json.dumps(parts, sort_keys=True, separators=(",", ":"), default=str)
    return hashlib.sha256(canonical.encode()).hexdigest()[:16]
