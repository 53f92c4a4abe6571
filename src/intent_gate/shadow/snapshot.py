"""Copies of what a planner returned, taken before its caller can change it."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

from intent_gate.config import Limits
from intent_gate.errors import Failure

_ATOMS = frozenset({str, int, float, bool, bytes, type(None)})


def snapshot(value: Any, limits: Limits, *, objects: bool) -> Any:
    """A deep copy, refused as soon as it is sure to be past the limits.

    Anything but JSON-like data is shared, unless `objects` is set and it can be copied.
    """
    if type(value) in _ATOMS:
        return value
    room = limits.output_chars

    def copy(item: Any, depth: int) -> Any:
        nonlocal room
        if not isinstance(item, dict | list | tuple | Mapping):
            if objects:
                with suppress(Exception):
                    return deepcopy(item)
            return item
        if (room := room - len(item)) < 0:
            raise Failure("output_too_long", f"it has over {limits.output_chars} values")
        if depth > 2 * limits.nesting:  # a cycle, most likely; the parser judges the exact limit
            raise Failure("too_deep", f"it is nested more than {limits.nesting} levels deep")
        if isinstance(item, list | tuple):
            items = [v if type(v) in _ATOMS else copy(v, depth + 1) for v in item]
            return items if isinstance(item, list) else tuple(items)
        return {k: v if type(v) in _ATOMS else copy(v, depth + 1) for k, v in item.items()}

    return copy(value, 1)
