"""Finding a value among parameters or context, and testing it against a Match."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import Any

from intent_gate.policy import strings, urls
from intent_gate.policy.language import Match
from intent_gate.policy.truth import FALSE, TRUE, UNKNOWN, Truth, all_of, any_of, negate

ValueTest = Callable[[Any], Truth]

COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


class Unreadable(Enum):
    """Stands for a value when the way to it is blocked. Every test of it is unknown."""

    VALUE = "unreadable"


def find(values: Mapping[str, Any], name: str) -> Any:
    """The value under a name, which may have dots. None when it is absent or null."""
    if "." not in name:
        return values.get(name)
    head, _, rest = name.partition(".")
    if name in values:
        # With both `a.b` and `a`, a planner could show the policy one and the handler the other.
        return Unreadable.VALUE if head in values else values[name]
    inner = values.get(head)
    if inner is None:
        return None
    return find(inner, rest) if isinstance(inner, Mapping) else Unreadable.VALUE


def kind_of(value: Any) -> str | None:
    """A scalar's JSON type. Python takes True for 1 and compares NaN; a policy does neither."""
    if isinstance(value, str):
        return "string"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return "number"
    return None


def compile_match(match: Match, absent: Truth) -> ValueTest:
    """`absent` is what any operator but `exists` makes of a value that is not there."""
    tests = _operators(match, absent)
    if not tests:
        there = TRUE if match.exists else FALSE
        return lambda v: UNKNOWN if v is Unreadable.VALUE else negate(there) if v is None else there
    if match.exists:
        absent = FALSE
    if len(tests) == 1:
        only = tests[0]
        return lambda value: absent if value is None else only(value)
    return lambda value: absent if value is None else all_of([test(value) for test in tests])


def _operators(match: Match, absent: Truth) -> list[ValueTest]:
    tests: list[ValueTest] = []
    loosely = match.ignore_case
    for name, operand in match.operators().items():
        if name in ("eq", "in", "ne", "not_in"):
            among = _among(operand if isinstance(operand, tuple) else (operand,), loosely)
            tests.append(among if name in ("eq", "in") else _negated(among))
        elif name in COMPARISONS:
            tests.append(_compared(COMPARISONS[name], operand))
        elif name == "glob":
            tests.append(_textual([strings.glob(pattern, loosely) for pattern in operand]))
        elif name == "regex":
            tests.append(_textual([strings.regex(operand, loosely)]))
        elif name == "under":
            tests.append(_textual(_under(operand, loosely)))
        elif name == "url":
            tests.append(_textual([urls.on_sites(operand, loosely)]))
    for combine, inner in ((any_of, match.some), (all_of, match.every)):
        if inner is not None:
            tests.append(partial(_items, combine, compile_match(inner, absent)))
    for name, inner in match.fields.items():
        tests.append(partial(_field, name, compile_match(inner, absent)))
    return tests


def _under(places: Sequence[str], ignore_case: bool) -> list[strings.TextTest]:
    sites = [place for place in places if urls.has_scheme(place)]
    folders = [place for place in places if place not in sites]
    kinds = (urls.on_sites, sites), (strings.under, folders)
    return [within(some, ignore_case) for within, some in kinds if some]


def _among(choices: Sequence[Any], ignore_case: bool) -> ValueTest:
    by_kind: dict[str | None, list[Any]] = {}
    for choice in choices:
        by_kind.setdefault(kind_of(choice), []).append(choice)
    text = strings.one_of(by_kind.get("string", ()), ignore_case)

    def test(value: Any) -> Truth:
        if isinstance(value, str):
            return text(value) if "string" in by_kind else UNKNOWN
        if (kind := kind_of(value)) not in by_kind:
            return UNKNOWN
        return TRUE if value in by_kind[kind] else FALSE

    return test


def _negated(test: ValueTest) -> ValueTest:
    return lambda value: negate(test(value))


def _compared(compare: Callable[[Any, Any], bool], bound: float) -> ValueTest:
    def test(value: Any) -> Truth:
        if type(value) is not int and kind_of(value) != "number":
            return UNKNOWN
        return TRUE if compare(value, bound) else FALSE

    return test


def _textual(tests: Sequence[strings.TextTest]) -> ValueTest:
    return lambda value: any_of([t(value) for t in tests]) if isinstance(value, str) else UNKNOWN


def _items(combine: Callable[[Any], Truth], test: ValueTest, value: Any) -> Truth:
    is_list = isinstance(value, list | tuple | set | frozenset)
    return combine(map(test, value)) if is_list else UNKNOWN


def _field(name: str, test: ValueTest, value: Any) -> Truth:
    return test(find(value, name)) if isinstance(value, Mapping) else UNKNOWN
