"""An action with several numbers, which the reader easily gives to the wrong parameters."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from intent_gate.fill.candidates import Candidate
from intent_gate.fill.filler import Filling
from intent_gate.fill.values import value_of
from intent_gate.language.numbers import find_numbers
from intent_gate.language.tokens import Span
from intent_gate.language.unclear import Unclear
from intent_gate.reader.inputs import Type

SURE = 0.8


def in_doubt(filling: Filling) -> list[str]:
    """The parameters among which the numbers should be dealt out again, if any."""
    names = [
        name
        for name, field in filling.fields.items()
        if field.type in (Type.INTEGER, Type.NUMBER) and (field.is_needed or name in filling.said)
    ]
    said, spans = [name for name in names if name in filling.said], _spans(filling, names)
    if len(names) < 2 or len(spans) < 2 or filling.overruled or filling.questions:
        return []
    is_short = len(said) < min(len(names), len(spans))
    return names if is_short or any(filling.share(name) < SURE for name in said) else []


def dealt(filling: Filling, proposed: Mapping[str, Any], now: datetime) -> Filling:
    """With a model's numbers in place of the reader's. Only those that were said count, each
    once, and only if they are no fewer."""
    names = in_doubt(filling)
    free, found = _spans(filling, names), {}
    for name in (name for name in names if name in proposed):
        for span in free:
            with suppress(Unclear):
                value = value_of(filling.fields[name], filling.utterance, span, now)
                if value == proposed[name]:
                    found[name] = Candidate(1, value, (span,))
                    free.remove(span)
                    break
    others = {name: each for name, each in filling.said.items() if name not in names}
    if len(others) + len(found) < len(filling.said):
        return filling
    rivals = {**filling.rivals, **{n: [found.get(n, Candidate(1))] for n in names}}
    return replace(filling, said=others | found, rivals=rivals)


def _spans(filling: Filling, names: list[str]) -> list[Span]:
    """Where a number is said that no other parameter has."""
    taken = {i for name, each in filling.said.items() if name not in names for i in each.words}
    tokens, spans = filling.utterance.tokens, []
    for number in find_numbers(filling.utterance.text):
        words = [i for i, t in enumerate(tokens) if t.start < number.end and number.start < t.end]
        if words and taken.isdisjoint(words):
            spans.append((words[0], words[-1]))
    return spans
