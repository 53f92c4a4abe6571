"""What a schema says about one place in a value, seen through references and branches."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from intent_gate.catalog.schema import Schema, follow
from intent_gate.validation.checker import declarations

TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_ANY = frozenset(TYPES.values())
_REST = ("additionalProperties", "unevaluatedProperties")
_BRANCHING = frozenset({"anyOf", "oneOf", "if", "dependentSchemas"})

Choose = Callable[[Schema], Sequence[Any]]
"""Picks, from a schema's branches, those that count."""


def all_branches(schema: Schema) -> list[Any]:
    return [
        *schema.get("anyOf", ()),
        *schema.get("oneOf", ()),
        *(schema[key] for key in ("then", "else") if key in schema),
        *schema.get("dependentSchemas", {}).values(),
    ]


class Shape:
    def __init__(self, schemas: Sequence[Any], root: Schema, choose: Choose = all_branches) -> None:
        self._schemas = schemas
        self._root = root
        self.parts = list(self._flatten(schemas, choose, set()))
        self.properties = {key: None for part in self.parts for key in part.get("properties", ())}
        self.branches = any(_BRANCHING & part.keys() for part in self.parts)
        self._children: dict[str | int, Shape] = {}

    def narrowed(self, choose: Choose) -> "Shape":
        return Shape(self._schemas, self._root, choose)

    def member(self, key: str) -> "Shape":
        if (shape := self._children.get(key)) is None:
            schemas: list[Any] = []
            for part in self.parts:
                schemas += declarations(part, key) or [part[k] for k in _REST if part.get(k)]
            shape = Shape(schemas, self._root)
            if key in self.properties:  # other keys are the model's, and could fill the memory
                self._children[key] = shape
        return shape

    def item(self, index: int) -> "Shape":
        index = min(index, self._positions)
        if index not in self._children:
            schemas = [p[index] if index < len(p) else rest for p, rest in map(_items, self.parts)]
            self._children[index] = Shape(schemas, self._root)
        return self._children[index]

    def allows(self, key: str) -> bool:
        """Whether an object here may have the key."""
        return key in self.properties or self._open or any(declarations(p, key) for p in self.parts)

    @cached_property
    def types(self) -> frozenset[str]:
        """The JSON types that a value here may have."""
        stated = [t for schema in self._schemas if (t := self._types(schema, ())) != _ANY]
        return frozenset().union(*stated) if stated else _ANY

    @cached_property
    def required(self) -> frozenset[str]:
        lists = (part.get("required") for part in self.parts)
        return frozenset(key for keys in lists if isinstance(keys, list) for key in keys)

    @cached_property
    def choices(self) -> list[Any]:
        """The values that the schema itself spells out."""
        return [value for part in self.parts for value in _choices(part) or ()]

    @cached_property
    def description(self) -> str:
        return next((part["description"] for part in self.parts if "description" in part), "")

    @cached_property
    def _open(self) -> bool:
        if any(part.get(key, False) is not False for part in self.parts for key in _REST):
            return True
        # A parameter that is just `type: object` could hold nothing at all if it were closed.
        listed = any("properties" in part or "patternProperties" in part for part in self.parts)
        return not listed and not any(schema is self._root for schema in self._schemas)

    @cached_property
    def _positions(self) -> int:
        return max((len(_items(part)[0]) for part in self.parts), default=0)

    def _flatten(self, schemas: Sequence[Any], choose: Choose, seen: set[int]) -> Iterator[Schema]:
        for schema in schemas:
            if isinstance(schema, dict) and id(schema) not in seen:
                seen.add(id(schema))
                yield schema
                yield from self._flatten([*self._conjuncts(schema), *choose(schema)], choose, seen)

    def _conjuncts(self, schema: Schema) -> list[Any]:
        """The schemas that hold whenever this one does."""
        target = [follow(schema["$ref"], self._root)] if "$ref" in schema else []
        return [*target, *schema.get("allOf", ())]

    def _types(self, schema: Any, trail: tuple[int, ...]) -> frozenset[str]:
        if not isinstance(schema, dict) or id(schema) in trail:
            return _ANY
        trail, types = (*trail, id(schema)), _ANY
        if stated := schema.get("type"):
            names = {stated} if isinstance(stated, str) else set(stated)
            types &= names | ({"integer"} if "number" in names else set())
        if (choices := _choices(schema)) is not None:
            names = {TYPES.get(type(choice), "") for choice in choices}
            types &= names | ({"integer"} if "number" in names else set())
        for conjunct in self._conjuncts(schema):
            types &= self._types(conjunct, trail)
        for key in ("anyOf", "oneOf"):
            if key in schema:
                types &= frozenset().union(*(self._types(b, trail) for b in schema[key]))
        return types


def _choices(schema: Schema) -> list[Any] | None:
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _items(schema: Schema) -> tuple[list[Any], Any]:
    """An array's schemas by position, and that of the rest, in the new spelling or the old."""
    if isinstance(items := schema.get("items"), list):
        return items, schema.get("additionalItems")
    return schema.get("prefixItems", []), items
