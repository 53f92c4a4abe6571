"""Telling several requests in one utterance apart."""

import re
from functools import cache

from intent_gate.screen.light import Light, Odds
from intent_gate.text import spoken

_LINK = r"(?:and|then|also|plus|after that|afterwards|finally)\b"
_JOINT = re.compile(rf"(?:[,;.!?]+\s+|\s+(?={_LINK}))(?:{_LINK},?\s+)*", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
# A second half that leans on the first is more of the same request: "email Sam and tell him…".
_POINTS_BACK = frozenset({"it", "him", "her", "them", "that", "those", "one", "so"})

MAX_JOINTS = 16
SURE = 0.5


def split(text: str, light: Light) -> list[tuple[str, Odds]]:
    """The requests in `text`, in order; nothing when it is a single one.

    A cut is made only where each side would pass for a command by itself, which is why
    "Trinidad and Tobago" and "milk, eggs and flour" stay whole.
    """
    quoted = [match.span() for match in _QUOTED.finditer(text)]
    joints = [
        joint
        for joint in _JOINT.finditer(text)
        if len(rest := spoken(text[joint.end() :])) > 0
        and rest[0] in light.openers
        and not any(start < joint.start() < end for start, end in quoted)
    ][:MAX_JOINTS]

    @cache
    def odds(start: int, end: int) -> Odds:
        return light.odds(spoken(text[start:end]))

    def are_two(joint: re.Match[str], start: int, end: int) -> bool:
        left, right = odds(start, joint.start()), odds(joint.end(), end)
        if min(left.actions.max(), right.actions.max()) < SURE:
            return False
        first, second = spoken(text[start : joint.start()]), spoken(text[joint.end() : end])
        linked = bool(spoken(joint[0]))
        if left.actions.argmax() != right.actions.argmax():
            return linked or min(len(first), len(second)) > 2
        return linked and min(len(first), len(second)) > 2 and _POINTS_BACK.isdisjoint(second)

    spans, start = [], 0
    for index, joint in enumerate(joints):
        ends = [*(later.start() for later in joints[index + 1 : index + 2]), len(text)]
        if start < joint.start() and any(are_two(joint, start, end) for end in ends):
            spans.append((start, joint.start()))
            start = joint.end()
    return [(text[a:b], odds(a, b)) for a, b in (*spans, (start, len(text)))] if spans else []
