"""Words that ask for the reverse of an action, and look much like a request for it."""

from collections.abc import Sequence

_PAIRS = {"in": "out", "on": "off", "up": "down"}
_OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}
_UNDONE = frozenset(
    {"archive", "assign", "block", "follow", "freeze", "hide", "install", "link", "lock", "mute"}
    | {"pair", "pause", "pin", "publish", "register", "subscribe"}
)
"""The verbs that "un" turns round. Unread mail is there to be read."""
_REACH = 3
"""How far after its verb a particle may stand, as in "check Lucy Chen out"."""


def reverses(said: Sequence[str], name: Sequence[str], about: Sequence[str]) -> bool:
    """ "Check out" for `check_in`, or "unlock" for `lock`, unless the action offers that too.

    `name` and `about` are the words of the action's name, and of all that describes it.
    """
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
