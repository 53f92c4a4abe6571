"""The words around a dictated message, which are no part of it."""

import re
from collections.abc import Sequence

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
_QUOTED = re.compile(r'["“]([^"“”]+)["”]\.?')


def without_courtesy(said: Sequence[str]) -> list[str]:
    return _COURTESY.sub("", " ".join(said)).split(" ")


def dictated(reply: str) -> str:
    """The message in an answer to "What should it say?"."""
    text = _OPENING.sub("", reply.strip())
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].strip() if quoted else text
