"""Filling in a schema's defaults, at every depth that a call reaches."""

from collections.abc import Callable
from typing import Any

from intent_gate.catalog.schema import Schema, subschemas
from intent_gate.catalog.typed_values import as_json
from intent_gate.validation.checker import Checker
from intent_gate.validation.coercion import coerce
from intent_gate.validation.shape import TYPES, Shape

Narrow = Callable[[Shape, Any], Shape]
"""Leaves a shape only the branches that a value fits."""


class Defaults:
    def __init__(self, checker: Checker, narrow: Narrow) -> None:
        self._checker = checker
        self._narrow = narrow
        self._any = any(part.get("default") is not None for part in subschemas(checker.schema))
        self._usable: dict[int, Any] = {}

    def fill(self, value: Any, shape: Shape, within: tuple[int, ...] = ()) -> Any:
        """`within` are the defaults being filled, which a recursive schema would repeat forever."""
        if not self._any or not isinstance(value, dict | list):
            return value
        if shape.branches:
            shape = self._narrow(shape, value)
        if isinstance(value, list):
            return [self.fill(item, shape.item(i), within) for i, item in enumerate(value)]
        filled = {key: self.fill(item, shape.member(key), within) for key, item in value.items()}
        for key in shape.properties:
            if key in value or key in shape.required:
                continue
            member = shape.member(key)
            part = next((part for part in member.parts if "default" in part), None)
            if part is None or id(part) in within:
                continue
            if (default := self._default(part, member)) is not None:
                filled[key] = self.fill(default, member, (*within, id(part)))
        return filled

    def _default(self, part: Schema, shape: Shape) -> Any:
        """None for one that its own schema refuses, like "today" for a date: that is a remark."""
        if id(part) not in self._usable:
            value = as_json(part["default"])
            if TYPES.get(type(value)) not in shape.types:
                value = coerce(value, shape.types, untyped=False)
            self._usable[id(part)] = None if self._checker.errors(value, part) else value
        return self._usable[id(part)]
