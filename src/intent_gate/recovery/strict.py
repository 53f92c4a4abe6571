"""A shortcut for clean JSON, the usual output. Whatever is in doubt goes to the full parser."""

import json
from typing import Any

from intent_gate.recovery.literals import MAX_DIGITS


def parse_strict(text: str, nesting: int) -> dict[str, Any] | list[Any] | None:
    """The text's value, if the full parser would read the same with no repair; otherwise None."""
    if not text.startswith(("{", "[")) or text.count("{") + text.count("[") > nesting:
        return None
    if "\\ud" in text or "\\uD" in text:  # perhaps a lone surrogate
        return None
    try:
        value: dict[str, Any] | list[Any] = _DECODER.decode(text)
    except ValueError:
        return None
    return value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise ValueError
    return members


def _number(digits: str) -> int | float:
    # Only plain decimals: they cannot overflow, vanish or be NaN.
    if len(digits) > MAX_DIGITS or digits.strip("-.0123456789"):
        raise ValueError
    return float(digits) if "." in digits else int(digits)


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=_number, parse_float=_number, parse_constant=_number
)
