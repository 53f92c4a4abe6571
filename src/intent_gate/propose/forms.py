"""The prompt in which the model fills one action's parameters: a form, with worked examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from intent_gate.catalog import Action, Case, Catalog
from intent_gate.config import Document
from intent_gate.models import Message
from intent_gate.propose.fields import Field, fields_of
from intent_gate.propose.whole import bare_request, summary

SOURCE = files(__package__).joinpath("prompts/fill.yaml").read_bytes()
SHOTS = 6

Shot = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Form:
    messages: list[Message]
    """Everything before the utterance. The last one ends where the utterance begins."""
    unsaid: float
    """The model's probability of "none" at which a value is left out."""


@cache
def _frame() -> tuple[str, list[Message]]:
    data = Document.from_bytes(SOURCE, "fill.yaml").data
    shown = Catalog({n: Action(**keys) for n, keys in data["demonstrations"]["actions"].items()})
    turns = [m for n in shown for m in _turns(shown[n], pick_shots(n, shown[n], shown.cases))[:-1]]
    return data["instructions"], turns


def form(name: str, action: Action, cases: Sequence[Case]) -> Form:
    instructions, demonstrations = _frame()
    shots = pick_shots(name, action, cases)
    # With no value in any example, the one below makes the model far too fond of "none".
    unsaid = 0.5 if shots else 0.8
    lead = [] if len(shots) >= SHOTS else demonstrations
    lacking = len(shots) < SHOTS or all(None not in values.values() for _, values in shots)
    if lacking and (bare := bare_request(action)):
        # Asking in the description's own words says no value, which shows how to leave one out.
        shots.insert(len(shots) // 2, (bare, dict.fromkeys(action.properties)))
    return Form([Message("system", instructions), *lead, *_turns(action, shots)], unsaid)


def pick_shots(name: str, action: Action, cases: Sequence[Case]) -> list[Shot]:
    """Short examples, taken in turn from each pattern of what is said and what is not."""
    patterns: dict[tuple[Any, ...], list[Shot]] = {}
    fields = fields_of(action)
    for case in cases:
        if len(case.expected) == 1 and case.expected[0].action == name and len(case.text) <= 160:
            values = case.expected[0].parameters
            if all(field.name in values for field in fields):
                pattern = tuple(
                    repr(values[f.name]) if f.kind == "option" else values[f.name] is None
                    for f in fields
                )
                patterns.setdefault(pattern, []).append((case.text, values))
    commonest = sorted(patterns.values(), key=len, reverse=True)
    rounds = (group[i] for i in range(SHOTS) for group in commonest if i < len(group))
    return list(rounds)[:SHOTS][::-1]


def _turns(action: Action, shots: list[Shot]) -> list[Message]:
    fields = fields_of(action)
    lines = [f"Form: {summary(action)}", *map(_describe, fields), ""]
    heading = "\n".join(lines)
    turns: list[Message] = []
    for text, values in shots:
        answer = "".join(f"{f.name}: {f.spell(values[f.name])}\n" for f in fields)
        turns += Message("user", f"{heading}Request: {text}"), Message("assistant", answer)
        heading = ""
    return [*turns, Message("user", f"{heading}Request:")]


def _describe(field: Field) -> str:
    notes = [" ".join(str(field.schema.get("description", "")).split())[:200]]
    if field.kind == "option":
        notes.append(f"One of: {', '.join(map(field.spell, field.options[:20]))}.")
    elif field.kind == "composed":
        notes.append("Write this in your own words.")
    elif field.kind == "json":
        notes.append(f"JSON {field.schema.get('type', 'value')}.")
    said = " ".join(filter(None, notes))
    return f"- {field.name}: {said}" if said else f"- {field.name}"
