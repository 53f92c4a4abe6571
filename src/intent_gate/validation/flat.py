"""A shortcut for flat schemas, the usual kind. It only ever says yes; jsonschema says why not."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from intent_gate.catalog.schema import Schema

_NOTES = frozenset({"title", "description", "default", "examples"})
_TYPES = {"string": (str,), "integer": (int,), "number": (int, float), "boolean": (bool,)}
_BOUNDS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}


class FlatSchema:
    def __init__(self, schema: Schema) -> None:
        self._flat = schema.keys() - _NOTES <= {
            *("type", "properties", "required", "additionalProperties", "$defs")
        }
        self._required = frozenset(schema.get("required", ()))
        self._tests = {key: _test(part) for key, part in schema.get("properties", {}).items()}

    def surely_accepts(self, parameters: Mapping[str, Any]) -> bool:
        if not self._flat or not parameters.keys() >= self._required:
            return False
        return all((test := self._tests.get(k)) and test(v) for k, v in parameters.items())


def _test(schema: Any) -> Callable[[Any], bool] | None:
    if not isinstance(schema, dict) or (types := _TYPES.get(str(schema.get("type")))) is None:
        return None
    if not schema.keys() - _NOTES <= {"type", *(_BOUNDS if int in types else ["enum"])}:
        return None
    if "enum" in schema:
        choices = [choice for choice in schema["enum"] if type(choice) in types]
        return lambda value: type(value) in types and value in choices
    bounds = [(holds, schema[key]) for key, holds in _BOUNDS.items() if key in schema]
    if any(isinstance(bound, bool) for _, bound in bounds):  # draft 4 means something else by it
        return None
    return lambda value: type(value) in types and all(holds(value, b) for holds, b in bounds)
