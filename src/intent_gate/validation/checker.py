"""jsonschema, with the keywords replaced that are inexact or that a value can make slow."""

from collections.abc import Iterator
from contextvars import ContextVar
from fractions import Fraction
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import extend, validator_for
from referencing import Registry

from intent_gate.catalog.patterns import matcher
from intent_gate.catalog.schema import Schema, subschemas, with_nullable
from intent_gate.validation.formats import conforms

Errors = Iterator[ValidationError]

_verdicts: ContextVar[tuple[object, dict[tuple[str, int], bool]]] = ContextVar("verdicts")
"""The value being checked, and which parts of it each reference has accepted or refused."""


class Checker:
    """One action's schema, ready to use. ValueError if it could not be checked in linear time."""

    def __init__(self, schema: Schema) -> None:
        self.schema = with_nullable(schema)
        parts = list(subschemas(self.schema))
        for part in parts:
            part.pop("$schema", None)  # on meeting it, jsonschema goes back to its own keywords
            for pattern in (part.get("pattern"), *part.get("patternProperties", ())):
                try:
                    if pattern is not None:
                        matcher(pattern)
                except ValueError as error:
                    raise ValueError(f"the pattern `{pattern}` cannot be run: {error}") from None
        if {"patternProperties", "unevaluatedProperties"} <= {k for part in parts for k in part}:
            raise ValueError("`unevaluatedProperties` would run `patternProperties` unbounded")
        draft = _hardened(validator_for(schema, Draft202012Validator))
        self._validator = draft(self.schema, registry=Registry())

    def errors(self, value: Any, part: Any = None) -> list[ValidationError]:
        """What the schema, or one part of it, finds wrong with a value."""
        validator = self._validator if part is None else self._validator.evolve(schema=part)
        token = _verdicts.set((value, {}))
        try:
            return list(validator.iter_errors(value))
        finally:
            _verdicts.reset(token)


@cache
def _hardened(draft: Any) -> Any:
    follow = draft.VALIDATORS["$ref"]

    def reference(validator: Any, target: str, value: Any, schema: Schema) -> Errors:
        # Without this memory, a recursive union takes time exponential in the value's depth.
        whole, known = _verdicts.get()
        key = target, id(value)
        if value is whole or key not in known:
            errors = list(follow(validator, target, value, schema))
            known[key] = not errors
            yield from errors
        elif not known[key]:
            yield ValidationError("refused before")

    keywords = {
        "$ref": reference,
        "additionalProperties": _additional_properties,
        "format": _format,
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "uniqueItems": _unique_items,
    }
    return extend(draft, keywords)  # type: ignore[no-untyped-call]


def declarations(schema: Schema, key: str) -> list[Any]:
    """The schemas that an object's schema gives a key, by name or by pattern."""
    found = [s for p, s in schema.get("patternProperties", {}).items() if matcher(p)(key)]
    if key in schema.get("properties", ()):
        found.append(schema["properties"][key])
    return found


def _additional_properties(validator: Any, rest: Any, value: Any, schema: Schema) -> Errors:
    for key in value if isinstance(value, dict) else ():
        if declarations(schema, key):
            continue
        if rest is False:
            yield ValidationError("undeclared", path=[key])
        else:
            yield from validator.descend(value[key], rest, path=key)


def _pattern_properties(validator: Any, patterns: Schema, value: Any, _: Schema) -> Errors:
    for key in value if isinstance(value, dict) else ():
        for pattern, schema in patterns.items():
            if matcher(pattern)(key):
                yield from validator.descend(value[key], schema, path=key)


def _pattern(_: Any, pattern: str, value: Any, __: Schema) -> Errors:
    if isinstance(value, str) and not matcher(pattern)(value):
        yield ValidationError("no match")


def _format(_: Any, name: str, value: Any, __: Schema) -> Errors:
    if isinstance(value, str) and not conforms(value, name):
        yield ValidationError("wrong format")


def _multiple_of(validator: Any, step: float, value: Any, _: Schema) -> Errors:
    # As decimals: in binary, 19.99 is no multiple of 0.01.
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError("not a multiple")


def _unique_items(_: Any, unique: bool, value: Any, __: Schema) -> Errors:
    if unique and isinstance(value, list) and len(set(map(_hashable, value))) < len(value):
        yield ValidationError("repeated items")


def _hashable(value: Any) -> object:
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return (bool, value) if isinstance(value, bool) else value
