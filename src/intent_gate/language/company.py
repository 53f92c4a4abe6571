"""How many people "my sister and I" or "me plus two" are."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from intent_gate.language.numbers import find_numbers
from intent_gate.language.tokens import Span

_COUNTS_PEOPLE = re.compile(
    r"(?:(?:number|n)(?: of)? |total )?(?P<who>people|persons|guests|passengers|attendees|players"
    r"|participants|visitors|diners|travell?ers|swimmers|seats|places|tickets|covers)(?: count)?"
    r"|(?:party|group) size|head ?count|(?:guest|passenger|person) count"
)
_SOMEONE = (
    r"(?:wife|husband|partner|spouse|(?:boy|girl)?friend|fianc[eé]e?|mate|pal|buddy|colleague"
    r"|co-?worker|boss|neighbou?r|(?:flat|room|house)mate|guest|mum|mom|mother|dad|father|parent"
    r"|brother|sister|cousin|aunt|uncle|niece|nephew|gran|grandma|grandad|grandpa|toddler|baby"
    r"|(?:grand)?(?:son|daughter|kid|child)|boy|girl|lad|adult|student|client|other)"
)
_SEVERAL = rf"(?:{_SOMEONE}s|(?:grand)?children|buddies|people|family|team|more)"
_SPEAKER = r"(?:me|myself|i(?:'d|'ll)?)"
_NUMBER = r"(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|(?:a )?couple of)"
_KIND = r"(?:(?:best|old|little|young|big|other|work|of my|of our) )?"
_ONE = rf"(?:my|our|his|her|their|an?|the) {_KIND}{_SOMEONE}"
_COUNTED = rf"(?:my |our |the )?{_NUMBER} {_KIND}(?:{_SEVERAL}|{_SOMEONE})"
_UNCOUNTED = rf"(?:(?:my|our|the|some|a few|several) )?{_KIND}{_SEVERAL}"
_MEMBER = rf"\b(?:{_SPEAKER}|{_COUNTED}|(?<=plus ){_NUMBER}|{_UNCOUNTED}|{_ONE})(?![\w'-]| 's)"
_PARTY = re.compile(rf"{_MEMBER}(?: (?:and |plus |& )?{_MEMBER})* (?:and|plus|&) {_MEMBER}")
_ALONE = re.compile(
    r"\b(?:(?:just|only) (?:for )?(?:me|myself)|by myself|on my own)\b(?! and| plus)"
)
_BEFORE_A_PARTY = frozenset(
    {"for", "and", "but", "so", "if", "because", "just", "'s", "is", "be", "can", "could", "may"}
    | {"hi", "hello", "hey", "morning", "please", "yes", "no", "book", "put", "sign", "get"}
)


class Party(NamedTuple):
    span: Span
    size: int | None
    """None for "me and the kids"."""


def find_party(said: Sequence[str], label: str) -> Party | None:
    """The speaker and whoever is with them, if `label` is that of a count of people."""
    if not (counts := _COUNTS_PEOPLE.fullmatch(label)):
        return None
    text = " ".join(said)
    if not (found := _PARTY.search(text) or _ALONE.search(text)):
        return None
    members = re.findall(_MEMBER, found[0])
    speakers = [member for member in members if re.fullmatch(_SPEAKER, member)]
    # The guests in "me and two guests" are two.
    is_own_noun = counts["who"] and counts["who"] != "people" and counts["who"][:-1] in found[0]
    if found.re is _PARTY and (len(speakers) != 1 or is_own_noun):
        return None
    first = text.count(" ", 0, found.start())
    # In "I'm meeting a friend and I need a seat", the "I" begins a new clause.
    if re.search(r"\bi('\w+)?$", found[0]) and first and said[first - 1] not in _BEFORE_A_PARTY:
        return None
    sizes = list(map(_size, members))
    return Party((first, first + found[0].count(" ")), (sum(sizes) or 1) if all(sizes) else None)


def _size(member: str) -> int:
    """Zero if it is not said."""
    if numbers := find_numbers(member):
        return int(numbers[0].value)
    return 2 if "couple" in member else 0 if re.fullmatch(_UNCOUNTED, member) else 1
