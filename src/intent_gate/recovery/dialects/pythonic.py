"""`weather.get(location="Oslo")`, alone or in a list. Nothing is ever evaluated."""

import re
from typing import Any

from intent_gate.records import Call
from intent_gate.recovery.literals import Reader

NAME = r"[^\W\d][\w.-]*"

_OPENING = re.compile(rf"({NAME})\(")
_KEYWORD = re.compile(r"([^\W\d][\w-]*)\s*=")
_NATIVE = ("single_quotes", "python_literals", "trailing_comma")


def read(reader: Reader) -> tuple[Call, ...]:
    noted = len(reader.repairs)
    calls = [_call(reader) for _ in reader.items("]")] if reader.take("[") else [_call(reader)]
    reader.repairs[noted:] = ["pythonic", *(r for r in reader.repairs[noted:] if r not in _NATIVE)]
    return tuple(calls)


def _call(reader: Reader) -> Call:
    reader.peek()
    if not (opening := reader.match(_OPENING)):
        raise reader.expected("a call")
    if opening[1] == "print" and (inner := reader.match(_OPENING)):  # as Gemma and Gemini write it
        call = _arguments(reader, inner[1].removeprefix("default_api."))
        reader.expect(")")
        return call
    return _arguments(reader, opening[1])


def _arguments(reader: Reader, action: str) -> Call:
    parameters: dict[str, Any] = {}
    for _ in reader.items(")"):
        if not (keyword := reader.match(_KEYWORD)):
            raise reader.expected("a keyword argument")
        reader.put(parameters, keyword[1], reader.value(depth=1))
    return Call(action, parameters)
