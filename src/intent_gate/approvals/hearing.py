"""From a reply to what it asks for. Whatever could be read in two ways is asked again."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from intent_gate.approvals import answers
from intent_gate.approvals.digression import SURE, is_another_request
from intent_gate.components import Components
from intent_gate.decision import Decision, Step
from intent_gate.fill import Filling, steps
from intent_gate.frozen import thaw
from intent_gate.language import assent
from intent_gate.language.days import WEEKDAYS
from intent_gate.language.measures import changes_unit
from intent_gate.language.numbers import find_numbers
from intent_gate.language.roles import role
from intent_gate.language.units import unit_of
from intent_gate.reader.inputs import Kind, Reply, Type
from intent_gate.records import Heard
from intent_gate.text import has_run, words

SURE_YES, AFTER_YES = 0.7, 0.6
"""The probability that a yes needs: in any wording, and where it begins with a plain one."""
SURE_CHOICE = 0.9
"""To change an option that a reply does not name, as "make it so" might seem to."""
_DAYS = {"today", "tomorrow", *(day.lower() for day in WEEKDAYS)}


@dataclass(frozen=True)
class Meaning:
    kind: Literal["yes", "no", "change", "unclear", "unrelated"]
    changes: dict[int, Heard] = field(default_factory=dict)
    """By the step's position: only the values that are new."""
    standing: timedelta | Literal["always"] | None = None


def hear(
    text: str, decision: Decision, request: str | None, components: Components, now: datetime
) -> Meaning:
    """`request` is what was said at first."""
    yes = Meaning("unclear" if any(step.missing for step in decision.steps) else "yes")
    if chosen := answers.choice(text, decision, components):
        return Meaning("change", chosen)
    if assent.is_yes(text):
        return yes
    if assent.is_no(text):
        return Meaning("no")
    if yes.kind == "yes" and (standing := assent.standing(text)):
        return Meaning("yes", standing=standing)
    if completed := answers.completed(text, decision, components, now):
        return Meaning("change", completed)
    if assent.is_about_the_gate(text) or not words(text):
        return Meaning("unclear")

    filler = components.filler()
    utterance = filler.reader.read(text)
    replies = utterance.replies
    if message := answers.message(utterance, decision, components):
        return Meaning("change", message)
    fillings = [filler.fill(s.action, assent.new_value_first(text), now, s) for s in decision.steps]
    changes = {
        i: new
        for i, pair in enumerate(zip(decision.steps, fillings, strict=True))
        if (new := _new(*pair, now))
    }
    needed = AFTER_YES if assent.is_yes(assent.opening(text)) else SURE_YES
    if replies[Reply.YES] >= needed and not assent.is_qualified(text):
        # A question after a yes may touch on a choice ("is there parking?"), but names no value.
        named = (
            name in decision.steps[i].parameters or not fillings[i].fields[name].parameter.options
            for i, new in changes.items()
            for name in (*new.parameters, *new.questions)
        )
        if not any(named):
            return yes
    is_another = is_another_request(utterance, decision, fillings, changes, components)
    is_talk = utterance.kinds[Kind.TALK] > SURE
    if (is_talk if is_another else not changes) and (
        aliased := answers.alias(text, decision, components)
    ):
        return Meaning("change", aliased)
    if is_another:
        explains = not changes and utterance.kinds[[Kind.TALK, Kind.WITHDRAWN]].sum() > SURE
        return Meaning("no" if explains and assent.is_no(assent.opening(text)) else "unrelated")
    if (
        changes
        and replies[[Reply.VALUES, Reply.UNRELATED]].sum() >= 0.3
        and not _moves_an_amount(text, request, decision, components)
        and not all(map(_drops_a_number, decision.steps, fillings))
    ):
        if len(changes) > 1:  # the step is the one that was asked about, or whose value is named
            changes = {i: n for i, n in changes.items() if _is_meant(decision.steps[i], n, text)}
        return Meaning("change", changes) if len(changes) == 1 else Meaning("unclear")
    return Meaning("no" if replies[Reply.NO] >= SURE or assent.forbids(text) else "unclear")


def _new(step: Step, filling: Filling, now: datetime) -> Heard | None:
    """The values of a reply that the step does not have already."""
    heard = steps.amended(step, filling, now)
    values = {
        name: value
        for name, value in heard.parameters.items()
        if _is_given(name, step, filling) and not _is_same(value, step.parameters.get(name))
    }
    questions = {name: asked for name, asked in heard.questions.items() if filling.is_sure(name)}
    unclear = {name: heard.unclear[name] for name in questions}
    new = replace(heard, parameters=values, questions=questions, unclear=unclear)
    return new if values or questions else None


def _is_given(name: str, step: Step, filling: Filling) -> bool:
    field, said, held = filling.fields[name], filling.said[name], step.parameters.get(name)
    if not (said.spans and filling.is_sure(name)):
        return False
    phrase, before = filling.words(name), filling.utterance.said[: said.spans[0][0]]
    if field.is_message and not before and assent.is_no(assent.opening(phrase)):
        return False
    if field.parameter.options:
        is_named = field.type == Type.ENUM and has_run(words(phrase), words(str(said.value)))
        if not is_named and name not in step.missing and filling.share(name) < SURE_CHOICE:
            return False
    elif field.type == Type.STRING and isinstance(held, str) and "time" not in name:
        is_number = [(n.start, n.end) for n in find_numbers(phrase)] == [(0, len(phrase))]
        if is_number and not find_numbers(held):  # "seven" is no room
            return False
        if phrase.lower() in _DAYS and role(name, field.schema) not in ("day", "moment"):
            return False
        if said.spans[0][0] == 0 and words(phrase)[:2] == ["change", "the"]:
            return False
    is_ruled_out = "not" in before[-2:] and not has_run(before[-2:], ["but"])
    return field.type == Type.BOOLEAN or not is_ruled_out


def _is_same(said: object, held: object) -> bool:
    both_text = isinstance(said, str) and isinstance(held, str)
    return str(said).casefold() == str(held).casefold() if both_text else said == thaw(held)


def _moves_an_amount(
    text: str, request: str | None, decision: Decision, components: Components
) -> bool:
    """ "Ten more" is no amount. Nor is one in another unit, where the parameter names none."""
    fields = (
        f for step in decision.steps for f in components.filler().fields(step.action).values()
    )
    unitless = any(f.type in (Type.INTEGER, Type.NUMBER) and not unit_of(f.about) for f in fields)
    return assent.is_relative(text) or (unitless and changes_unit(request or "", text))


def _drops_a_number(step: Step, filling: Filling) -> bool:
    """ "The hall at seven" is not just the hall. A number that the step had may be taken back."""
    used = " ; ".join([*map(filling.words, filling.said), *filling.unheeded, *filling.overruled])
    known = {n.value for n in find_numbers(f"{used} ; {step.parameters}")}
    return any(n.value not in {*known, 1} for n in find_numbers(filling.utterance.text))


def _is_meant(step: Step, new: Heard, text: str) -> bool:
    held = (words(str(step.parameters[name])) for name in new.parameters if name in step.parameters)
    was_asked = any(name in step.missing for name in new.parameters)
    return was_asked or any(has_run(words(text), value) for value in held)
