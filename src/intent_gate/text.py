"""Small operations on text that more than one stage needs."""

import hashlib
import json
import re
import unicodedata

_MARK = "\u0300"
"""Stands for any combining mark, since `re` has no class for them."""
_WORD = re.compile(rf"[^\W_]+(?:{_MARK}+[^\W_]*)*")
_SPOKEN = re.compile(rf"{_WORD.pattern}(?:'{_WORD.pattern})*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def words(text: str) -> list[str]:
    """The words of a text, without case or punctuation, so that typing style carries no signal."""
    return _find(_WORD, text)


def name_words(name: str) -> list[str]:
    """The words of an identifier, be it `new_text` or `newText`."""
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def spoken(text: str) -> list[str]:
    """Like `words`, but "don't" stays one word, as a language model expects it."""
    return _find(_SPOKEN, text.replace("’", "'"))


def _find(word: re.Pattern[str], text: str) -> list[str]:
    if text.isascii():
        return word.findall(text.lower())
    # Folding "İ" leaves its dot behind, as a mark.
    text = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    outline = text.translate({ord(c): _MARK for c in set(text) if _is_spelling_mark(c)})
    return [text[found.start() : found.end()] for found in word.finditer(outline)]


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
