"""A rule's `when`, compiled to functions. Judging and explaining run the very same ones."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from intent_gate.catalog import Catalog
from intent_gate.policy.language import Hours, Match, When
from intent_gate.policy.scope import expand
from intent_gate.policy.truth import FALSE, TRUE, UNKNOWN, WAITING, Truth, known, negate
from intent_gate.policy.values import compile_match, find
from intent_gate.records import Plan, ValidCall

Test = Callable[[Plan, ValidCall], Truth]
Read = Callable[[Plan, ValidCall], Any]


@dataclass(frozen=True, slots=True)
class Check:
    """One condition. A plain one can `read` the value that it tests; the others have `parts`."""

    subject: str
    wanted: str
    test: Test
    read: Read | None = None
    parts: tuple["Check", ...] = ()

    @property
    def identity(self) -> tuple[Any, ...]:
        """The same for conditions that were written alike."""
        return self.subject, self.wanted, frozenset(part.identity for part in self.parts)


def compile_when(when: When, catalog: Catalog) -> tuple[Check, ...]:
    return (*_selectors(when, catalog), *_circumstances(when), *_combinations(when, catalog))


def absent_keys(checks: Sequence[Check], plan: Plan, call: ValidCall) -> Iterator[str]:
    """The keys that the context lacks, and for want of which these conditions are unknown."""
    for check in checks:
        if check.test(plan, call) in (TRUE, FALSE):
            continue
        yield from absent_keys(check.parts, plan, call)
        if check.subject.startswith("context.") and check.read and check.read(plan, call) is None:
            yield check.subject.removeprefix("context.")


def is_missing(name: str, call: ValidCall) -> bool:
    """Whether the value under a name, which may have dots, has yet to be said."""
    return _overlap([name], call.missing)


def conjunction(checks: Sequence[Check]) -> Test:
    tests = [check.test for check in checks]
    if len(tests) == 1:
        return tests[0]

    def test(plan: Plan, call: ValidCall) -> Truth:
        result = TRUE
        for part in tests:
            if not (result := result & part(plan, call)):
                break
        return result

    return test


def _disjunction(checks: Sequence[Check]) -> Test:
    tests = [check.test for check in checks]

    def test(plan: Plan, call: ValidCall) -> Truth:
        result = FALSE
        for part in tests:
            if (result := result | part(plan, call)) == TRUE:
                break
        return result

    return test


def _selectors(when: When, catalog: Catalog) -> Iterator[Check]:
    if when.action:
        actions = set().union(*(expand(pattern, catalog) for pattern in when.action))
        yield _member("action", when.action, actions, lambda _, call: call.action)
    if when.risk:
        yield _member("risk", when.risk, {*when.risk}, lambda _, call: catalog[call.action].risk)
    if when.source:
        yield _member("source", when.source, {*when.source}, lambda plan, _: plan.source)


def _circumstances(when: When) -> Iterator[Check]:
    if when.confidence:
        yield _matched("confidence", when.confidence, lambda plan, _: plan.confidence)
    if when.steps:
        yield _matched("steps", when.steps, lambda plan, _: len(plan.calls))
    if when.repairs is not None:
        yield _flagged("repairs", when.repairs, lambda plan, _: plan.repairs)
    if when.ungrounded is not None:
        yield _flagged("ungrounded", when.ungrounded, lambda p, c: _said(p, c.ungrounded))
    if when.pasted is not None:
        yield _flagged("pasted", when.pasted, lambda p, c: _said(p, c.pasted))
    yield from (_parameter(name, match) for name, match in when.parameters.items())
    yield from (_context(key, match) for key, match in when.context.items())
    if when.hours:
        yield _hours(when.hours)


def _combinations(when: When, catalog: Catalog) -> Iterator[Check]:
    def joined(part: When) -> Check:
        checks = compile_when(part, catalog)
        return (
            checks[0] if len(checks) == 1 else Check("all", "", conjunction(checks), None, checks)
        )

    if when.all:
        parts = tuple(map(joined, when.all))
        yield Check("all", "", conjunction(parts), parts=parts)
    if when.any:
        parts = tuple(map(joined, when.any))
        yield Check("any", "", _disjunction(parts), parts=parts)
    if when.not_:
        inner = joined(when.not_)
        yield Check("not", "", lambda plan, call: negate(inner.test(plan, call)), parts=(inner,))


def _member(subject: str, written: Sequence[str], names: set[str], read: Read) -> Check:
    return Check(subject, ", ".join(written), lambda p, c: known(read(p, c) in names), read)


def _matched(subject: str, match: Match, read: Read) -> Check:
    test = compile_match(match, absent=UNKNOWN)
    return Check(subject, _written(match), lambda plan, call: test(read(plan, call)), read)


def _context(key: str, match: Match) -> Check:
    matches = compile_match(match, absent=UNKNOWN)

    def test(plan: Plan, _: ValidCall) -> Truth:
        return matches(find(plan.context, key))

    return Check(f"context.{key}", _written(match), test, lambda plan, _: find(plan.context, key))


def _parameter(name: str, match: Match) -> Check:
    matches = compile_match(match, absent=FALSE)

    def test(_: Plan, call: ValidCall) -> Truth:
        if call.missing and is_missing(name, call):
            return WAITING
        return matches(find(call.arguments, name))

    return Check(f"parameters.{name}", _written(match), test, lambda _, c: find(c.arguments, name))


def _said(plan: Plan, names: tuple[str, ...]) -> tuple[str, ...] | None:
    return names if plan.grounded else None


def _flagged(subject: str, wanted: bool | tuple[str, ...], read: Read) -> Check:
    def test(plan: Plan, call: ValidCall) -> Truth:
        found = read(plan, call)
        if isinstance(wanted, bool):
            return UNKNOWN if found is None else known(bool(found) == wanted)
        if found and _overlap(wanted, found):
            return TRUE
        if subject != "repairs" and _overlap(wanted, call.missing):
            return WAITING
        return UNKNOWN if found is None else FALSE

    return Check(subject, json.dumps(wanted, ensure_ascii=False), test, read)


def _overlap(names: Sequence[str], others: Sequence[str]) -> bool:
    """Whether one of the names is one of the others, lies within it, or holds it."""
    pairs = ((f"{name}.", f"{other}.") for name in names for other in others)
    return any(name.startswith(other) or other.startswith(name) for name, other in pairs)


def _hours(hours: Hours) -> Check:
    zone, start, end = ZoneInfo(hours.zone), hours.from_, hours.to

    def read(plan: Plan, _: ValidCall) -> str:
        local = plan.at.astimezone(zone)
        return f"{local.hour:02}:{local.minute:02}"

    def test(plan: Plan, call: ValidCall) -> Truth:
        now = read(plan, call)
        return known(start <= now < end if start < end else not end <= now < start)

    return Check("hours", f"{start} to {end} in {hours.zone}", test, read)


def _written(match: Match) -> str:
    return json.dumps(match.model_dump(by_alias=True, exclude_unset=True), ensure_ascii=False)
