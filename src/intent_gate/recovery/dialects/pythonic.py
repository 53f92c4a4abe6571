"""`weather.get(location="Oslo")`, alone or in a list. Nothing is ever evaluated."""

import re
from typing import Any

from intent_gate.records import Call
from intent_gate.recovery.literals import ValueParser

NAME = r"[^\W\d][\w.-]*"

_OPENING = re.compile(rf"({NAME})\(")
_KEYWORD = re.compile(r"([^\W\d][\w-]*)\s*=")
_NATIVE = ("single_quotes", "python_literals", "trailing_comma")


def read(parser: ValueParser) -> tuple[Call, ...]:
    noted = len(parser.repairs)
    calls = [_call(parser) for _ in parser.items("]")] if parser.take("[") else [_call(parser)]
    parser.repairs[noted:] = ["pythonic", *(r for r in parser.repairs[noted:] if r not in _NATIVE)]
    return tuple(calls)


def _call(parser: ValueParser) -> Call:
    parser.peek()
    if not (opening := parser.match(_OPENING)):
        raise parser.expected("a call")
    if opening[1] == "print" and (inner := parser.match(_OPENING)):  # as Gemma and Gemini write it
        call = _arguments(parser, inner[1].removeprefix("default_api."))
        parser.expect(")")
        return call
    return _arguments(parser, opening[1])


def _arguments(parser: ValueParser, action: str) -> Call:
    parameters: dict[str, Any] = {}
    for _ in parser.items(")"):
        if not (keyword := parser.match(_KEYWORD)):
            raise parser.expected("a keyword argument")
        parser.put(parameters, keyword[1], parser.value(depth=1))
    return Call(action, parameters)
