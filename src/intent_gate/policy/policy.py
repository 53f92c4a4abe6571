"""A policy, ready to judge plans."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from intent_gate.catalog import Catalog
from intent_gate.config import Document
from intent_gate.decision import STRICTNESS
from intent_gate.errors import ConfigError
from intent_gate.policy.checking import problems
from intent_gate.policy.conditions import Check, Test, absent_keys, compile_when, conjunction
from intent_gate.policy.counting import Uncountable, quota, spending
from intent_gate.policy.language import Effect, PolicyFile, Rule
from intent_gate.policy.scope import named_sources, reach
from intent_gate.policy.terms import Terms
from intent_gate.policy.truth import CAN_COME_TRUE, NOT_RULED_OUT, TRUE, Truth
from intent_gate.records import Plan, Ruling, ValidCall
from intent_gate.text import digest

_DEFAULTS = {"allow": Ruling("allow"), "confirm": Ruling("confirm"), "deny": Ruling("deny")}


@dataclass(frozen=True, slots=True)
class CompiledRule:
    written: Rule
    checks: tuple[Check, ...]
    actions: frozenset[str]
    sources: frozenset[str] | None
    """None when it names no source: then it covers them all, and can loosen none."""
    open_checks: tuple[Check, ...]
    """Those that `actions` and `sources` do not settle."""
    test: Test
    ruling: Ruling | None

    @classmethod
    def of(cls, rule: Rule, catalog: Catalog) -> Self:
        checks = compile_when(rule.when, catalog)
        rest = tuple(c for c in checks if c.subject not in ("action", "risk", "source"))
        actions, sources = reach(rule.when, catalog), named_sources(rule.when)
        ruling = Ruling(rule.then, rule.id, rule.message) if rule.then else None
        return cls(rule, checks, actions, sources, rest, conjunction(rest), ruling)


class Policy:
    """Checked against one catalog, and never changed afterwards."""

    def __init__(self, document: Document, catalog: Catalog) -> None:
        file = document.parse(PolicyFile)
        if found := list(problems(file, document, catalog)):
            raise ConfigError(*found)
        self.document = document
        self.catalog = catalog
        self.defaults = file.defaults
        self.groups = file.groups
        self.tests = file.tests
        self.rules = tuple(CompiledRule.of(rule, catalog) for rule in file.rules)

        # By id, so that not even the rule that is named depends on the order in the file.
        ordered = sorted(self.rules, key=lambda rule: rule.written.id)
        written = [rule.written.model_dump(exclude_unset=True) for rule in ordered]
        self.digest = digest(file.defaults, written, *([file.groups] if file.groups else []))
        self._ordered = ordered
        self._index: dict[tuple[str, str], list[CompiledRule]] = {}

    @classmethod
    def load(cls, path: str | os.PathLike[str], catalog: Catalog) -> Self:
        return cls(Document.load(Path(path)), catalog)

    def sources_of(self, rule: CompiledRule) -> set[str]:
        """The sources with a default that a rule covers."""
        return {s for s in self.defaults if rule.sources is None or s in rule.sources}

    def judge(self, plan: Plan) -> tuple[Ruling, ...]:
        """A ruling for each step."""
        return tuple([self._judge(plan, call) for call in plan.calls])

    def terms(self, plan: Plan) -> tuple[Terms, ...]:
        """For each step, who may approve it and how long the approval may stand."""
        matches = (self._matches(plan, call) for call in plan.calls)
        return tuple(Terms.of([(r.written, t) for r, t in some], self.groups) for some in matches)

    def _matches(self, plan: Plan, call: ValidCall) -> "_Matches":
        rules = self._rules_for(plan.source, call.action)
        return [(rule, truth) for rule in rules if (truth := rule.test(plan, call))]

    def _judge(self, plan: Plan, call: ValidCall) -> Ruling:
        if plan.source not in self.defaults or call.action not in self.catalog:
            return _DEFAULTS["deny"]
        matches = self._matches(plan, call)
        ruling = _strictest(self.defaults[plan.source], matches)
        for rule, truth in matches:
            if rule.ruling is ruling and truth != TRUE:
                ruling = _for_want_of(absent_keys(rule.open_checks, plan, call), ruling)
        return ruling if ruling.verdict == "deny" else _limited(ruling, matches, plan, call)

    def _rules_for(self, source: str, action: str) -> list[CompiledRule]:
        """Indexed on first use, so that a reload does not pay for every action at once."""
        if (rules := self._index.get((source, action))) is None:
            rules = self._index[source, action] = [
                rule
                for rule in self._ordered
                if action in rule.actions and (rule.sources is None or source in rule.sources)
            ]
        return rules


_Matches = Sequence[tuple[CompiledRule, Truth]]


def _strictest(default: Effect, matches: _Matches) -> Ruling:
    # Only a rule that is true, and names the source, takes the default's place.
    starts = [r.ruling for r, truth in matches if truth == TRUE and r.sources and r.ruling]
    ruling = starts[0] if starts else _DEFAULTS[default]
    if default == "deny" and not starts and any(_may_loosen(*match) for match in matches):
        # The step is `clarify` and cannot run. Denying it now would not wait for the answer.
        ruling = _DEFAULTS["confirm"]
    # Among equals, a true rule is named before the default, and that before an unknown rule.
    best = STRICTNESS[ruling.verdict], 2 if starts else 1
    for rule, truth in matches:
        if rule.ruling and truth & NOT_RULED_OUT:
            rank = STRICTNESS[rule.ruling.verdict], 2 if truth == TRUE else 0
            if rank > best:
                ruling, best = rule.ruling, rank
    return ruling


def _for_want_of(keys: Iterable[str], ruling: Ruling) -> Ruling:
    """A rule's own message says that its condition holds, which is just what is not known."""
    if not (named := " or ".join(f"`{key}`" for key in dict.fromkeys(keys))):
        return ruling
    outcome = "I cannot allow that" if ruling.verdict == "deny" else "I have to ask"
    return replace(ruling, message=f"The context has no {named}, so {outcome}.")


def _may_loosen(rule: CompiledRule, truth: Truth) -> bool:
    return bool(truth & CAN_COME_TRUE and rule.sources) and rule.written.then not in ("deny", None)


def _limited(ruling: Ruling, matches: _Matches, plan: Plan, call: ValidCall) -> Ruling:
    """The ruling with what the step counts against, or a denial if it cannot be counted."""
    limited = [
        rule.written
        for rule, truth in matches
        if (rule.written.limit or rule.written.budget) and truth & NOT_RULED_OUT
    ]
    if not limited:
        return ruling
    quotas, spendings = [], []
    for rule in limited:
        try:
            if rule.limit:
                quotas.append(quota(rule.id, rule.limit, plan))
            if rule.budget and (spent := spending(rule.id, rule.budget, plan, call)):
                spendings.append(spent)
        except Uncountable as why:
            return Ruling("deny", rule.id, str(why))
    return replace(ruling, quotas=tuple(quotas), spendings=tuple(spendings))
