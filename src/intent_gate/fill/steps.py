"""From what was heard to a step: the gate's own, or another planner's that is held to the words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from intent_gate.decision import Step
from intent_gate.fill.filler import Filling
from intent_gate.fill.values import completions, moment
from intent_gate.frozen import thaw
from intent_gate.language.numbers import find_numbers
from intent_gate.language.unclear import Unclear
from intent_gate.reader.inputs import Type
from intent_gate.records import Heard
from intent_gate.text import has_run, spoken_name, words

CONTRADICTED = 0.95
"""How sure the reader must be of a value to hold back a planner's step that lacks it."""
NEAR_HOURS = 3


def hear(action: str, filling: Filling, before: Step | None, now: datetime) -> Heard:
    """A follow-up keeps the values of the step `before` that it does not name."""
    if before is None:
        values = filling.values
        return Heard(
            action, values, filling.questions, filling.unclear, (*values,), (), filling.unheeded
        )
    new = amended(before, filling, now)
    unsaid = filling.fields.keys() - filling.said.keys()
    carried = {name: thaw(value) for name, value in before.parameters.items() if name in unsaid}
    # A value that the journal's privacy settings have erased is asked for, not left out.
    lost = {n: f"What was the {spoken_name(n)} again?" for n in before.missing if n in unsaid}
    return replace(
        new,
        action=action,
        parameters=carried | dict(new.parameters),
        questions=lost | dict(new.questions),
        said=(*new.parameters, *(name for name in carried if name not in before.ungrounded)),
        carried=tuple(carried),
    )


def with_pronouns(step: Heard, filling: Filling, earlier: Sequence[Heard]) -> Heard:
    """In "return the abacus and lend it to Maya", "it" is the toy of the step before."""
    said, last = set(filling.utterance.said), earlier[-1].parameters if earlier else {}
    meant = {
        name: last[name]
        for name, field in filling.fields.items()
        if field.is_needed and field.type == Type.STRING and not field.is_message
        if name in last and name not in (*step.parameters, *step.questions)
        if said & ({"him", "her"} if field.is_person else {"it", "them"})
    }
    return replace(step, parameters={**step.parameters, **meant}, said=(*step.said, *meant))


def amended(before: Step, filling: Filling, now: datetime) -> Heard:
    """What some words say of a step. A new hour keeps its day, and a new day its hour."""
    values, questions, unclear = filling.values, filling.questions, filling.unclear
    for name in filling.said:
        field, held = filling.fields[name], before.parameters.get(name)
        earlier = (
            f"{held[:10]} at {held[11:16]}" if isinstance(held, str) else before.unclear.get(name)
        )
        if field.type not in (Type.TIME, Type.DATETIME) or not earlier:
            continue
        reply = _on_the_same_side(filling.words(name), held)
        tried = completions(earlier, reply) if field.type == Type.DATETIME else [reply]
        for each in tried:
            with suppress(Unclear):
                values[name] = moment(field, each, filling.utterance.text, now)
                questions.pop(name, None)
                unclear.pop(name, None)
                break
        else:
            # It may be an hour that needs am or pm.
            if field.type == Type.DATETIME and find_numbers(reply.split()[0]):
                unclear[name] = tried[1]
    return Heard(before.action, values, questions, unclear, unheeded=filling.unheeded)


def _on_the_same_side(reply: str, held: object) -> str:
    """After 6 pm, "make it 7" is 7 pm. An hour that is far from the old one stays in doubt."""
    clock = re.search(r"(\d\d):\d\d", held) if isinstance(held, str) else None
    bare = re.fullmatch(r"(?:at )?([1-9]\d?|[a-z]+)(?::\d\d)?", reply)
    hours = [n.value for n in find_numbers(bare[1]) if 1 <= n.value <= 12] if bare else []
    for side, offset in (("am", 0), ("pm", 12)):
        if clock and hours and abs(hours[0] % 12 + offset - int(clock[1])) <= NEAR_HOURS:
            return f"{reply} {side}"
    return reply


def not_carried(
    filling: Filling, arguments: Mapping[str, Any], plan: Sequence[Mapping[str, Any]]
) -> Iterator[str]:
    """What the person said, and a planner's step with these arguments leaves out or turns round.

    `plan` holds the arguments of all its steps.
    """
    planned = words(repr([list(step.values()) for step in plan]))
    # A delay may have become a date for which the reader saw no place.
    is_dated = any(
        field.type >= Type.DATE and name in arguments and name not in filling.said
        for name, field in filling.fields.items()
    )
    if not is_dated:
        yield from (phrase for phrase in filling.unheeded if not has_run(planned, words(phrase)))
    for name, said in filling.said.items():
        if said.value is None or not said.spans:
            continue
        field, theirs = filling.fields[name], arguments.get(name)
        phrase = filling.words(name)
        taken_back = any(words(str(theirs)) == words(each) for each in filling.overruled)
        if theirs is None:
            differs = not has_run(planned, words(phrase))
        else:
            differs = (
                field.type in (Type.ENUM, Type.BOOLEAN, Type.INTEGER, Type.NUMBER)
                and theirs != said.value
            )
        if (taken_back and theirs != said.value) or (
            differs and filling.share(name) >= CONTRADICTED
        ):
            yield phrase
