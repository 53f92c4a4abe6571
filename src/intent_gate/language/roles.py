"""The part that a parameter plays in a sentence, guessed from its name and schema."""

import re
from collections.abc import Mapping
from typing import Any

from intent_gate.text import name_words

Schema = Mapping[str, Any]

SWITCH_LABELS = ("on", "enabled", "enable", "state", "active", "power")
LINKS = {
    "until",
    "since",
    "before",
    "after",
    "by",
    "via",
    "near",
    "at",
    "in",
    "on",
    "with",
    "about",
}
PEOPLE = (
    "person|contact|user|member|friend|employee|customer|patient|child|client|pupil|student|guest"
    "|resident|tenant|visitor|player|volunteer|colleague|pet"
)
"""Those for whom something is done."""

_MOVES = re.compile(r"(arriv|leav|depart|return|expir)(e|es|s|ing|al|ure|y)?( (date|day|time))?")
_QUALITY = re.compile(
    r"is .+|\w+(ic|ous|able|ible|less|[^e]ed)(?<!music)(?<!traffic)(?<!cable)(?<!table)"
    r"|urgent|private|permanent|silent|express|fragile|important|recurring|vegan|vegetarian|heavy"
    r"|(in|out)doors?|daily|weekly|monthly"
)
_FORMATS = {"date": "day", "time": "time", "date-time": "moment", "duration": "duration"}
_LABELS = {
    role: re.compile(labels)
    for role, labels in {
        "to": r"to|to (?!date|time|day)\w+|recipients?"
        r"|payee|destination|dest|target language",
        "from": r"from|from (?!date|time|day)\w+|sender"
        r"|origin|source|src",
        "person": f"who|username|{PEOPLE}",
        "room": r"room|area|zone",
        "place": r"location|city|town|country|region|place",
        "money": r"amount|sum",
        "day": r"date|day",
        "time": r"time|at",
        "moment": r"when|datetime",
        "duration": r"duration",
        "words": r"message|body|text|content|comment",
        "topic": r"subject|topic",
        "query": r"query|search|search terms?|keywords?|q",
        "title": r"name|title|label",
    }.items()
}
_SHORT = {"num": "number", "qty": "quantity", "temp": "temperature", "msg": "message"}
_SHORT |= {"amt": "amount", "desc": "description", "dir": "directory", "addr": "address"}
_SHORT |= {"max": "maximum", "min": "minimum", "pct": "percent", "secs": "seconds"}
_SHORT |= {"mins": "minutes", "ms": "milliseconds", "lang": "language"}


def label(name: str, schema: Schema) -> str:
    """What a person would call the parameter: "order" for `orderId`."""
    words = name_words(name)
    if len(words) > 1 and words[-1] in ("id", "ids", "name", "str", "iso"):
        words = words if words[0] in ("new", "old", "first", "last", "full") else words[:-1]
    described = description(schema)
    is_cryptic = len("".join(words)) < 3 and words not in (["to"], ["at"], ["on"], ["q"])
    if is_cryptic and 0 < len(described.split()) <= 5:
        return described.removeprefix("the ").removeprefix("a ")
    return " ".join(_SHORT.get(word, word) for word in words) or "value"


def description(schema: Schema) -> str:
    """The first clause of the parameter's description, in lower case."""
    clause = re.split(r"[.,;:(?]", str(schema.get("description", "")))[0]
    return " ".join(re.sub(r'["`{}]', "", clause).lower().split())


def role(name: str, schema: Schema) -> str | None:
    called = label(name, schema)
    found = next((role for role, labels in _LABELS.items() if labels.fullmatch(called)), None)
    if schema.get("type") in ("integer", "number"):
        return found if found in ("money", "room") or called in ("to", "from") else None
    if found == "words" and "enum" in schema:
        return None
    if found in (None, "day", "time", "moment"):
        return _FORMATS.get(schema.get("format", ""), found)
    return found


def counted_by(called: str) -> str | None:
    """What a number counts, if it is a count: "guests" for "number of guests"."""
    if called in ("count", "quantity"):
        return ""
    if found := re.fullmatch(r"(?:number(?: of)?|n) (.+)|(.+) count", called):
        return found[1] or f"{found[2]}s"
    is_plural = re.fullmatch(r"(?!minimum|maximum)(\w+ )?(\w+[^sui]s|people|children)", called)
    return called if is_plural else None


def flag(called: str) -> str:
    """What a boolean switches on: "photos" for "include photos"."""
    return re.sub(r"^(is|has|include|use|with|enable|show) (?=\w)", "", called)


def moving(called: str) -> str | None:
    """ "Arriving" for a moment that is called "arrival", "arrives" or "arrival date"."""
    found = _MOVES.fullmatch(called)
    return found and f"{found[1]}ing"


def is_quality(called: str) -> bool:
    """Whether a boolean says what something is, rather than what comes with it."""
    return bool(_QUALITY.fullmatch(called))
