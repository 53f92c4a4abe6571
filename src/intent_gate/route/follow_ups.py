"""Whether an utterance continues the session's last plan, and with which action."""

from collections.abc import Sequence

import numpy as np

from intent_gate.decision import Step
from intent_gate.language.pointers import goes_on, points_back
from intent_gate.reader import Utterance
from intent_gate.reader.inputs import Kind, Reply
from intent_gate.records import Route

RECENCY = 20
"""How many times likelier an action is to be meant, for being the one at hand."""
OTHER_ACTION = 0.6
"""The probability at which words are for another action all the same."""


def in_context(chances: np.ndarray, at_hand: Sequence[int]) -> np.ndarray:
    """Among requests: an unsupported one's probability and each action's, with some favoured."""
    weighted = chances[1:] + 1e-9
    weighted[[1 + index for index in at_hand]] *= RECENCY
    return np.asarray(weighted / weighted.sum())


def follow_up(
    utterance: Utterance, chances: np.ndarray, actions: Sequence[str], last: Sequence[Step]
) -> Route | None:
    """A look-up that is asked for again is refined, and keeps its values. Any other action keeps
    them only if the words lean on what came before."""
    _, *likely = in_context(chances, [actions.index(step.action) for step in last]).tolist()
    best, chance = max(zip(actions, likely, strict=True), key=lambda pair: pair[1])
    step = next((step for step in reversed(last) if step.action == best), last[-1])
    leans = utterance.kinds[Kind.FOLLOW_UP] >= 0.5 or points_back(utterance.said)
    if best != step.action and chance >= OTHER_ACTION:
        return Route(utterance.text, ((best, chance),), step) if leans else None
    own = likely[actions.index(step.action)]
    is_fragment = utterance.replies[Reply.VALUES] >= 0.6
    refines = step.risk == "read" and own >= 0.5
    is_request = utterance.kinds[[Kind.TALK, Kind.WITHDRAWN]].sum() < 0.7
    if is_request and (leans or is_fragment or refines or (goes_on(utterance.said) and own >= 0.1)):
        return Route(utterance.text, ((step.action, max(own, 0.5)),), step)
    return None
