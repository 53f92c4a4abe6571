"""Checking a policy against the catalog, so that a typo cannot silently disable a rule."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import get_args

from intent_gate.catalog import Catalog
from intent_gate.config import Document
from intent_gate.config.yamlfile import KeyPath
from intent_gate.errors import Problem, suggest
from intent_gate.policy.language import PolicyFile, When
from intent_gate.policy.scope import expand, named_sources, reach
from intent_gate.policy.value_schema import Fault, ValueSchema, check_match, check_name
from intent_gate.repairs import Repair

_CONFIDENCE = ValueSchema.of({"type": "number"})
_STEPS = ValueSchema.of({"type": "integer"})


def problems(file: PolicyFile, document: Document, catalog: Catalog) -> Iterator[Problem]:
    for fault in _Checker(file, catalog).faults():
        yield document.problem(fault.path, fault.message, fault.hint, key=fault.key)


class _Checker:
    def __init__(self, file: PolicyFile, catalog: Catalog) -> None:
        self._file = file
        self._catalog = catalog
        self._shapes = {name: ValueSchema.of(action.parameters) for name, action in catalog.items()}
        self._owners = cache(self._find_owners)

    def faults(self) -> Iterator[Fault]:
        ids: set[str] = set()
        everything = frozenset(self._catalog)
        for index, rule in enumerate(self._file.rules):
            at = ("rules", index)
            if rule.id in ids:
                yield Fault((*at, "id"), f"two rules have the id `{rule.id}`")
            ids.add(rule.id)
            if rule.then == "allow" and named_sources(rule.when) is None:
                hint: str | None = "add `source:` to its `when`, to say whom it is for"
                yield Fault((*at, "then"), f"allow rule `{rule.id}` names no source", hint)
            yield from self._when(rule.when, (*at, "when"), everything)
            if rule.budget:
                yield from self._summed(rule.budget.sum, rule.when, (*at, "budget", "sum"))
            if rule.approvers:
                yield from self._groups(rule.approvers.groups, (*at, "approvers", "groups"))
        for index, test in enumerate(self._file.tests):
            at = ("tests", index)
            if test.action not in self._catalog:
                hint = suggest(test.action, self._catalog)
                yield Fault((*at, "action"), f"unknown action `{test.action}`", hint)
            yield from self._repairs(test.repairs, (*at, "repairs"))
            if test.rule is not None and test.rule not in ids:
                yield Fault((*at, "rule"), f"unknown rule `{test.rule}`", suggest(test.rule, ids))

    def _when(self, when: When, at: KeyPath, outer: frozenset[str]) -> Iterator[Fault]:
        # A rule that reaches no action gets a warning, but its names are still checked.
        actions = (outer & reach(when, self._catalog)) or outer
        yield from self._actions(when.action, (*at, "action"))
        yield from self._sources(when.source, (*at, "source"))
        if isinstance(when.repairs, tuple):
            yield from self._repairs(when.repairs, (*at, "repairs"))
        yield from self._numbers(when, at)
        yield from self._parameters(when, at, actions)
        for key, parts in (("all", when.all), ("any", when.any)):
            for index, part in enumerate(parts):
                yield from self._when(part, (*at, key, index), actions)
        if when.not_:
            yield from self._when(when.not_, (*at, "not"), actions)

    def _summed(self, name: str, when: When, at: KeyPath) -> Iterator[Fault]:
        """Unlike a condition, a sum must fit every action of its rule: the others are denied."""
        for action in sorted(reach(when, self._catalog)):
            owner = self._shapes[action]
            if (shape := owner.child(name)) is None:
                hint = suggest(name, owner.properties) or "name only the actions that have it"
                yield Fault(at, f"`{name}` is not a parameter of `{action}`", hint)
                return
            if "number" not in shape.kinds:
                yield Fault(at, f"`{name}` of `{action}` is not a number, so it has no sum")
                return

    def _groups(self, names: Sequence[str], at: KeyPath) -> Iterator[Fault]:
        for index, name in enumerate(names):
            if name not in self._file.groups:
                hint = suggest(name, self._file.groups) or "list its people under `groups`"
                yield Fault((*at, index), f"unknown group `{name}`", hint)

    def _actions(self, patterns: Sequence[str], at: KeyPath) -> Iterator[Fault]:
        for index, pattern in enumerate(patterns):
            if not expand(pattern, self._catalog):
                families = {f"{name.rpartition('.')[0]}.*" for name in self._catalog if "." in name}
                if "*" in pattern or "?" in pattern:
                    hint = suggest(pattern, sorted(families) or self._catalog)
                    yield Fault((*at, index), f"`{pattern}` matches no action", hint)
                else:
                    hint = suggest(pattern, self._catalog)
                    yield Fault((*at, index), f"unknown action `{pattern}`", hint)

    def _sources(self, sources: Sequence[str], at: KeyPath) -> Iterator[Fault]:
        defaults = self._file.defaults
        for index, source in enumerate(sources):
            if source in defaults:
                continue
            # Sources are the caller's to name, so only a likely slip is refused.
            hint = suggest(source, defaults, closeness=0.85) or ""
            if "*" in source or "," in source:
                yield Fault((*at, index), f"`{source}` is not one source", "list each by name")
            elif hint.startswith("did you mean"):
                hint += " If not, add it to `defaults`"
                yield Fault((*at, index), f"unknown source `{source}`", hint)

    def _repairs(self, names: Sequence[str], at: KeyPath) -> Iterator[Fault]:
        for index, name in enumerate(names):
            if name not in get_args(Repair):
                hint = suggest(name, get_args(Repair)) or "`repairs: true` matches any repair"
                yield Fault((*at, index), f"unknown repair `{name}`", hint)

    def _numbers(self, when: When, at: KeyPath) -> Iterator[Fault]:
        if when.steps:
            yield from check_match(when.steps, "steps", [_STEPS], (*at, "steps"))
        if when.confidence:
            at = (*at, "confidence")
            yield from check_match(when.confidence, "confidence", [_CONFIDENCE], at)
            for name, operand in when.confidence.operators().items():
                if name in ("eq", "in"):
                    hint = "give a bound, like `{gte: 0.95}`"
                    yield Fault((*at, name), "a confidence is hardly ever an exact value", hint)
                elif isinstance(operand, int | float) and not 0 <= operand <= 1:
                    yield Fault((*at, name), "a confidence lies between 0 and 1", "95% is 0.95")

    def _parameters(self, when: When, at: KeyPath, actions: frozenset[str]) -> Iterator[Fault]:
        owner = f"`{min(actions)}`" if len(actions) == 1 else "any action of this rule"
        for name, match in when.parameters.items():
            owners = self._owners(actions, name)
            yield from check_name(name, match, owner, owners, (*at, "parameters", name))
        for key in ("ungrounded", "pasted"):
            if isinstance(names := getattr(when, key), tuple):
                for index, name in enumerate(names):
                    owners = self._owners(actions, name)
                    yield from check_name(name, None, owner, owners, (*at, key, index))

    def _find_owners(self, actions: frozenset[str], name: str) -> list[ValueSchema]:
        """One action for each shape that the name has; all of them if none has it."""
        shapes = [self._shapes[action] for action in sorted(actions)]
        distinct = {child.identity: shape for shape in shapes if (child := shape.child(name))}
        return list(distinct.values()) or shapes
