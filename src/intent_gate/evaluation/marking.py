"""Holding a decision's parameters against a case's labels."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from intent_gate.catalog import Action, Case, Catalog
from intent_gate.decision import Decision
from intent_gate.evaluation.results import ParameterMark

_OPENERS = frozenset({"a", "an", "at", "for", "from", "in", "my", "on", "the", "to"})
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def same_value(got: object, wanted: object) -> bool:
    """Equality, except that "In the Kitchen." says the same as "kitchen"."""
    if isinstance(got, str) and isinstance(wanted, str):
        return _gist(got) == _gist(wanted)
    return got == wanted


def mark_parameters(case: Case, decision: Decision, catalog: Catalog) -> Iterator[ParameterMark]:
    if [step.action for step in decision.steps] != [step.action for step in case.expected]:
        return
    for number, (step, expected) in enumerate(zip(decision.steps, case.expected, strict=True)):
        action = catalog[step.action]
        for name, wanted in expected.parameters.items():
            yield ParameterMark(
                step=number,
                action=step.action,
                name=name,
                type=_type(action, name, wanted),
                said=wanted is not None,
                destination=name in action.destination,
                right=same_value(step.parameters.get(name), wanted),
            )


def parameter_types(case: Case, catalog: Catalog) -> list[str]:
    return sorted(
        {
            _type(catalog[step.action], name, value)
            for step in case.expected
            for name, value in step.parameters.items()
            if value is not None
        }
    )


def _gist(value: str) -> list[str]:
    folded = normalize("NFC", value).lower().removesuffix("'s")
    parts = [part for part in re.split(r"\W+", folded) if part]
    # The last word stays whatever it is: "on" is a value of its own.
    while len(parts) > 1 and parts[0] in _OPENERS:
        del parts[0]
    return parts


def _type(action: Action, name: str, label: object) -> str:
    schema = action.properties.get(name, {})
    if "enum" in schema:
        return "enum"
    declared = schema.get("type")
    return declared if isinstance(declared, str) else _JSON_TYPES.get(type(label), "string")
