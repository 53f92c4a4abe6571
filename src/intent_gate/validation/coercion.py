"""Giving a value the type that its schema wants, only where nothing is lost."""

import json
import re
from decimal import Decimal
from typing import Any

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?(?:[eE][-+]?[0-9]{1,2})?")
_BOOLEANS = {"true": True, "True": True, "false": False, "False": False}
_EXACT = 2**53
"""Beyond this, a float may have been rounded on its way here."""


def coerce(value: Any, types: frozenset[str], untyped: bool) -> Any:
    """A value of one of `types` that means just the same, or else the value itself."""
    if isinstance(value, str):
        return _from_text(value.strip() if untyped else value, types, untyped, otherwise=value)
    if isinstance(value, float):
        # Never to a string: 1.10 has lost its zero already.
        whole = "integer" in types and value.is_integer() and abs(value) < _EXACT
        return int(value) if whole else value
    if type(value) is int and "string" in types:
        return str(value)
    return value


def _from_text(text: str, types: frozenset[str], untyped: bool, otherwise: str) -> Any:
    if "integer" in types and _NUMBER.fullmatch(text):
        exact = Decimal(text)
        if exact == int(exact) and ("number" not in types or text.lstrip("-").isdigit()):
            return int(exact)
        if "number" in types and Decimal(repr(float(text))) == exact:
            return float(text)
    if "boolean" in types and text in _BOOLEANS:
        return _BOOLEANS[text]
    if untyped and text in ("null", "None"):
        return None
    if {"[": "array", "{": "object"}.get(text[:1]) in types:
        try:
            return json.loads(text, object_pairs_hook=_distinct)
        except (ValueError, RecursionError):
            return otherwise
    return otherwise


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("duplicate key")
    return members
