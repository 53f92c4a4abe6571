"""Why each rule did or did not match a call."""

import json
from collections.abc import Iterator

from intent_gate import messages
from intent_gate.decision import Record
from intent_gate.policy import truth
from intent_gate.policy.conditions import Check, conjunction
from intent_gate.policy.language import Rule
from intent_gate.policy.policy import CompiledRule, Policy
from intent_gate.policy.values import Unreadable
from intent_gate.records import Plan, Ruling, ValidCall


class Finding(Record):
    """One condition, and what it came to."""

    subject: str
    wanted: str
    found: str | None
    result: str
    parts: tuple["Finding", ...]


class RuleAccount(Record):
    id: str
    then: str
    """Its verdict, or else what it has instead, such as `limit`."""
    result: str
    effect: str
    """What that result did to the verdict."""
    conditions: tuple[Finding, ...]


def explain(policy: Policy, plan: Plan) -> tuple[RuleAccount, ...]:
    """An account of every rule for the plan's first step, with the deciding rule first."""
    call, ruling = plan.calls[0], policy.judge(plan)[0]
    accounts = []
    for rule in policy.rules:
        result = conjunction(rule.checks)(plan, call)
        accounts.append(
            RuleAccount(
                id=rule.written.id,
                then=rule.written.then or ", ".join(rule.written.provisions),
                result=truth.word(result),
                effect=_effect(rule, result, ruling, policy.defaults.get(plan.source)),
                conditions=tuple(_finding(check, plan, call) for check in rule.checks),
            )
        )
    return tuple(sorted(accounts, key=lambda a: (a.id != ruling.rule, a.result == "false")))


def _effect(rule: CompiledRule, result: truth.Truth, ruling: Ruling, default: str | None) -> str:
    written = rule.written
    if result == truth.FALSE:
        return "does not match"
    if default is None:
        return "is not consulted, because the source has no default"
    if not result & truth.NOT_RULED_OUT:
        return "waits for a missing parameter"
    if written.id == ruling.rule:
        if written.budget and written.then != ruling.verdict:
            return f"decides: {ruling.message}"
        if written.limit and written.then != ruling.verdict:
            return f"decides: its limit needs text or a whole number in `{written.limit.per}`"
        return (
            "decides" if result == truth.TRUE else "decides: unknown applies where it is stricter"
        )
    if written.then is None:
        return "; ".join(_provisions(written, result, ruling))
    if result != truth.TRUE:
        return "does not apply: unknown counts only where it is stricter"
    if written.then == ruling.verdict:
        return "agrees"
    if ruling.rule is None:
        return "cannot loosen the default, because it names no source"
    return f"gives way to `{ruling.rule}`, which is stricter"


def _provisions(rule: Rule, result: truth.Truth, ruling: Ruling) -> Iterator[str]:
    if rule.limit or rule.budget:
        counted = rule.id in [q.rule for q in ruling.quotas] + [s.rule for s in ruling.spendings]
        yield "counts this step when it runs" if counted else "has nothing to count"
    if rule.approvers:
        yield "says who may approve this step"
    if rule.standing:
        verb = "lets" if result == truth.TRUE else "is unknown, but would let"
        yield f"{verb} an approval stand for {messages.span(rule.standing)} at most"
    elif rule.standing is not None:
        yield "lets no approval stand"


def _finding(check: Check, plan: Plan, call: ValidCall) -> Finding:
    return Finding(
        subject=check.subject,
        wanted=check.wanted,
        found=None if check.read is None else _shown(check.read(plan, call)),
        result=truth.word(check.test(plan, call)),
        parts=tuple(_finding(part, plan, call) for part in check.parts),
    )


def _shown(value: object) -> str:
    if value is Unreadable.VALUE:
        return "a value of another shape"
    return "nothing" if value is None else json.dumps(value, ensure_ascii=False, default=str)
