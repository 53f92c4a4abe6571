"""Between the typed values that a handler receives and the JSON that the policy and a person see.

pydantic's serializers are no use here: they may rename, hide or rewrite what a model holds.
"""

import copy
import dataclasses
import json
from collections import deque
from collections.abc import Iterator, Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

from pydantic import AliasChoices, BaseModel, RootModel, TypeAdapter
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python


def as_json(value: Any, said: Any = None) -> Any:
    """What a value holds. `said` is what it was made from, and stands in if it has no JSON form."""
    if value is None or type(value) in (str, bool, int):
        return value
    if isinstance(value, Enum | RootModel):
        return as_json(value.value if isinstance(value, Enum) else value.root, said)
    if hasattr(type(value), "get_secret_value"):  # a secret default is the program's, and stays so
        return str(value) if said is None else as_json(value.get_secret_value(), said)
    if (members := _members(value)) is not None:
        given = said if isinstance(said, dict) else {}
        pairs = ((key, as_json(members[key], given.get(key))) for key in _order(members, given))
        return {key: item for key, item in pairs if item is not None or key in given}
    if isinstance(value, set | frozenset):
        return sorted(map(as_json, value), key=repr)
    if isinstance(value, list | tuple | deque):
        return list(map(as_json, value, _aligned(said, len(value))))
    return said if isinstance(value, Iterator) else _scalar(value, said)


def restore(value: Any, shown: Any, said: Any) -> Any:
    """The value with `shown` put back where it has come out otherwise, as a new id or time does.

    Raises if that takes more than parsing a plain type.
    """
    now = as_json(value, said)
    if now == shown:
        return value
    if shown is None or (type(value) is type(now) and now == value and not isinstance(now, dict)):
        return shown
    if isinstance(shown, dict) and (members := _members(value)) is not None:
        given = said if isinstance(said, dict) else {}
        kept = {
            key: restore(item, shown[key], given.get(key)) if key in shown else item
            for key, item in members.items()
        }
        if isinstance(value, Mapping):
            return dict(zip(value, kept.values(), strict=True))
        value = copy.copy(value)
        for key, attribute in attributes(type(value)).items():
            object.__setattr__(value, attribute, kept[key])
        return value
    if type(value) in (list, tuple):
        triples = zip(value, shown, _aligned(said, len(value)), strict=True)
        return type(value)(restore(*triple) for triple in triples)
    return TypeAdapter(type(value)).validate_json(json.dumps(shown))


def attributes(kind: Any) -> dict[str, str]:
    """A model's or a dataclass's attributes, by the keys that its JSON Schema has for them."""
    if issubclass(kind, BaseModel):
        fields = kind.model_fields
    elif not (fields := getattr(kind, "__pydantic_fields__", {})):
        return {field.name: field.name for field in dataclasses.fields(kind)}
    return {_key(field) or name: name for name, field in fields.items()}


def _key(field: FieldInfo) -> str | None:
    alias = field.validation_alias or field.alias
    choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return next((choice for choice in choices if isinstance(choice, str)), None)


def _members(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Mapping):
        return {str(as_json(key)): item for key, item in value.items()}
    if isinstance(value, BaseModel) or dataclasses.is_dataclass(type(value)):
        own = {key: getattr(value, name, None) for key, name in attributes(type(value)).items()}
        return own | (getattr(value, "model_extra", None) or {})
    return None


def _order(members: dict[str, Any], given: dict[str, Any]) -> list[str]:
    """What was said comes first, in the order in which it was said."""
    return [key for key in given | members if key in members]


def _aligned(said: Any, length: int) -> list[Any]:
    return said if isinstance(said, list) and len(said) == length else [None] * length


def _scalar(value: Any, said: Any) -> Any:
    if isinstance(value, Decimal) and value.is_finite() and Decimal(repr(float(value))) == value:
        value = float(value)  # as text, no bound of a rule could be held against it
    try:
        plain = to_jsonable_python(value, inf_nan_mode="strings")
    except ValueError:
        return said
    return said if plain == said and not isinstance(said, bool) else plain
