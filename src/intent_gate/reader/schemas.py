"""A catalog's actions and JSON Schemas, as the reader is shown them."""

from typing import Any

from intent_gate.catalog import Action
from intent_gate.reader import inputs
from intent_gate.reader.inputs import Type
from intent_gate.reader.reader import Parameter

MAX_OPTIONS = 24
"""A longer enum is a list of names: the reader finds the words, and they are looked up."""

_FORMATS = {
    "date": Type.DATE,
    "time": Type.TIME,
    "date-time": Type.DATETIME,
    "duration": Type.DURATION,
}
_TYPES = {
    "integer": Type.INTEGER,
    "number": Type.NUMBER,
    "boolean": Type.BOOLEAN,
    "array": Type.LIST,
}


def words_of(name: str, action: Action) -> list[str]:
    fields = [
        str(word)
        for key, schema in action.properties.items()
        for word in (key, *options_of(schema)[:5])
    ]
    return inputs.action_words(name, action.description, fields)


def options_of(schema: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(value for value in schema.get("enum", ()) if value is not None)


def type_of(schema: dict[str, Any]) -> Type:
    if options := options_of(schema):
        return Type.ENUM if len(options) <= MAX_OPTIONS else Type.STRING
    return _FORMATS.get(str(schema.get("format")), _TYPES.get(str(schema.get("type")), Type.STRING))


def parameter_of(name: str, schema: dict[str, Any]) -> Parameter:
    kind = type_of(schema)
    options = (True, False) if kind == Type.BOOLEAN else options_of(schema) * (kind == Type.ENUM)
    return Parameter(name, str(schema.get("description", "")), kind, options)
