import json

import pytest
import yaml

from intent_gate.report.contents import gather
from intent_gate.testing import calls

TEA = "todo.add", {"item": "tea"}
RENT = "payment.send", {"to": "Ines", "amount": 18}


@pytest.fixture
def gate_with(make_gate, write, tmp_path):
    def make(*rules):
        text = json.dumps(
            {"version": 1, "defaults": {"cognitive.intent": "confirm"}, "rules": rules}
        )
        return make_gate(policy=write(f"{hash(text)}.yaml", text), store=f"sqlite:///{tmp_path}/db")

    return make


def ask(gate, step):
    return gate.check(calls(step), "add tea, and send 18 to Ines", by="ana")


def approve(gate, step, times=10):
    for _ in range(times):
        gate.approve(ask(gate, step).id, by="ana")


def rules(gate):
    return [yaml.safe_load(each.rule)[0] for each in gather(gate, None, None).suggestions]


def test_the_rules_on_the_page_work_as_they_stand(gate_with, show):
    gate = gate_with()
    approve(gate, TEA, 11)
    approve(gate, RENT)
    section = show(gate).locator("#approvals")
    assert "todo.add from cognitive.intent: 11 of 11 questions approved" in section.inner_text()

    looser = gate_with(*yaml.safe_load("\n".join(section.locator("pre").all_inner_texts())))
    assert ask(looser, TEA).verdict == "allow"
    assert ask(looser, ("todo.add", {"item": "unsaid"})).verdict == "confirm"
    rent = ask(looser, RENT)
    assert rent.verdict == "confirm"  # what is destructive is never suggested to run unasked
    looser.approve(rent.id, by="ana", standing="always")
    assert ask(looser, RENT).verdict == "allow"
    assert rules(looser) == []


@pytest.mark.parametrize("doubt", ["rejected", "revised", "unanswered"])
def test_nothing_is_suggested_on_few_answers_or_after_a_doubt(gate_with, doubt):
    gate = gate_with()
    approve(gate, TEA, 9)
    assert rules(gate) == []
    approve(gate, TEA, 1)
    assert len(rules(gate)) == 1
    if doubt == "rejected":
        gate.reject(ask(gate, TEA).id)
    elif doubt == "revised":
        gate.revise(ask(gate, TEA).id, parameters={"item": "milk"})
    else:
        for _ in range(3):
            ask(gate, TEA)
    assert rules(gate) == []


def test_no_suggestion_undoes_a_rule(gate_with):
    approve(gate_with(), TEA)
    asks = {"id": "asks", "when": {}, "then": "confirm"}
    for rule in (asks, {"id": "adults", "when": {}, "approvers": {"names": "ana"}}):
        assert [(r.get("then"), r["standing"]) for r in rules(gate_with(rule))] == [(None, "7d")]
    assert rules(gate_with(asks | {"standing": False})) == []
    assert rules(gate_with(asks | {"then": "deny"})) == []
