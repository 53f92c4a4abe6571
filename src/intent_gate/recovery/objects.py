"""An output that is parsed already, copied into plain JSON values within the limits."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from intent_gate.config import Limits
from intent_gate.errors import Failure
from intent_gate.recovery.cursor import too_deep
from intent_gate.recovery.literals import MAX_DIGITS
from intent_gate.text import is_encodable

_LARGEST = 10**MAX_DIGITS


class _Foreign:
    """Stands for what JSON cannot hold. Responses have such metadata: timestamps, signatures."""

    def __init__(self, value: object) -> None:
        self.failure = _not_json(f"a value of type {type(value).__name__}")


def check_plain(value: object) -> None:
    """Refuse a part of `to_json`'s copy if any of it was not JSON."""
    if isinstance(value, _Foreign):
        raise value.failure
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            check_plain(item)


def to_json(output: object, limits: Limits) -> Any:
    """A copy that its owner cannot change. A cycle ends at the nesting limit."""
    room = limits.output_chars

    def copy(value: object, depth: int) -> Any:
        nonlocal room
        # Shared parts count each time that they are met, as they would in text.
        room -= 1 + (len(value) if isinstance(value, str) else 0)
        if room < 0:
            raise too_long(limits)
        if isinstance(value, Enum):
            value = value.value
        if value is None or isinstance(value, str | int | float):
            return _scalar(value)
        if depth >= limits.nesting:
            raise too_deep(limits.nesting)
        if hasattr(value, "model_dump"):
            value = value.model_dump()
        elif is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, list | tuple):
            return [copy(item, depth + 1) for item in value]
        if not isinstance(value, Mapping):
            foreign = _Foreign(value)
            if depth == 0:
                raise foreign.failure
            return foreign
        members = {}
        for key, item in value.items():
            if not isinstance(key, str):
                raise _not_json("a key that is not a string")
            members[copy(key, depth)] = copy(item, depth + 1)
        return members

    try:
        return copy(output, 0)
    except Failure:
        raise
    except Exception as error:  # the object's own methods ran, and their messages may quote it
        raise _not_json(f"an object that raised {type(error).__name__}") from None


def too_long(limits: Limits) -> Failure:
    return Failure("output_too_long", f"the output is over {limits.output_chars} characters")


def _scalar(value: str | float | None) -> Any:
    """The value as a built-in type, since a subclass can show one thing and be another."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        if not is_encodable(text := str.__str__(value)):
            raise _not_json("a lone surrogate")
        return text
    number = int(value) if isinstance(value, int) else float(value)
    if not (abs(number) < _LARGEST if isinstance(number, int) else math.isfinite(number)):
        raise _not_json("a number that is out of range")
    return number


def _not_json(what: str) -> Failure:
    return Failure("unparseable", f"the output is not JSON: it has {what}")
