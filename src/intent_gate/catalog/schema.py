"""Reading an action's JSON Schema."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any
from urllib.parse import unquote

from intent_gate.config.yamlfile import KeyPath

Schema = dict[str, Any]

_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_NESTED = (
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("additionalItems", "unevaluatedItems"),
)


def walk(schema: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Schema]]:
    """A schema and every schema within it, each with its path."""
    if isinstance(schema, list):
        for index, item in enumerate(schema):
            yield from walk(item, (*path, index))
    elif isinstance(schema, dict):
        yield path, schema
        for key, value in list(schema.items()):
            if key in _NESTED:
                yield from walk(value, (*path, key))
            elif key in _MAPS and isinstance(value, dict):
                for name, inner in value.items():
                    yield from walk(inner, (*path, key, name))


def subschemas(schema: Any) -> Iterator[Schema]:
    """A schema and every schema within it."""
    return (part for _, part in walk(schema))


def with_nullable(schema: Schema) -> Schema:
    """A copy in which OpenAPI's `nullable: true` is said in JSON Schema's own words."""
    schema = deepcopy(schema)
    for part in list(subschemas(schema)):
        if part.pop("nullable", None) is not True:
            continue
        if (types := part.get("type")) and "null" not in types:
            part["type"] = [*([types] if isinstance(types, str) else types), "null"]
        if "enum" in part:
            part["enum"] = [*part["enum"], None]
        keys = part.keys() & {"$ref", "allOf", "anyOf", "oneOf", "const", "not"}
        if others := {key: part.pop(key) for key in sorted(keys)}:
            part["anyOf"] = [others, {"type": "null"}]
    return schema


def unwrap(schema: Any, root: Schema) -> Schema:
    """The schema that a `$ref`, or an `anyOf` with null, stands for. `const` becomes `enum`."""
    result = dict(schema) if isinstance(schema, dict) else {}
    for _ in range(16):  # references may form a ring
        branches = [b for b in result.get("anyOf", ()) if b != {"type": "null"}]
        if "$ref" in result:
            inner = follow(result.pop("$ref"), root)
        elif len(branches) == 1:
            inner = branches[0]
            del result["anyOf"]
        else:
            break
        result = {**inner, **result} if isinstance(inner, dict) else result
    if isinstance(types := result.get("type"), list) and len(kept := set(types) - {"null"}) == 1:
        result["type"] = kept.pop()
    if "const" in result:
        result["enum"] = [result["const"]]
    return result


def declared(schema: Schema, root: Schema) -> dict[str, Schema]:
    """The properties of an object's schema, unwrapped, with those of its branches."""
    schema = unwrap(schema, root)
    branches = [b for key in ("allOf", "anyOf", "oneOf") for b in schema.get(key, ())]
    return {
        name: unwrap(property_, root)
        for part in (*branches, schema)
        for name, property_ in unwrap(part, root).get("properties", {}).items()
    }


def follow(reference: str, root: Schema) -> Any:
    """What a reference within the schema points at, or None."""
    target: Any = root
    try:
        for part in unquote(reference).split("/")[1:]:
            key = part.replace("~1", "/").replace("~0", "~")
            target = target[int(key) if isinstance(target, list) else key]
    except (LookupError, TypeError, ValueError):
        return None
    return target
