"""Reading an action's JSON Schema."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from jsonschema_specifications import REGISTRY

from intent_gate.config import invalid
from intent_gate.errors import suggest

Schema = dict[str, Any]

_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_NESTED = (
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
)
_KEYWORDS = frozenset(word for uri in REGISTRY for word in REGISTRY.contents(uri)["properties"])


def check_schema(schema: Schema) -> None:
    """Refuse a schema that is invalid, would need fetching, or has a keyword misspelt."""
    try:
        validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        where = ".".join(map(str, ("parameters", *error.path)))
        message = f"`{where}` is not valid JSON Schema: {error.message}"
        raise invalid(message, key="parameters") from None
    if schema.get("type", "object") != "object":
        raise invalid("`parameters` must have `type: object`", key="parameters")
    for part in subschemas(schema):
        if "$ref" in part:
            _follow(part["$ref"], schema)
        # JSON Schema ignores keywords that it does not know, so `maximun` would check nothing.
        for word in part.keys() - _KEYWORDS:
            if part is schema and isinstance(part[word], dict) and "properties" not in part:
                message = f"`{word}` is not a JSON Schema keyword"
                raise invalid(message, "list parameters under `properties`", key="parameters")
            if not word.startswith("x-") and (hint := suggest(word, _KEYWORDS, closeness=0.84)):
                raise invalid(f"unknown JSON Schema keyword `{word}`", hint, key="parameters")


def subschemas(schema: Any) -> Iterator[Schema]:
    """A schema and every schema within it."""
    if isinstance(schema, list):
        for item in schema:
            yield from subschemas(item)
    elif isinstance(schema, dict):
        yield schema
        for key in _MAPS:
            yield from subschemas(list(schema.get(key, {}).values()))
        for key in _NESTED:
            yield from subschemas(schema.get(key))


def unwrap(schema: Any, root: Schema) -> Schema:
    """The schema that a `$ref`, or an `anyOf` with null, stands for. `const` becomes `enum`."""
    result = dict(schema) if isinstance(schema, dict) else {}
    for _ in range(16):  # references may form a ring
        branches = [b for b in result.get("anyOf", ()) if b != {"type": "null"}]
        if "$ref" in result:
            inner = _follow(result.pop("$ref"), root)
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


def _follow(reference: str, root: Schema) -> Any:
    if reference != "#" and not reference.startswith("#/"):
        message = f"`$ref: {reference}` points outside the schema, and nothing is fetched"
        raise invalid(message, "move the definition under `$defs`", key="parameters")
    target: Any = root
    try:
        for part in unquote(reference).split("/")[1:]:
            key = part.replace("~1", "/").replace("~0", "~")
            target = target[int(key) if isinstance(target, list) else key]
    except (LookupError, TypeError, ValueError):
        raise invalid(f"`$ref: {reference}` points at nothing", key="parameters") from None
    return target
