"""A call's parameters as they will be checked, shown and run."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from intent_gate.errors import Failure
from intent_gate.repairs import Repair
from intent_gate.text import is_encodable
from intent_gate.validation.blanks import is_meant
from intent_gate.validation.coercion import coerce
from intent_gate.validation.error_messages import ErrorMessages, Path
from intent_gate.validation.placeholders import is_placeholder, is_schema
from intent_gate.validation.shape import TYPES, Shape


@dataclass(slots=True)
class Normalizer:
    """Copies one call's parameters, with lossless repairs and without placeholders."""

    messages: ErrorMessages
    nesting: int
    utterance: str | None
    untyped: bool
    repairs: list[Repair]
    destination: tuple[str, ...] = ()
    leaves: list[tuple[str, str | float]] = field(default_factory=list)
    """Each string and number that the schema does not spell out, with its parameter."""

    def members(self, value: Mapping[str, Any], shape: Shape, path: Path = ()) -> dict[str, Any]:
        normalized = {}
        for key, item in value.items():
            if not isinstance(key, str) or not is_encodable(key):
                raise self.messages.about(path, "must have text for keys")
            if not shape.allows(key):
                raise self.messages.undeclared((*path, key))
            member = shape.member(key)
            if key in shape.required and self._is_no_value(item, key, member):
                self.repairs.append("blank_omitted")
                continue
            item = self._value(item, member, (*path, key))
            if item is None and "null" not in member.types:
                self.repairs.append("null_omitted")
            else:
                normalized[key] = item
        return normalized

    def _is_no_value(self, value: Any, name: str, shape: Shape) -> bool:
        if not isinstance(value, str) or value.strip():
            return False
        # In "send an empty email", it is not the address that is meant to be empty.
        return not is_meant(
            value, name, shape, None if name in self.destination else self.utterance
        )

    def _value(self, value: Any, shape: Shape, path: Path) -> Any:
        self._check_scalar(value, path)
        untyped = self.untyped and len(path) == 1
        if untyped and value == "null" and "null" in shape.types:
            return None
        if TYPES.get(type(value)) not in shape.types:
            if (coerced := coerce(value, shape.types, untyped)) is not value and not untyped:
                self.repairs.append("coerced")
            value = coerced
        if isinstance(value, str):
            if is_placeholder(value, str(path[-1]), shape, self.utterance):
                raise self._placeholder(path)
        elif value is None or isinstance(value, bool):
            return value
        elif not isinstance(value, int | float):
            return self._container(value, shape, path)
        if value not in shape.choices:
            self.leaves.append((str(path[0]), value))
        return value

    def _check_scalar(self, value: Any, path: Path) -> None:
        # An edit, or JSON inside a string, has not been through the parser; NaN passes any bound.
        if isinstance(value, str):
            if not is_encodable(value):
                raise self.messages.about(path, "has a lone surrogate")
        elif isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
            raise self.messages.about(path, "must be a finite number")

    def _container(self, value: Any, shape: Shape, path: Path) -> Any:
        if len(path) >= self.nesting:
            raise self.messages.about(path[:1], "is nested too deeply", "too_deep")
        if isinstance(value, list | tuple):
            return [self._value(item, shape.item(i), (*path, i)) for i, item in enumerate(value)]
        if not isinstance(value, dict):
            raise self.messages.about(path, "must be a JSON value")
        if is_schema(value, shape):
            raise self._placeholder(path)
        return self.members(value, shape, path)

    def _placeholder(self, path: Path) -> Failure:
        return self.messages.about(path, "is a placeholder, not a value", "placeholder")
