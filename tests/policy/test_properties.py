"""Seeded random policies, held to the promises of the language and to a plain rereading of it."""

import random
from dataclasses import replace

import pytest

from intent_gate.decision import STRICTNESS
from intent_gate.policy.lint import warnings

DEFAULTS = {"open": "allow", "asks": "confirm", "shut": "deny"}
ACTIONS = ["pay.send", "pay.list", "mail.send"]


def condition(rng, depth=2):
    leaves = [
        {"action": rng.sample(ACTIONS, 2)},
        {"confidence": {"gte": rng.choice([0.3, 0.8])}},
        {"context": {rng.choice("ab"): rng.choice([True, False])}},
        {"context": {rng.choice("ab"): True}},
    ]
    if depth == 0 or rng.random() < 0.4:
        return rng.choice(leaves)
    if (key := rng.choice(["all", "any", "not"])) == "not":
        return {key: condition(rng, depth - 1)}
    return {key: [condition(rng, depth - 1), condition(rng, depth - 1)]}


def random_rule(rng, name, then=None, named=None):
    then = then or rng.choice(["allow", "allow", "confirm", "confirm", "deny"])
    when = condition(rng)
    if then == "allow" or (rng.random() < 0.5 if named is None else named):
        when["source"] = rng.sample(list(DEFAULTS), rng.randint(1, 2))
    return {"id": name, "when": when, "then": then}


@pytest.fixture(params=range(40))
def world(request, plan):
    rng = random.Random(request.param)
    rules = [random_rule(rng, f"r{number}") for number in range(rng.randint(1, 6))]
    plans = [
        plan(
            rng.choice(ACTIONS),
            source=rng.choice([*DEFAULTS, *DEFAULTS, "other"]),
            confidence=rng.choice([None, 0.1, 0.5, 0.9]),
            context={key: rng.choice([True, False]) for key in "ab" if rng.random() < 0.8},
        )
        for _ in range(60)
    ]
    return rng, rules, plans


def strictness(policy, plan):
    return STRICTNESS[policy.judge(plan)[0].verdict]


def test_the_order_of_rules_changes_nothing(world, load):
    rng, rules, plans = world
    policy = load(*rules)
    for others in (rules[::-1], rng.sample(rules, len(rules))):
        other = load(*others)
        assert other.digest == policy.digest
        assert [*map(other.judge, plans)] == [*map(policy.judge, plans)]


@pytest.mark.parametrize(("then", "named"), [("deny", None), ("confirm", False)])
def test_a_deny_rule_or_a_confirm_rule_with_no_source_never_loosens(world, load, then, named):
    rng, rules, plans = world
    before, after = load(*rules), load(*rules, random_rule(rng, "new", then, named))
    assert all(strictness(after, plan) >= strictness(before, plan) for plan in plans)


def test_an_unknown_value_never_loosens(world, load):
    rng, rules, plans = world
    policy = load(*rules)
    for plan in plans:
        wrong = rng.choice([None, 1, 0, "true", float("nan")])
        for vaguer in (
            replace(plan, confidence=None),
            replace(plan, context={}),
            replace(plan, context={**plan.context, rng.choice("ab"): wrong}),
        ):
            assert strictness(policy, vaguer) >= strictness(policy, plan)


def test_a_rule_that_is_warned_of_can_be_removed(world, load):
    _, rules, plans = world
    policy = load(*rules)
    for warning in warnings(policy):
        without = load(*(rule for rule in rules if f"rule `{rule['id']}`" not in warning.message))
        assert len(without.rules) == len(rules) - 1
        assert all(strictness(without, plan) == strictness(policy, plan) for plan in plans)


def holds(when, plan):
    """1 for true, 0 for false and 0.5 for unknown."""

    def part(key, wanted):
        if key in ("all", "any"):
            return (min if key == "all" else max)(holds(inner, plan) for inner in wanted)
        if key == "not":
            return 1 - holds(wanted, plan)
        if key == "confidence":
            return 0.5 if plan.confidence is None else plan.confidence >= wanted["gte"]
        if key == "context":
            ((name, value),) = wanted.items()
            return plan.context[name] == value if name in plan.context else 0.5
        return (plan.source if key == "source" else plan.calls[0].action) in wanted

    return min(part(key, wanted) for key, wanted in when.items())


def test_verdicts_are_those_that_the_manual_describes(world, load):
    _, rules, plans = world
    policy = load(*rules)
    for plan in plans:
        possible = [r["then"] for r in rules if holds(r["when"], plan) > 0]
        replaced = any("source" in r["when"] and holds(r["when"], plan) == 1 for r in rules)
        if not replaced or plan.source not in DEFAULTS:
            possible.append(DEFAULTS.get(plan.source, "deny"))
        assert policy.judge(plan)[0].verdict == max(possible, key=STRICTNESS.get)
