"""Answers to a question for a value that need no reading, or that the reader would pass over."""

from contextlib import suppress
from datetime import datetime

from intent_gate.components import Components
from intent_gate.decision import Decision
from intent_gate.fill.values import moment
from intent_gate.language import assent
from intent_gate.language.commands import VERBS
from intent_gate.language.dictation import dictated
from intent_gate.language.names import match_name
from intent_gate.language.pointers import corrects
from intent_gate.language.tokens import QUOTED
from intent_gate.language.unclear import Unclear
from intent_gate.reader import Utterance
from intent_gate.reader.inputs import Type
from intent_gate.records import Heard
from intent_gate.text import has_run, name_words, words

SURE_COMMAND = 0.8


def choice(text: str, decision: Decision, components: Components) -> dict[int, Heard]:
    """ "No" and "stop" may be the very value that was asked for."""
    asked = [(i, step, name) for i, step in enumerate(decision.steps) for name in step.missing]
    if len(asked) != 1 or "?" in text:
        return {}
    ((index, step, name),) = asked
    field = components.filler().fields(step.action).get(name)
    values: list[object] = []
    if field is not None and field.type == Type.BOOLEAN and not assent.is_cancel(text):
        values = [True] if assent.is_yes(text) else [False] if assent.is_no(text) else []
    elif field is not None and len(words(text)) == 1:
        values = [*match_name(text.strip(".! "), field.names)]
    return {index: Heard(step.action, {name: values[0]})} if len(values) == 1 else {}


def message(utterance: Utterance, decision: Decision, components: Components) -> dict[int, Heard]:
    """Any sentence answers "What should it say?", unless it opens as a command or a correction."""
    index, step = next(((i, s) for i, s in enumerate(decision.steps) if s.missing), (0, None))
    if step is None or len(step.missing) > 1:
        return {}
    field = components.filler().fields(step.action).get(step.missing[0])
    if field is None or not field.is_message:
        return {}
    text = utterance.text
    is_refusal = assent.is_no(assent.opening(text)) or corrects(utterance.said)
    if (is_refusal or command_opened(utterance, components)) and not QUOTED.match(text):
        return {}
    return {index: Heard(step.action, {field.name: dictated(text)})}


def alias(text: str, decision: Decision, components: Components) -> dict[int, Heard]:
    """The catalog's own other words for a missing choice, however the sentence around them runs."""
    said = words(text)
    found = {
        (index, name, value)
        for index, step in enumerate(decision.steps)
        for name in step.missing
        for value, aliases in components.catalog[step.action].aliases.get(name, {}).items()
        if any(has_run(said, words(alias)) for alias in aliases)
        and match_name(text, {value: aliases})
    }
    if len(found) != 1 or "?" in text:
        return {}
    ((index, name, value),) = found
    return {index: Heard(decision.steps[index].action, {name: value})}


def completed(
    text: str, decision: Decision, components: Components, now: datetime
) -> dict[int, Heard]:
    """ "Pm" says no time by itself, and is still the whole answer."""
    for index, step in enumerate(decision.steps):
        for name, earlier in step.unclear.items():
            field = components.filler().fields(step.action)[name]
            with suppress(Unclear):
                if field.type >= Type.DATE and words(text):
                    value = moment(field, f"{earlier} {text.strip('.! ')}", text, now)
                    return {index: Heard(step.action, {name: value})}
    return {}


def command_opened(utterance: Utterance, components: Components) -> str | None:
    """The action that is asked for, if the first word is one that the action begins with too."""
    if len(utterance.said) < 2 or not (name := action_wanted(utterance.text, components)):
        return None
    opening = {*name_words(name)[:1], *words(components.catalog[name].description)[:3]}
    return name if utterance.said[0] in opening & VERBS else None


def action_wanted(text: str, components: Components) -> str | None:
    """The action that these words surely ask for, taken by themselves."""
    if (router := components.screen()) is None:
        return None
    _, _, *chances = router.chances(text).tolist()
    chance, name = max(zip(chances, router.actions, strict=True))
    return name if chance >= SURE_COMMAND else None
