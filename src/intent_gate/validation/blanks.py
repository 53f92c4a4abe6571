"""Whether a blank in a required parameter is a value, or a model's way to say that it has none."""

import re

from intent_gate.catalog.patterns import matcher
from intent_gate.text import name_words, words
from intent_gate.validation.shape import Shape

_MAY_BE_BLANK = frozenset(
    {"content", "contents", "replacement", "replace", "separator", "sep", "delimiter"}
    | {"new", "prefix", "suffix", "indent", "padding"}
)
_TEXT = frozenset({"text", "str", "string", "value"})
_IDENTIFIES = frozenset(
    {"id", "name", "path", "file", "filename", "folder", "directory", "url", "key", "recipient"}
)
_ASKS_FOR_BLANK = frozenset(
    {"empty", "blank", "nothing", "clear", "space", "whitespace", "newline"}
)
_OFFERS_BLANK = re.compile(
    r"\b(?:may be|can be|leave(?: it)?|use an|if|or) (?:empty|blank)\b", re.I
)


def is_meant(blank: str, name: str, shape: Shape, utterance: str | None) -> bool:
    """The schema says so, the name is of a kind that often is blank, or the person asked for it."""
    if blank in shape.choices:
        return True
    if shape.choices or "string" not in shape.types or not _fits(blank, shape):
        return False
    if any("minLength" in p and not p["minLength"] for p in shape.parts):
        return True
    *before, last = name_words(name) or [""]
    if last in _MAY_BE_BLANK or (last in _TEXT and {"new", "file", *_MAY_BE_BLANK} & {*before}):
        return True
    if _OFFERS_BLANK.search(shape.description):
        return True
    return last not in _IDENTIFIES and not _ASKS_FOR_BLANK.isdisjoint(words(utterance or ""))


def _fits(blank: str, shape: Shape) -> bool:
    return all(
        len(blank) >= part.get("minLength", 0)
        and "format" not in part
        and matcher(part.get("pattern", ""))(blank)
        for part in shape.parts
    )
