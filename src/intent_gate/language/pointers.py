"""Words that point at something, or back at what was said before, and name no value."""

import re
from collections.abc import Sequence

_POINTER = re.compile(
    "it|this|that|these|those|them|him|her|ones?|other|thing|some(thing|one|body|where)?|t?here|"
    "the|an?|my|all|both|each|of"
)
_POINTS_BACK = re.compile(
    r"(?<!\bin) (it|that|this|these|those|them|him|her|there)( ones?)?"
    r"( (back|again|on|off|too|now|please))*$"
)
_GOES_ON = re.compile(
    r"^(no|nope|actually|sorry)\b|\b(too|as well)$|"
    r"\b(instead|rather|else|another|others?|alternatives?|same|again|(what|how) about|"
    r"change (it|that|to|of plans?)|changed my (mind|plans?)|that ('s|is) (wrong|not right))\b"
)
_CORRECTS = re.compile(
    r"^(no|nope|actually|sorry|wait|oops)\b|\b(instead|rather|i meant|(make|change) (it|that))\b"
)
_REMARK = re.compile(
    r"(is|'s|was|has|had|just|says|said|wants|needs|came|left|called|arrived) "
    r"(?!.*\b(one|who|name|person|right|correct|better|best|fine|good|ok|okay|it|that)\b)"
)


def is_remark(words: Sequence[str]) -> bool:
    """Whether what follows a name tells of that person, and does not choose them."""
    return bool(_REMARK.match(" ".join([*words, ""])))


def only_points(words: Sequence[str]) -> bool:
    """With nothing before it to refer to, "that one" has not said which."""
    return all(map(_POINTER.fullmatch, words))


def points_back(words: Sequence[str]) -> bool:
    """Whether a request ends by pointing at something that it does not name: "post that"."""
    return bool(_POINTS_BACK.search(" ".join(words)))


def goes_on(words: Sequence[str]) -> bool:
    """Whether it has a word that ties it to what was said before, such as "instead"."""
    return bool(_GOES_ON.search(" ".join(words)))


def corrects(words: Sequence[str]) -> bool:
    """Whether it would replace what was said before, and not add to it."""
    return bool(_CORRECTS.search(" ".join(words)))
