"""`budget`, `approvers` and `standing`, as `policy check` and `policy explain` see them."""

import pytest

from intent_gate.cli.policy.trial import check_policy
from intent_gate.config import Document
from intent_gate.errors import ConfigError
from intent_gate.policy import Policy
from intent_gate.policy.explain import explain
from intent_gate.policy.lint import warnings

FILE = """
version: 1
defaults: {cognitive.intent: confirm}
groups: {adults: [%s]}
rules:
  - {id: r, when: {}, approvers: {groups: adults, not_asker: true}, standing: 7d}
tests:
  - {action: pay.list, expect: confirm, by: ana, %s}
"""


@pytest.fixture
def file(catalog):
    def file(test, adults="ana, ben"):
        return Policy(Document.from_bytes((FILE % (adults, test)).encode(), "p.yaml"), catalog)

    return file


@pytest.mark.parametrize(
    ("action", "provision", "said"),
    [
        ("pay.send", "budget: {sum: amont, max: 5, every: 1d}", "did you mean `amount`"),
        ("pay.send", "budget: {sum: to, max: 5, every: 1d}", "is not a number"),
        ("'pay.*'", "budget: {sum: amount, max: 5, every: 1d}", "not a parameter of `pay.list`"),
        ("pay.send", "budget: {sum: amount, max: 0, every: 1d}", "max"),
        ("pay.send", "budget: {sum: amount, max: $5, every: 1d}", "is not a number"),
        ("pay.send", "budget: {sum: amount, max: 5}", "every"),
        ("pay.send", "approvers: {groups: adults}", "unknown group `adults`"),
        ("pay.send", "approvers: {not_asker: false}", "lets anyone approve"),
        ("pay.send", "approvers: {names: []}", "empty list"),
        ("pay.send", "then: confirm, approvers: null", "`approvers` is empty"),
        ("pay.send", "standing: true", "needs a longest life"),
        ("pay.send", "standing: always", "needs a longest life"),
        ("pay.send", "standing: 0", "standing"),
        ("pay.send", "standing: 400d", "standing"),
    ],
)
def test_a_slip_is_an_error_at_its_line(load, action, provision, said):
    with pytest.raises(ConfigError, match=f"(?s)policy.yaml:4:.*{said}"):
        load(f"{{id: r, when: {{action: {action}}}, {provision}}}")


def test_approvers_that_nobody_would_ask_get_a_warning(load):
    def said(*rules):
        return [warning.message for warning in warnings(load(*rules))]

    assert "`open` need no approval" in said("{id: r, when: {}, approvers: {names: ana}}")[0]
    assert "that it denies" in said("{id: r, when: {}, then: deny, standing: 1h}")[0]
    asks = "{id: asks, when: {}, then: confirm}"
    assert said(asks, "{id: r, when: {source: asks}, approvers: {names: ana}, standing: 1h}") == []


@pytest.mark.parametrize(
    ("test", "fault"),
    [
        ("may_approve: ben, may_not_approve: [ana, kid], standing: 1w", None),
        ("may_approve: [ben, ana]", "`ana` may approve, but got: Whoever asked"),
        ("may_not_approve: ben", "`ben` may not approve"),
        ("standing: false", "to be none, but got 7 days"),
    ],
)
def test_a_policys_tests_cover_its_terms(file, test, fault):
    failures = check_policy(file(test)).failures
    assert [fault in failure.message for failure in failures] == ([True] if fault else [])


def test_a_change_of_a_group_is_a_change_of_the_policy(file):
    assert file("name: x").digest != file("name: x", adults="ana, kid").digest


def test_explain_says_what_each_provision_does(load, plan):
    budget = "budget: {sum: amount, max: 5, every: 1d}"
    policy = load(f"{{id: r, when: {{action: pay.send}}, {budget}, standing: 90m}}")
    within, over = (explain(policy, plan(parameters={"amount": n}))[0] for n in (5, 6))
    assert (within.then, within.effect) == (
        "budget, standing",
        "counts this step when it runs; lets an approval stand for 90 minutes at most",
    )
    assert over.effect == "decides: The amount is over the whole budget of 5."
