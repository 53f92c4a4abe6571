from dataclasses import replace

import pytest

from intent_gate.records import Quota, Ruling, ValidCall


def rule(name, then, when=""):
    return f"{{id: {name}, when: {{{when}}}, then: {then}}}"


def test_the_default_holds_when_no_rule_matches(load, plan):
    policy = load(rule("r", "deny", "action: mail.send"))
    rulings = [policy.judge(plan(source=source))[0] for source in ("open", "asks", "shut")]
    assert rulings == [Ruling("allow"), Ruling("confirm"), Ruling("deny")]


def test_a_source_with_no_default_is_denied_even_if_a_rule_allows_it(load, plan):
    policy = load(rule("r", "allow", "source: webhook"))
    assert policy.judge(plan(source="webhook")) == (Ruling("deny"),)


def test_each_step_gets_its_own_ruling_and_a_foreign_action_is_denied(load, plan):
    calls = tuple(ValidCall(name, {}, "read") for name in ("pay.list", "mail.send", "gone"))
    rulings = load(rule("r", "confirm", "risk: write")).judge(replace(plan(), calls=calls))
    assert [ruling.verdict for ruling in rulings] == ["allow", "confirm", "deny"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ([rule("c", "confirm")], Ruling("deny")),
        ([rule("c", "confirm", "not: {source: open}")], Ruling("deny")),
        ([rule("c", "confirm", "any: [{source: shut}, {risk: read}]")], Ruling("deny")),
        ([rule("c", "confirm", "any: [{source: shut}, {source: asks}]")], Ruling("confirm", "c")),
        ([rule("c", "confirm", "source: shut, confidence: {gt: 0}")], Ruling("deny")),
        ([rule("a", "allow", "source: shut")], Ruling("allow", "a")),
        ([rule("a", "allow", "source: shut"), rule("c", "confirm")], Ruling("confirm", "c")),
        ([rule("a", "allow", "source: shut"), rule("d", "deny")], Ruling("deny", "d")),
        (
            [rule("a", "allow", "source: shut"), rule("c", "confirm", "confidence: {lt: 0.5}")],
            Ruling("confirm", "c"),
        ),
        ([rule("a", "deny", "confidence: {lt: 0.5}")], Ruling("deny")),
        ([rule("a", "deny", "confidence: {lt: 0.5}"), rule("z", "deny")], Ruling("deny", "z")),
    ],
)
def test_only_a_true_rule_that_names_the_source_loosens_it(load, plan, rules, expected):
    assert load(*rules).judge(plan(source="shut")) == (expected,)


BIG, GUEST = "{parameters: {amount: {gt: 500}}}", "{context: {guest: true}}"


@pytest.mark.parametrize(
    ("then", "when", "denied"),
    [
        ("deny", f"source: asks, all: [{BIG}]", False),
        ("deny", f"source: asks, not: {BIG}", False),
        ("deny", "source: asks, parameters: {amount: {exists: false}}", False),
        ("deny", "source: asks, not: {ungrounded: amount}", False),
        ("deny", f"source: asks, all: [{BIG}, {GUEST}]", False),
        ("deny", f"source: asks, any: [{BIG}, {GUEST}]", True),
        ("deny", f"source: asks, not: {{all: [{BIG}, {GUEST}]}}", True),
        ("deny", "source: asks, parameters: {to: mallory}", True),
        ("allow", f"source: shut, not: {BIG}", False),
        ("allow", f"source: shut, all: [{BIG}, {GUEST}]", True),
    ],
)
def test_rules_on_a_missing_parameter_wait_and_others_do_not(load, plan, then, when, denied):
    source = "asks" if then == "deny" else "shut"
    incomplete = plan("pay.send", {"to": "mallory"}, source, missing=("amount",))
    verdict = load(rule("r", then, when)).judge(incomplete)[0].verdict
    assert verdict == ("deny" if denied else "confirm")


def test_every_limit_that_may_match_gives_a_quota(load, plan):
    policy = load(
        "{id: all, when: {}, limit: {count: 9, every: 1d}}",
        "{id: each, when: {context: {trial: true}}, limit: {count: 5, every: 1h, per: user.id}}",
        "{id: mail, when: {action: mail.send}, limit: {count: 1, every: 1h, per: team}}",
    )
    quotas = Quota("all", "", 9, 86400), Quota("each", "7", 5, 3600)
    assert policy.judge(plan(context={"user": {"id": 7}})) == (Ruling("allow", quotas=quotas),)
    assert policy.judge(plan(context={"trial": False}))[0].quotas == quotas[:1]


@pytest.mark.parametrize("user", [None, "", True, float("nan"), ["ada"]])
def test_a_step_that_cannot_be_counted_is_denied(load, plan, user):
    policy = load("{id: each, when: {}, limit: {count: 5, every: 1h, per: user}}")
    (ruling,) = policy.judge(plan(context={"user": user}))
    assert (ruling.verdict, ruling.rule) == ("deny", "each")


def test_the_digest_follows_the_rules_and_not_their_layout(load):
    digest = load(rule("r", "deny", "risk: read, steps: 1")).digest
    assert load(rule("r", "deny", "steps: {eq: 1},  risk: [read]") + " # note").digest == digest
    assert load(rule("r", "deny", "risk: read, steps: 2")).digest != digest


@pytest.mark.parametrize(
    ("then", "context", "message"),
    [
        ("deny", {"user": {"role": "guest"}}, "Guests cannot."),
        ("deny", {}, "The context has no `user.role`, so I cannot allow that."),
        ("confirm", {"user": {}}, "The context has no `user.role`, so I have to ask."),
    ],
)
def test_a_rule_that_applies_for_want_of_a_key_names_it(load, plan, then, context, message):
    either = [{"context": {"user.role": "guest"}}, {"steps": 2, "context": {"other": 1}}]
    policy = load({"id": "r", "when": {"any": either}, "then": then, "message": "Guests cannot."})
    (ruling,) = policy.judge(plan(context=context))
    assert (ruling.verdict, ruling.rule, ruling.message) == (then, "r", message)
