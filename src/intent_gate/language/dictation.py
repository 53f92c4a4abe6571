"""The words around a dictated message, which are no part of it."""

import re
from collections.abc import Sequence

from intent_gate.language.tokens import QUOTED

LEADS = frozenset({"that", "say", "says", "saying", "know"})
"""After these, all the rest is the message."""
BEGINNINGS = frozenset({"the", "his", "her", "their", "your", "our", "my"})
"""What a value does not begin with, and a sentence does."""

_COURTESY = re.compile(r"(?: (?:\W+|please|thanks|thank you|cheers|for me|(?:will|would) you))+$")
_OPENING = re.compile(
    r"^(?:(?:just|please|ok|okay|um),? )*"
    r"(?:(?:it should |have it )?say|saying|tell (?:him|her|them)|let (?:him|her|them) know)"
    r"[:,]?(?: that)? ",
    re.IGNORECASE,
)
_BEGUN = re.compile(
    r"\b(?:let (?:\S+ ){1,4}know|saying"
    r"|(?:tell|text|message|email|remind)(?: \S+){1,4}(?: that|:)) ",
    re.IGNORECASE,
)
_STATEMENT = re.compile(rf"(?:we|it|they|he|she|you|there|{'|'.join(sorted(BEGINNINGS))})\b", re.I)


def without_courtesy(said: Sequence[str]) -> list[str]:
    return _COURTESY.sub("", " ".join(said)).split(" ")


def dictated(reply: str) -> str:
    """The message in an answer to "What should it say?"."""
    text = _OPENING.sub("", reply.strip())
    quoted = QUOTED.fullmatch(text.removesuffix("."))
    return quoted[0][1:-1].strip() if quoted else text


def continues_message(before: str, after: str) -> bool:
    """Whether a clause is more of what is being dictated, and no request of its own."""
    return bool(_BEGUN.search(before) and _STATEMENT.match(after)) and not QUOTED.search(before)
