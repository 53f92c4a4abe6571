"""Words that ask for the reverse of an action, and look much like a request for it."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from intent_gate.language.commands import VERBS
from intent_gate.text import has_run

_PAIRS = {"in": "out", "on": "off", "up": "down"}
_OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}
_UNDONE = frozenset(
    {"archive", "assign", "block", "follow", "freeze", "hide", "install", "link", "lock", "mute"}
    | {"pair", "pause", "pin", "publish", "register", "subscribe"}
)
"""The verbs that "un" turns round. Unread mail is there to be read."""
_COURTESY = frozenset({"please", "can", "could", "would", "you", "just", "oops", "sorry", "no"})
_TAKING_BACK = frozenset({"undo", "reverse", "revert", "void"})
_UNDOING = re.compile(
    f"({'|'.join(sorted(_TAKING_BACK))}|cancel|remove|delete|restore|roll|stop|out|off)s?"
    f"|un({'|'.join(sorted(_UNDONE))})"
)
_REMOVING = frozenset({"waive", "cancel", "remove", "delete", "clear", "refund", "void"})
_NO_COMMAND = re.compile(
    r"(?:\W?\d|(?:for|of|from|on|number|no|id)\b)|.*\b(?:is|was|has|can|should|needs|not|off)\b"
)
_NOT_DONE = re.compile(r"\b(?:has|have|was|were)(?:n't| not| never)(?: yet)?(?: been)? (\w+)ed\b")
_REACH = 3
"""How far after its verb a particle may stand, as in "check Lucy Chen out"."""


def reverses(said: Sequence[str], name: Sequence[str], about: Sequence[str]) -> bool:
    """ "Check out" for `check_in`, or "unlock" for `lock`, unless the action offers that too.

    `name` and `about` are the words of the action's name, and of all that describes it.
    """
    if _makes(said, name) or _has_not_happened(said, name):
        return True
    for verb, particle in zip(name, [*name[1:], ""], strict=False):
        undoing = f"un{verb}"
        if verb in _UNDONE and undoing in said and verb not in said and undoing not in about:
            return True
        opposite = _OPPOSITES.get(particle)
        if opposite and verb in said and particle not in said and opposite not in about:
            after = said.index(verb) + 1
            if opposite in said[after : after + _REACH]:
                return True
    return False


def undoes(said: Sequence[str], name: Sequence[str]) -> bool:
    """Whether it would take back what the action of this name did: "reverse Kai's refund"."""
    verb, *rest = [*dropwhile(_COURTESY.__contains__, said), ""]
    return verb in _TAKING_BACK and verb not in name and has_run(rest, [*name])


def can_undo(about: Sequence[str]) -> bool:
    return any(_UNDOING.fullmatch(word) for word in about)


def _makes(said: Sequence[str], name: Sequence[str]) -> bool:
    """Whether it asks for the thing that the action takes away: "fine Noah" for `waive_fine`."""
    if len(name) != 2 or name[0] not in _REMOVING or len(said) < 3 or said[0] != name[1]:
        return False
    is_command = said[0] in VERBS | {"fine"} and not _NO_COMMAND.match(" ".join(said[1:]))
    return is_command and _REMOVING.isdisjoint(said)


def _has_not_happened(said: Sequence[str], name: Sequence[str]) -> bool:
    """ "It hasn't been returned" is no return."""
    found = _NOT_DONE.search(" ".join(said))
    verbs = (found[1], f"{found[1]}e") if found else ()
    return any(verb in verbs and verb not in said for verb in name[:1])
