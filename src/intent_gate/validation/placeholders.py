"""Values that a model copied from a template or a schema, instead of filling them in."""

import re
from typing import Any

from intent_gate.text import words
from intent_gate.validation.shape import TYPES, Shape

_TYPE = r"(?:string|str|integer|number|boolean|null)"
_BARE = re.compile(
    rf"\.{{3,}}|…|string|null|undefined|placeholder|{_TYPE}(?:\s?\|\s?{_TYPE}| or {_TYPE})+"
    r"|(?-i:(?:YOUR|INSERT)_[A-Z_]+)|your_\w+_here|\{\{[\w .-]+\}\}|\$\{\w+\}",
    re.IGNORECASE,
)
_ANGLED = re.compile(r"<{1,2}\s?(?![\w+]+://)([^\W\d][^<>=@]{0,80})(?<!/)>{1,2}")
_BRACKETED = re.compile(r"\[([\w '’-]{1,60})\]|\{([\w -]{1,60})\}")
_EMBEDDED = re.compile(
    r"[<\[](?:(?:insert|your|recipient(?:'s)?)[ _][\w ']{1,40}|\w{1,20} or null)[>\]](?!\()",
    re.IGNORECASE,
)
_SLOT_WORDS = (
    "address amount city date email enter here id insert location name number path placeholder "
    "query recipient string text time user username value your"
)
# Not `<time>`, `<title>` or `<address>`: alone in a parameter, those are slots.
_ELEMENTS = (
    "a article aside b blockquote br button canvas dialog div em footer form h1 h2 h3 h4 h5 h6 "
    "head header hr html i iframe img li main nav ol p pre script section span strong style svg "
    "table tbody td textarea th thead think tool_call tr u ul"
)
_SLOTS, _MARKUP = frozenset(_SLOT_WORDS.split()), frozenset(_ELEMENTS.split())
_SCHEMA_KEYS = frozenset({"type", "description", "title", "enum", "format", "default"})


def is_placeholder(value: str, name: str, shape: Shape, utterance: str | None) -> bool:
    """Whether a string is an unfilled slot. What the user really said is not."""
    slot = _slot(value.strip(), name, shape)
    if slot is None or value in shape.choices:
        return False
    return not re.search(rf"(?<!\w){re.escape(slot)}(?!\w)", utterance or "", re.IGNORECASE)


def is_schema(value: dict[str, Any], shape: Shape) -> bool:
    """Whether an object is a parameter's schema, where no object belongs."""
    described = value.get("type") in TYPES.values() and value.keys() <= _SCHEMA_KEYS
    return described and "object" not in shape.types


def _slot(text: str, name: str, shape: Shape) -> str | None:
    if _BARE.fullmatch(text) or (text == shape.description and " " in text):
        return text
    if angled := _ANGLED.fullmatch(text):
        return None if angled[1].lower() in _MARKUP else text
    if bracketed := _BRACKETED.fullmatch(text):  # "[urgent]" is a fair subject line
        inside = set(words(bracketed[0]))
        return text if inside & _SLOTS or inside == set(words(name)) else None
    embedded = _EMBEDDED.search(text)
    return embedded[0] if embedded else None
