"""Copies of what a planner returned, taken before its caller can change it.

This runs on the caller's thread, so it only copies. The parser judges the copy later.
"""

from collections.abc import Mapping
from typing import Any

from intent_gate.config import Limits
from intent_gate.errors import Failure

_ATOMS = frozenset({str, int, float, bool, type(None)})
_SEQUENCES = (list, tuple)
_MAPPINGS = (dict, Mapping)  # dict first: the test for an abstract class is slow


def snapshot(value: Any, limits: Limits, *, dump_models: bool) -> Any:
    """A deep copy of JSON-like data, refused as soon as it is sure to be past the limits.

    Other objects are shared, except that `dump_models` turns those of an SDK into data.
    """
    if type(value) in _ATOMS:
        return value
    room = limits.output_chars

    def copy(item: Any, depth: int) -> Any:
        nonlocal room
        if dump_models and hasattr(item, "model_dump"):
            item = item.model_dump()
        is_sequence = isinstance(item, _SEQUENCES)
        if not (is_sequence or isinstance(item, _MAPPINGS)):
            return item
        if (room := room - len(item)) < 0:
            raise Failure("output_too_long", f"the output is over {limits.output_chars} characters")
        if depth >= limits.nesting:
            raise Failure("too_deep", f"the output is nested over {limits.nesting} levels deep")
        if is_sequence:
            return [v if type(v) in _ATOMS else copy(v, depth + 1) for v in item]
        return {k: v if type(v) in _ATOMS else copy(v, depth + 1) for k, v in item.items()}

    return copy(value, 0)
