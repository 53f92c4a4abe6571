"""Trying a policy on calls that are written by hand: its own tests, and `policy explain`."""

from dataclasses import dataclass

from intent_gate.decision import Record, Verdict
from intent_gate.errors import Failure, Problem
from intent_gate.messages import span
from intent_gate.policy import Policy
from intent_gate.policy.language import Expectation, Scenario
from intent_gate.policy.lint import warnings
from intent_gate.policy.terms import Terms
from intent_gate.records import Call, Plan, Ruling, ValidCall
from intent_gate.validation import Validator


@dataclass(frozen=True)
class Trial:
    plan: Plan
    ruling: Ruling

    @classmethod
    def of(cls, scenario: Scenario, policy: Policy, validator: Validator) -> "Trial":
        """The call is validated and grounded like a live one. Raises Failure if it is invalid."""
        call = Call(scenario.action, scenario.parameters)
        calls, repairs = validator.validate((call,), scenario.text)
        plan = Plan(
            calls=calls * scenario.steps,
            source=scenario.source,
            at=scenario.at,
            confidence=scenario.confidence,
            repairs=(*scenario.repairs, *repairs),
            context=scenario.context,
            grounded=scenario.text is not None,
        )
        return cls(plan, policy.judge(plan)[0])

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.plan.calls[0], self.ruling)


def verdict_of(call: ValidCall, ruling: Ruling) -> Verdict:
    return "clarify" if call.missing and ruling.verdict != "deny" else ruling.verdict


def decider(rule: str | None) -> str:
    return f"rule `{rule}`" if rule else "the default"


class Checked(Record):
    ok: bool
    file: str
    policy: str
    rules: int
    tests: int
    warnings: list[Problem]
    failures: list[Problem]


def check_policy(policy: Policy) -> Checked:
    validator = Validator(policy.catalog)
    failures = []
    for index, test in enumerate(policy.tests):
        if fault := _fault(test, policy, validator):
            name = f"`{test.name}`" if test.name else index + 1
            failures.append(policy.document.problem(("tests", index), f"test {name} {fault}"))
    return Checked(
        ok=not failures,
        file=policy.document.name,
        policy=policy.digest,
        rules=len(policy.rules),
        tests=len(policy.tests),
        warnings=warnings(policy),
        failures=failures,
    )


def _fault(test: Expectation, policy: Policy, validator: Validator) -> str | None:
    try:
        trial = Trial.of(test, policy, validator)
    except Failure as failure:
        return f"is not a valid call: {failure.detail}"
    names_rule = "rule" in test.model_fields_set
    if trial.verdict == test.expect and (not names_rule or trial.ruling.rule == test.rule):
        return _terms_fault(test, policy.terms(trial.plan)[0])
    expected = f"`{test.expect}` from {decider(test.rule)}" if names_rule else f"`{test.expect}`"
    return f"expected {expected}, but got `{trial.verdict}` from {decider(trial.ruling.rule)}"


def _terms_fault(test: Expectation, terms: Terms) -> str | None:
    for name in test.may_approve:
        if refusal := terms.refusal(name, [test.by]):
            return f"expected that `{name}` may approve, but got: {refusal}"
    for name in test.may_not_approve:
        if terms.refusal(name, [test.by]) is None:
            return f"expected that `{name}` may not approve, but no rule says so"
    if test.standing is not None and test.standing != terms.standing:
        expected, got = (span(life) if life else "none" for life in (test.standing, terms.standing))
        return f"expected a standing approval's longest life to be {expected}, but got {got}"
    return None
