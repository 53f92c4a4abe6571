"""Policy evaluation against cedarpy, and what rules about other actions cost.

    python benchmarks/policy.py

Both engines get the same rules and requests, parse their rules beforehand, and must agree on every
request before anything is timed. Exits 1 when a target is missed.
"""

import random
import sys
import time
from datetime import UTC, datetime
from importlib.metadata import version

import cedarpy

from intent_gate.catalog import Action, Catalog
from intent_gate.config import Document
from intent_gate.policy import Policy
from intent_gate.records import Plan, ValidCall

SOURCE = "cognitive.intent"
ROLES = ["guest", "member", "admin"]
SCHEMA = {"type": "object", "properties": {"amount": {"type": "integer"}}}
ROUNDS = 15


def make_rules(count, actions, rng):
    """Each has an action, a bound on a parameter and a context value. One in five denies."""
    return [
        (rng.choice(actions), "deny", "gt", rng.randrange(800, 1000), rng.choice(ROLES))
        if number % 5 == 0
        else (rng.choice(actions), "allow", "lt", rng.randrange(700), rng.choice(ROLES))
        for number in range(count)
    ]


def our_policy(rules, catalog):
    written = [
        {
            "id": f"rule-{number}",
            "when": {
                "source": SOURCE,
                "action": action,
                "parameters": {"amount": {operator: bound}},
                "context": {"role": role},
            },
            "then": effect,
        }
        for number, (action, effect, operator, bound, role) in enumerate(rules)
    ]
    data = {"version": 1, "defaults": {SOURCE: "deny"}, "rules": written}
    return Policy(Document("benchmark", data), catalog)


def cedar_policy(rules):
    return cedarpy.PolicySet.from_str(
        "\n".join(
            f'{"permit" if effect == "allow" else "forbid"} (principal == Source::"{SOURCE}", '
            f'action == Action::"{action}", resource) when '
            f"{{ context.amount {'<' if operator == 'lt' else '>'} {bound} "
            f'&& context.role == "{role}" }};'
            for action, effect, operator, bound, role in rules
        )
    )


def our_engine(policy, requests):
    now = datetime.now(UTC)

    def decide(action, amount, role):
        calls = (ValidCall(action, {"amount": amount}, "write"),)
        return policy.judge(Plan(calls, SOURCE, now, context={"role": role}))[0].verdict == "allow"

    return lambda: [decide(*request) for request in requests]


def cedar_engine(policies, requests):
    entities = cedarpy.Entities.from_json_str("[]")

    def decide(action, amount, role):
        request = {
            "principal": f'Source::"{SOURCE}"',
            "action": f'Action::"{action}"',
            "resource": 'Step::"one"',
            "context": {"amount": amount, "role": role},
        }
        return cedarpy.is_authorized(request, policies, entities).allowed

    return lambda: [decide(*request) for request in requests]


def race(first, second):
    """Microseconds of CPU time for a request: each engine's best round, taken in turns."""
    answers = first()
    assert answers == second(), "the two disagree"
    assert 0 < sum(answers) < len(answers), "the requests should get both answers"
    best = [float("inf")] * 2
    for _ in range(ROUNDS):
        for index, engine in enumerate((first, second)):
            start = time.process_time()
            engine()
            best[index] = min(best[index], (time.process_time() - start) / len(answers) * 1e6)
    return best


def main():
    rng = random.Random(0)
    names = [f"tool.n{number}" for number in range(120)]
    catalog = Catalog(dict.fromkeys(names, Action(risk="write", parameters=SCHEMA)))
    print(f"cedarpy {version('cedarpy')}; CPU time for one request, best of {ROUNDS} rounds")

    met = True
    for actions in (names[:1], names[:20]):
        rules = make_rules(100, actions, rng)
        requests = [
            (rng.choice(actions), rng.randrange(1000), rng.choice(ROLES)) for _ in range(300)
        ]
        engine = our_engine(our_policy(rules, catalog), requests)
        ours, theirs = race(engine, cedar_engine(cedar_policy(rules), requests))
        print(
            f"100 rules over {len(actions)} action(s): intent-gate {ours:.1f} µs, "
            f"cedarpy {theirs:.1f} µs, {theirs / ours:.1f} times faster (target: 3)"
        )
        met &= theirs / ours >= 3

    crowded = our_policy(rules + make_rules(1000, names[20:], rng), catalog)
    alone, among = race(engine, our_engine(crowded, requests))
    print(
        f"with 1,000 more rules about other actions: {among:.1f} µs against {alone:.1f} µs, "
        f"{among / alone:.2f} times the cost (target: 1, within 10% for noise)"
    )
    return 0 if met and among / alone <= 1.1 else 1


if __name__ == "__main__":
    sys.exit(main())
