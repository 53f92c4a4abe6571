"""Whether a reply leaves the open question, though it may hold a value that would fit it."""

import numpy as np

from intent_gate.approvals import answers
from intent_gate.components import Components
from intent_gate.decision import Decision
from intent_gate.fill import Filling
from intent_gate.language.commands import VERBS
from intent_gate.language.pointers import corrects, goes_on, is_remark
from intent_gate.reader import Utterance
from intent_gate.reader.inputs import Kind, Reply
from intent_gate.records import Heard
from intent_gate.route.follow_ups import OTHER_ACTION, in_context
from intent_gate.text import has_run, name_words

SURE = 0.5


def is_another_request(
    utterance: Utterance,
    decision: Decision,
    fillings: list[Filling],
    changes: dict[int, Heard],
    components: Components,
) -> bool:
    """A whole sentence may still be an answer ("I'd like to leave from Leeds") or a correction."""
    said, asks = utterance.said, any(step.missing for step in decision.steps)
    named = [(i, name) for i, new in changes.items() for name in (*new.parameters, *new.questions)]
    replaced = [(i, name) for i, name in named if name in decision.steps[i].parameters]
    is_answer = any(name in decision.steps[i].missing for i, name in named)
    leans = is_answer or goes_on(said)
    if not corrects(said) and "it" not in said[1:2]:  # as in "send it to Bo"
        opened = (
            answers.command_opened(utterance, components) if len(said) == 2 or replaced else None
        )
        if opened and all(step.action != opened for step in decision.steps):
            return True  # "text Aisha" is no name
        if not leans and any(
            _has_own_point(fillings[i], n, decision, components) for i, n in replaced
        ):
            return True
    if utterance.replies[Reply.UNRELATED] < SURE:
        return False
    if asks and len(said) <= 2 and (named or utterance.kinds[Kind.TALK] >= SURE):
        return False
    if said[0] in ("change", "make") and any(has_run(said, name_words(name)) for _, name in named):
        return False
    # "I want three tickets" would not be a whole request by itself.
    is_partial = any(
        field.is_needed and name not in fillings[i].said
        for i in changes
        for name, field in fillings[i].fields.items()
    )
    starts_afresh = asks and any(fillings[i].fields[name].is_person for i, name in replaced)
    if not (named and (leans or (is_partial and not starts_afresh))):
        return True
    if (router := components.screen()) is None:
        return not (goes_on(said) or len(named) > 1)
    chances = router.chances(utterance.text)
    own, other = _own_and_other(chances, router.actions, decision)
    if not leans:
        return bool(own < SURE or chances[0] > SURE)
    has_number = any(map(str.isdigit, utterance.text))
    return bool(other >= OTHER_ACTION or (not has_number and (own < 0.1 or chances[0] > 0.9)))


def _has_own_point(filling: Filling, name: str, decision: Decision, components: Components) -> bool:
    """Whether the words around a new value do more than give it: "sign in Lucy", "Lucy is here"."""
    said, spans = filling.utterance.said, filling.said[name].spans
    if filling.fields[name].is_person and spans[0][0] == 0 and is_remark(said[spans[-1][1] + 1 :]):
        return True
    values = {index for each in filling.said.values() for index in each.words}
    has_verb = any(word in VERBS for index, word in enumerate(said) if index not in values)
    if not has_verb or (router := components.screen()) is None:
        return False
    chances = router.chances(filling.utterance.text)
    return _own_and_other(chances, router.actions, decision)[1] >= OTHER_ACTION


def _own_and_other(
    chances: np.ndarray, actions: list[str], decision: Decision
) -> tuple[float, float]:
    """The probability of the actions at hand, and that of the likeliest other one."""
    at_hand = [actions.index(step.action) for step in decision.steps]
    likely = in_context(chances, at_hand)[1:]
    return float(likely[at_hand].sum()), float(np.delete(likely, at_hand).max(initial=0))
