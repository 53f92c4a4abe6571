"""Telling several requests in one utterance apart."""

import re
from functools import cache

from intent_gate.screen.light import Light, Odds
from intent_gate.text import spoken

_LINK = r"(?:and|then|also|after that|afterwards)\b"
_JOINT = re.compile(rf"(?:[,;.!?]+\s+|\s+(?={_LINK}))(?:{_LINK},?\s+)*", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
# A second half that leans on the first is more of the same request: "email Sam and tell him…".
_POINTS_BACK = frozenset({"it", "him", "her", "them", "those", "so"})
_ASKS_ABOUT_IT = re.compile(r"\b(?:is|was|will|does) it\b")  # "will it rain" points at nothing

_REFUSAL = r"(?:please\s+)?(?:don['’]?t|do not|never|no need to)\b"
_CONTRAST = r"(?:[,;.!]+\s+(?:(?:but|just|instead),?\s+)*|\s+(?:but|just|instead)\s+)"
_REFUSAL_FIRST = re.compile(rf"\s*({_REFUSAL}.*?){_CONTRAST}(.+)", re.IGNORECASE | re.DOTALL)
_REFUSAL_LAST = re.compile(rf"(?:{_CONTRAST}|\sand\s+)({_REFUSAL}.*)", re.IGNORECASE | re.DOTALL)

MAX_JOINTS = 16
# How sure the screen must be of each side: "then" all but announces a second request, "and" may
# join anything, and a comma mostly sets off a reason ("it's late, dim the lights").
_AFTER_THEN, _AFTER_AND, _AFTER_COMMA = 0.2, 0.6, 0.85


def beside_refusal(text: str, light: Light) -> list[tuple[str, Odds]]:
    """The request in "don't play anything, just dim the lights"; nothing if it is not like that.

    Read whole, such an utterance may be taken for the very action that it refuses.
    """
    if match := _REFUSAL_FIRST.fullmatch(text):
        refusal, request, kept = match[1], match[2], match[2]
    elif match := _REFUSAL_LAST.search(text):
        # The end may be part of a message ("email Sam the plan, don't be late"), so it stays.
        refusal, request, kept = match[1], text[: match.start()], text
    else:
        return []
    said = spoken(request)
    if {"or", "nor"} & set(said):  # a list of things not to do
        return []
    odds = light.odds(said)
    if odds.actions.max() < _AFTER_COMMA or light.odds(spoken(refusal)).command > 0.5:
        return []
    return split(request, light) or [(kept, odds)]


def split(text: str, light: Light) -> list[tuple[str, Odds]]:
    """The requests in `text`, in order; nothing when it is a single one.

    A cut is made only where each side would pass for a command by itself, which is why
    "Trinidad and Tobago" and "milk, eggs and flour" stay whole.
    """
    quoted = [match.span() for match in _QUOTED.finditer(text)]
    joints = [
        joint
        for joint in _JOINT.finditer(text)
        if not any(start < joint.start() < end for start, end in quoted)
    ][:MAX_JOINTS]

    @cache
    def odds(start: int, end: int) -> Odds:
        return light.odds(spoken(text[start:end]))

    def are_two(joint: re.Match[str], start: int, end: int) -> bool:
        first, second = spoken(text[start : joint.start()]), spoken(text[joint.end() : end])
        if not first or not second:
            return False
        links, opens = set(spoken(joint[0])), second[0] in light.openers
        announced = bool(links - {"and"})
        opening = _ASKS_ABOUT_IT.sub("", " ".join(second[:3])).split()
        stands_alone = min(len(first), len(second)) > 1 and _POINTS_BACK.isdisjoint(opening)
        if not (announced or (stands_alone and (opens or links))):
            return False
        left, right = odds(start, joint.start()).actions, odds(joint.end(), end).actions
        sure = _AFTER_THEN if announced else _AFTER_AND if links and opens else _AFTER_COMMA
        if min(left.max(), right.max()) < sure:
            return False
        if left.argmax() != right.argmax():
            return True
        # Two requests for one action run in parallel: "turn on the … light and turn off the …".
        echoed = first[0] == second[0] or any(len(w) > 3 and w in first for w in second)
        return bool(links) and stands_alone and opens and (announced or echoed)

    spans, start = [], 0
    for index, joint in enumerate(joints):
        ends = [*(later.start() for later in joints[index + 1 : index + 2]), len(text)]
        if start < joint.start() and any(are_two(joint, start, end) for end in ends):
            spans.append((start, joint.start()))
            start = joint.end()
    return [(text[a:b], odds(a, b)) for a, b in (*spans, (start, len(text)))] if spans else []
