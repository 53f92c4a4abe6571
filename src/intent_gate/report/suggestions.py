"""Rules that would spare people the questions to which they always say yes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import floor
from typing import Any

import yaml

from intent_gate.policy import Policy
from intent_gate.store.journal import Entry

QUESTIONS = 5000
"""How many of the latest questions are read."""
MIN_APPROVALS = 10
MIN_ANSWERED = 0.8
"""A question that is left to expire, or talked over, may be a no."""
MIN_REPEATS = 3
STANDING_LIFE = "7d"


@dataclass(frozen=True)
class Suggestion:
    source: str
    action: str
    approved: int
    asked: int
    stands: bool
    """It permits standing approvals. Otherwise it lets the action run unasked."""
    rule: str
    """As an item of a policy's `rules`."""


@dataclass
class _Tally:
    asked: int = 0
    approved: int = 0
    refused: bool = False
    allowable: list[float | None] = field(default_factory=list)
    """The confidence of each approved step that only the source's default makes the gate ask."""
    repeats: Counter[str] = field(default_factory=Counter)
    """Approvals of each request that no rule with `standing` matches yet."""


def suggest_rules(questions: Iterable[Entry], policy: Policy) -> list[Suggestion]:
    """From `confirm` decisions, the most approved first. None repeats what the policy says."""
    tallies: dict[tuple[str, str], _Tally] = defaultdict(_Tally)
    for entry in questions:
        _count(entry, policy, tallies)
    found = [_suggestion(*key, tally, policy) for key, tally in tallies.items()]
    return sorted(filter(None, found), key=lambda s: (-s.approved, s.action, s.source))


def _count(entry: Entry, policy: Policy, tallies: dict[tuple[str, str], _Tally]) -> None:
    if (plan := entry.plan) is None:
        return
    events = {event.kind for event in entry.events}
    for step, ruling, terms in zip(
        entry.steps, policy.judge(plan), policy.terms(plan), strict=True
    ):
        if step.verdict != "confirm":
            continue
        tally = tallies[entry.source, step.action]
        tally.asked += 1
        tally.approved += "approved" in events
        tally.refused |= not events.isdisjoint(("rejected", "revised"))
        is_said = plan.grounded and not (step.ungrounded or step.carried or entry.unheeded)
        if "approved" not in events or not is_said or ruling.verdict != "confirm":
            continue
        if step.risk != "destructive" and step.rule is None and ruling.rule is None:
            tally.allowable.append(entry.confidence)
        if terms.standing_rule is None:
            tally.repeats[json.dumps([entry.asked_by, step.arguments], sort_keys=True)] += 1


def _suggestion(source: str, action: str, tally: _Tally, policy: Policy) -> Suggestion | None:
    if tally.refused or tally.approved < max(MIN_APPROVALS, MIN_ANSWERED * tally.asked):
        return None
    when: dict[str, Any] = {"source": source, "action": action}
    # A step that runs unasked would never meet its approvers.
    is_guarded = any(rule.written.approvers and action in rule.actions for rule in policy.rules)
    if len(tally.allowable) >= MIN_APPROVALS and not is_guarded:
        when["ungrounded"] = False
        if known := [each for each in tally.allowable if each is not None]:
            when["confidence"] = {"gte": floor(min(known) * 100) / 100}
        name, effect = "runs", {"then": "allow"}
    elif max(tally.repeats.values(), default=0) >= MIN_REPEATS:
        name, effect = "may-stand", {"standing": STANDING_LIFE}
    else:
        return None
    rule = {"id": f"{action[:60]}-from-{source[:24]}-{name}", "when": when, **effect}
    written = yaml.safe_dump([rule], sort_keys=False, allow_unicode=True)
    return Suggestion(source, action, tally.approved, tally.asked, "standing" in rule, written)
