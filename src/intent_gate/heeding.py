"""Holding a plan to what the person said, whoever made it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from intent_gate.catalog import Action
from intent_gate.decision import Step
from intent_gate.errors import Failure
from intent_gate.language.questions import ask_another
from intent_gate.records import Call, Heard, Reading, ValidCall

if TYPE_CHECKING:
    from intent_gate.fill import Filler

UNASKED = 0.02
"""The probability below which a planner's action is not the one that the reader is sure of."""
SURE = 0.9


def acceptable(heard: Heard, action: Action, validate: Callable[[Call], object]) -> Heard:
    """A value that its schema refuses becomes a question, so that the request is not lost."""
    try:
        validate(Call(heard.action, heard.parameters))
    except Failure:
        kept, questions = dict(heard.parameters), dict(heard.questions)
        for name, value in heard.parameters.items():
            try:
                validate(Call(heard.action, {name: value}))
            except Failure:
                del kept[name]
                questions[name] = ask_another(name, action.properties.get(name, {}), value)
        return replace(heard, parameters=kept, questions=questions)
    return heard


def marked(call: ValidCall, heard: Heard) -> ValidCall:
    """A date that was worked out from the person's words is as grounded as the words."""
    return replace(
        call,
        missing=tuple(dict.fromkeys((*heard.questions, *call.missing))),
        ungrounded=tuple(name for name in call.ungrounded if name not in heard.said),
        questions=heard.questions,
        unclear=heard.unclear,
        carried=tuple(name for name in heard.carried if name in call.parameters),
    )


def revised(call: ValidCall, before: Step, edit: Heard | None) -> ValidCall:
    """What a person gave counts as said, and the rest keeps its marks: grounding it all afresh
    would let an edit of one parameter clear the marks of another."""
    edit = edit or Heard(call.action, {})
    edited = {*edit.parameters, *edit.questions}
    marks: dict[str, Any] = {
        mark: tuple(name for name in getattr(before, mark) if name not in edited)
        for mark in ("ungrounded", "pasted", "carried")
    }
    for key in ("questions", "unclear"):
        kept = {name: text for name, text in getattr(before, key).items() if name not in edited}
        marks[key] = kept | getattr(edit, key)
    return replace(
        call, missing=tuple(dict.fromkeys((*marks["questions"], *call.missing))), **marks
    )


def left_out(
    calls: Sequence[ValidCall], text: str, reading: Reading, filler: "Filler", now: datetime
) -> list[str]:
    """What the person said that another planner's steps do not honour."""
    from intent_gate.fill import steps

    routes, found = reading.routes, list(reading.unsupported)
    asked = [call.action for call in calls]
    for route in routes:
        chances = dict(route.candidates)
        if max(chances.values()) > SURE and all(chances.get(name, 0) < UNASKED for name in asked):
            found.append(route.text.rstrip(".!? "))
    # Where a planner made several steps of the same words, it is enough that one carries them.
    by_words: dict[str, list[list[str]]] = defaultdict(list)
    for index, call in enumerate(calls):
        own = [route for route in routes if route.candidates[0][0] == call.action]
        words, follows = text, None
        if len(own) == asked.count(call.action):
            route = own[asked[:index].count(call.action)]
            words, follows = route.text, route.follows
        if words.rstrip(".!? ") not in found:
            filling = filler.fill(call.action, words, now, follows)
            others = [each.arguments for each in calls]
            by_words[words].append(list(steps.not_carried(filling, call.arguments, others)))
    for first, *rest in by_words.values():
        found += (phrase for phrase in first if all(phrase in other for other in rest))
    return found
