"""Small operations on text that more than one stage needs."""

import hashlib
import json
import re
import unicodedata

WORD = re.compile(r"[^\W_]+")
_SPOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def words(text: str) -> list[str]:
    """The words of a text, without case or punctuation, so that typing style carries no signal."""
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def spoken(text: str) -> list[str]:
    """Like `words`, but "don't" stays one word, as a language model expects it."""
    return _SPOKEN.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))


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
