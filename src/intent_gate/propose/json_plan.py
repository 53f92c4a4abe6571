"""Asking a model for a whole plan as JSON. Any backend can do this."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from intent_gate.catalog import Action, Catalog
from intent_gate.catalog.schema import declared, unwrap
from intent_gate.models import Message
from intent_gate.text import brief

INSTRUCTIONS = files(__package__).joinpath("prompts/plan.txt").read_text("utf-8").strip()
RETRY = files(__package__).joinpath("prompts/retry.txt").read_text("utf-8").strip()
LISTED = 24
"""A catalog up to this size is shown whole, so that its prompt never changes and stays cached."""
TALK = ("I had a long day", "my sister thinks we should move to the coast")
SHOTS = 4
MAX_DEPTH = 6

_KEPT = ("type", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")


Shot = tuple[str, list[Any]]


def first_shots(catalog: Catalog) -> dict[str, Shot]:
    """For each action, its first example that says a parameter."""
    shots: dict[str, Shot] = {}
    for case in catalog.cases:
        if len(case.expected) == 1 and (step := case.expected[0]).action not in shots:
            said = {key: value for key, value in step.parameters.items() if value is not None}
            if said:
                shots[step.action] = case.text, [{"action": step.action, "parameters": said}]
    return shots


def messages(
    catalog: Catalog, examples: Mapping[str, Shot], names: Sequence[str], text: str, note: str = ""
) -> list[Message]:
    """The prompt for a choice among `names`. Only its last message depends on the utterance."""
    listing = "\n".join(signature(name, catalog[name]) for name in names)
    system = INSTRUCTIONS.format(actions=listing) + (f"\n{note}" if note else "")
    shots = [examples[name] for name in names if name in examples][:SHOTS]
    for position, talk in enumerate(TALK):
        shots.insert(2 * position + 1, (talk, []))
    prompt = [Message("system", system)]
    for said_text, steps in shots:
        answer = json.dumps({"steps": steps}, ensure_ascii=False)
        prompt += Message("user", said_text), Message("assistant", answer)
    return [*prompt, Message("user", text)]


def signature(name: str, action: Action) -> str:
    parameters = (
        f"{key}: {'|'.join(map(str, schema['enum']))}" if "enum" in schema else key
        for key, schema in action.properties.items()
    )
    return f"- {name}({', '.join(parameters)}): {summary(action)}"


def summary(action: Action) -> str:
    return brief(action.description)


def bare_request(action: Action) -> str:
    """The action, asked for in its description's words and with no value said."""
    return summary(action).split(". ")[0].split(",")[0].rstrip(".").lower()


def listed(catalog: Catalog, likely: Sequence[str]) -> Sequence[str]:
    return list(catalog) if len(catalog) <= LISTED else likely


def plan_schema(catalog: Catalog, names: Sequence[str], max_steps: int) -> dict[str, Any]:
    step = {"anyOf": [_step_schema(name, catalog[name]) for name in names]}
    return _object({"steps": {"type": "array", "items": step, "maxItems": max_steps}}, ["steps"])


def _step_schema(name: str, action: Action) -> dict[str, Any]:
    # Nothing is required of the model: what it would have to invent becomes `clarify` instead.
    parameters = {**shape(action.parameters, action.parameters), "required": []}
    return _object({"action": {"enum": [name]}, "parameters": parameters}, ["action", "parameters"])


def shape(schema: Any, root: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """The part of a schema that every grammar engine understands. Validation does the rest."""
    schema = unwrap(schema, root)
    kept = {key: schema[key] for key in _KEPT if key in schema}
    if depth > MAX_DEPTH:
        return kept
    if (properties := declared(schema, root)) or depth == 0:
        inner = {key: shape(value, root, depth + 1) for key, value in properties.items()}
        return _object(inner, [key for key in schema.get("required", ()) if key in inner])
    if "items" in schema:
        kept["items"] = shape(schema["items"], root, depth + 1)
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        kept["anyOf"] = [shape(branch, root, depth + 1) for branch in branches]
    return kept


def _object(properties: Mapping[str, Any], required: list[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }
