"""What another policy would have made of the plans in the journal. No model is needed."""

from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from intent_gate.cli.policy.trial import verdict_of
from intent_gate.config import Config
from intent_gate.decision import STANDING_REASON, STRICTNESS, Record, Verdict
from intent_gate.errors import ConfigError, UsageError
from intent_gate.policy import Policy
from intent_gate.records import Plan
from intent_gate.store.database import Database
from intent_gate.store.journal import Entry
from intent_gate.store.journal.reader import read_entries


class Change(Record):
    id: str
    created_at: datetime
    source: str
    text: str | None
    """The utterance, as the journal kept it."""
    actions: tuple[str, ...]
    direction: Literal["loosened", "tightened"]
    before: Verdict
    after: Verdict
    rule_before: str | None
    rule_after: str | None


class Diff(BaseModel):
    policy_before: str | None
    """The digest of the policy that is compared with; None for the verdicts as recorded."""
    policy_after: str
    edits: list[str]
    """Defaults and rules that differ. A limit that is raised or removed shows only here."""
    evaluated: int = 0
    not_evaluable: int = 0
    loosened: int = 0
    tightened: int = 0
    changes: list[Change] = Field(default_factory=list)


def diff_journal(config: Config, new: Policy, path: Path, shown: int) -> Diff:
    if config.store is None:
        raise UsageError("there is no journal to replay, because the config says `store: null`")
    # Compare with the policy in force, unless it is broken or is the very file being tried.
    old = None
    if path.resolve() != config.policy.resolve():
        with suppress(ConfigError):
            old = Policy.load(config.policy, new.catalog)
    with closing(Database(config.store)) as database:
        return _compare(read_entries(database, newest_first=True), old, new, shown)


def _compare(entries: Iterable[Entry], old: Policy | None, new: Policy, shown: int) -> Diff:
    edits = _edits(old, new) if old else []
    diff = Diff(policy_before=old.digest if old else None, policy_after=new.digest, edits=edits)
    looser: list[Change] = []
    stricter: list[Change] = []
    for entry in entries:
        if (plan := entry.plan) is None or entry.verdict == "failed":
            continue
        if not entry.plan_is_exact or any(call.action not in new.catalog for call in plan.calls):
            diff.not_evaluable += 1
            continue
        diff.evaluated += 1
        before, rule_before = _decided(old, plan) if old else _recorded(entry)
        after, rule_after = _decided(new, plan)
        if before == after:
            continue
        loosened = STRICTNESS[after] < STRICTNESS[before]
        diff.loosened += loosened
        diff.tightened += not loosened
        if len(kept := looser if loosened else stricter) < shown:
            kept.append(
                Change(
                    id=entry.id,
                    created_at=entry.created_at,
                    source=entry.source,
                    text=entry.text,
                    actions=tuple(call.action for call in plan.calls),
                    direction="loosened" if loosened else "tightened",
                    before=before,
                    after=after,
                    rule_before=rule_before,
                    rule_after=rule_after,
                )
            )
    diff.changes = looser + stricter
    return diff


def _recorded(entry: Entry) -> tuple[Verdict, str | None]:
    """What the policy said, before any standing approval."""
    return "confirm" if entry.reason == STANDING_REASON else entry.verdict, entry.rule


def _decided(policy: Policy, plan: Plan) -> tuple[Verdict, str | None]:
    steps = zip(plan.calls, policy.judge(plan), strict=True)
    verdicts = [(verdict_of(call, ruling), ruling.rule) for call, ruling in steps]
    return max(verdicts, key=lambda pair: STRICTNESS[pair[0]])


def _edits(old: Policy, new: Policy) -> list[str]:
    before, after = _pieces(old), _pieces(new)
    return [
        f"{'added' if name not in before else 'changed' if name in after else 'removed'} {name}"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    ]


def _pieces(policy: Policy) -> dict[str, object]:
    return {
        **{f"the default of `{source}`": effect for source, effect in policy.defaults.items()},
        **{f"group `{name}`": people for name, people in policy.groups.items()},
        **{f"rule `{rule.written.id}`": rule.written.model_dump_json() for rule in policy.rules},
    }
