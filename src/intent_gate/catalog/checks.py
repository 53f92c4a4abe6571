"""Finding the mistakes in an action's schema while their author is still looking."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend, validator_for
from jsonschema_specifications import REGISTRY
from referencing import Registry

from intent_gate.catalog.patterns import matcher
from intent_gate.catalog.schema import Schema, follow, walk, with_nullable
from intent_gate.config import invalid
from intent_gate.config.yamlfile import KeyPath
from intent_gate.errors import suggest

_KEYWORDS = frozenset(word for uri in REGISTRY for word in REGISTRY.contents(uri)["properties"])
_OPENAPI = frozenset({"example", "nullable", "discriminator"})
_MEANT = {"min": "minimum", "max": "maximum", "regex": "pattern", "choices": "enum"}
_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
_SPELLINGS = {"str": "string", "text": "string", "int": "integer", "float": "number"}
_SPELLINGS |= {"bool": "boolean", "list": "array", "dict": "object"}
_AT: KeyPath = ("parameters",)
_FORMATS = FormatChecker(())


@_FORMATS.checks("regex", raises=re.error)
def _is_pattern(pattern: object) -> bool:
    """Python's `re` is only the second judge, since it lacks the likes of `\\p{L}`."""
    try:
        return not isinstance(pattern, str) or bool(matcher(pattern))
    except ValueError:
        return bool(re.compile(str(pattern)))  # the gate will say why it cannot run this one


def _pattern(_: Any, pattern: str, value: Any, __: Schema) -> Iterator[ValidationError]:
    with suppress(ValueError):
        if isinstance(value, str) and not matcher(pattern)(value):
            yield ValidationError(f"{value!r} does not match {pattern!r}")


def check_schema(schema: Schema) -> None:
    """Refuse a schema that is invalid, would need fetching, or has a keyword misspelt."""
    for path, part in walk(schema, _AT):
        _check_keywords(part, path)
        _check_type(part, path)
    _check_against_metaschema(schema, schema, _AT)
    if schema.get("type", "object") != "object":
        raise invalid("`parameters` must have `type: object`", at=(*_AT, "type"))
    references = [(path, part) for path, part in walk(schema, _AT) if "$ref" in part]
    for path, part in references:
        _check_reference(part["$ref"], schema, (*path, "$ref"))
    for path, part in references:
        if _leads_back(part, schema):
            raise invalid(f"`$ref: {part['$ref']}` leads back to itself", at=(*path, "$ref"))
    for path, part in walk(schema, _AT):
        _check_enum(part, path)


def check_example(value: Any, schema: Schema, root: Schema, at: KeyPath) -> None:
    """Examples are shown to the model, so one that the schema refuses would teach it to fail."""
    whole = _on_re2(_dialect(root))(with_nullable(root), registry=Registry())
    validator = whole.evolve(schema=with_nullable(schema))
    if error := best_match(validator.iter_errors(value)):
        hint = None
        if error.validator == "enum":
            hint = suggest(value, map(str, error.validator_value))
        elif error.validator_value == "string":
            hint = "put it in quotes"
        raise invalid(f"the example's `{at[-1]}` is not valid: {error.message:.200}", hint, at=at)


@cache
def _on_re2(dialect: Any) -> Any:
    return extend(dialect, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def _dialect(root: Schema) -> Any:
    if not isinstance(root.get("$schema"), str):
        return Draft202012Validator
    return validator_for(root, Draft202012Validator)


def _check_against_metaschema(schema: Any, root: Schema, at: KeyPath) -> None:
    try:
        _dialect(root).check_schema(schema, format_checker=_FORMATS)
    except SchemaError as found:
        path = (*at, *found.absolute_path)
        hint = None
        if path[-1] == "required":
            hint = "list the names beside `properties`: `required: [a, b]`"
        elif len(path) > 2 and path[-2] == "properties":
            hint = f"describe it with a schema: `{path[-1]}: {{type: string}}`"
        name = ".".join(map(str, path))
        message = f"`{name}` is not valid JSON Schema: {found.message:.200}"
        raise invalid(message, hint, at=path) from None


def _check_keywords(part: Schema, path: KeyPath) -> None:
    # JSON Schema ignores keywords that it does not know, so `maximun` would check nothing.
    for word in map(str, part):
        if word in _KEYWORDS or word in _OPENAPI or word.startswith("x-"):
            continue
        hint = suggest(_MEANT.get(word, word), _KEYWORDS, closeness=0.84)
        if not hint and path == _AT and "properties" not in part:
            hint = "list parameters under `properties`"
        if hint:
            raise invalid(f"unknown JSON Schema keyword `{word}`", hint, at=path, key=word)


def _check_type(part: Schema, path: KeyPath) -> None:
    given = part.get("type", [])
    for name in given if isinstance(given, list) else [given]:
        if name is None:
            raise invalid("a type's name is text", 'write "null" in quotes', at=(*path, "type"))
        if isinstance(name, str) and name not in _TYPES:
            hint = suggest(_SPELLINGS.get(name.lower(), name), _TYPES)
            raise invalid(f"unknown type `{name}`", hint, at=(*path, "type"))


def _check_enum(part: Schema, path: KeyPath) -> None:
    if part.get("type") == "string" and isinstance(values := part.get("enum"), list):
        for index, value in enumerate(values):
            if value is not None and not isinstance(value, str):
                message = f"`{value}` can never match `type: string`"
                raise invalid(message, "put it in quotes", at=(*path, "enum", index))


def _check_reference(reference: Any, root: Schema, at: KeyPath) -> None:
    if not isinstance(reference, str) or (reference != "#" and not reference.startswith("#/")):
        message = f"`$ref: {reference}` points outside the schema, and nothing is fetched"
        raise invalid(message, "move the definition under `$defs`, and write '#/$defs/…'", at=at)
    if not isinstance(target := follow(reference, root), dict | bool):
        raise invalid(f"`$ref: {reference}` points at no schema", at=at)
    if root.get("$schema") or not reference.startswith("#/$defs/"):
        _check_against_metaschema(target, root, (*_AT, *reference.split("/")[1:]))


def _leads_back(start: Schema, root: Schema) -> bool:
    """Whether validation would come back to `start` without having moved into the value."""
    seen: set[int] = set()
    waiting = list(_applied_in_place(start, root))
    while waiting:
        if isinstance(part := waiting.pop(), dict) and id(part) not in seen:
            seen.add(id(part))
            waiting += _applied_in_place(part, root)
    return id(start) in seen


def _applied_in_place(part: Schema, root: Schema) -> Iterator[Any]:
    if "$ref" in part:
        yield follow(part["$ref"], root)
    for key in ("allOf", "anyOf", "oneOf", "not", "if", "then", "else"):
        yield from inner if isinstance(inner := part.get(key), list) else [inner]
