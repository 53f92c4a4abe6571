"""An action's parameters, by the way that each is filled."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from intent_gate.catalog import Action
from intent_gate.catalog.schema import unwrap
from intent_gate.language.roles import role
from intent_gate.reader import Parameter
from intent_gate.reader.inputs import Type
from intent_gate.reader.schemas import options_of, parameter_of
from intent_gate.text import spoken_name

Names = Mapping[str, Sequence[str]]
"""The values that a parameter may have, each with the other words for it."""

_PERSONS = ("name", "recipient", "payee")
_NAMED = re.compile(
    r"\b(room|area|zone|person|people|contact|member|user|recipient|payee|assignee|owner|who|to|"
    r"by|for|name|device|city|location)s?$"
)


@dataclass(frozen=True)
class Field:
    parameter: Parameter
    schema: dict[str, Any]
    occasion: str
    """The action's description, in which "dinner" or "wake" may settle an hour."""
    item: "Field | None"
    """What a list holds."""
    is_nested: bool
    """It is an object, or a list of objects or lists."""
    is_written: bool
    """A language model writes it: it is nested or composed."""
    is_needed: bool
    """It is required or composed."""
    names: Names
    """Empty unless its values are listed."""
    is_strict: bool
    """Its values are names of things, so that words which match none are not a synonym."""

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def type(self) -> Type:
        return self.parameter.type

    @property
    def is_message(self) -> bool:
        is_free = self.type == Type.STRING and not (self.names or self.is_strict)
        return is_free and role(self.name, self.schema) == "words"

    @property
    def is_person(self) -> bool:
        return role(self.name, self.schema) == "person" or self.name in _PERSONS

    @property
    def about(self) -> str:
        return f"{self.name} {self.parameter.description}"


def fields_of(action: Action, given: Mapping[str, Names] | None = None) -> list[Field]:
    """`given` holds the application's names for today, by parameter."""
    return [
        _field(name, schema, action, (given or {}).get(name))
        for name, schema in action.properties.items()
    ]


def _field(
    name: str, schema: dict[str, Any], action: Action, given: Names | None, inner: bool = False
) -> Field:
    parameter, item = parameter_of(name, schema), None
    if parameter.type == Type.LIST and not inner:
        items = {"description": parameter.description} | unwrap(
            schema.get("items"), action.parameters
        )
        item = _field(name, items, action, given, inner=True)
    aliases = action.aliases.get(name, {})
    listed = {
        option: aliases.get(option, ()) for option in options_of(schema) if isinstance(option, str)
    }
    is_nested = (
        schema.get("type") == "object"
        or (inner and parameter.type == Type.LIST)
        or bool(item and item.is_nested)
    )
    return Field(
        parameter,
        schema,
        action.description,
        item,
        is_nested,
        is_written=is_nested or name in action.composed,
        is_needed=name in (*action.required, *action.composed),
        names=listed if given is None else given,
        is_strict=given is not None
        or (
            bool(listed) and (name in action.destination or bool(_NAMED.search(spoken_name(name))))
        ),
    )
