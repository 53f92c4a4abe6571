import json
from contextlib import suppress

import pytest

from intent_gate import Gate
from intent_gate.testing import calls

PAY = calls(("payment.send", {"to": "Bob\u202e", "amount": 50}))


@pytest.fixture
def config(write):
    return write("gate.yaml", "model: null\nscreen: off\nstore: sqlite:///gate.db\n")


@pytest.fixture
def gate(config):
    with Gate.from_config(config) as gate:
        yield gate


@pytest.fixture
def approvals(cli, config):
    return lambda *arguments: cli("approvals", *arguments, "--config", config)


def test_tickets_are_listed_and_answered_from_a_shell(gate, approvals):
    first, second = gate.check(PAY, session="a"), gate.check(PAY, session="b")
    listed = approvals("list", "--session", "a").stdout
    assert (first.id in listed, second.id in listed, "\u202e" in listed) == (True, False, False)
    assert "approved; answered by ann" in approvals("approve", first.id, "--by", "ann").stdout
    assert json.loads(approvals("reject", second.id, "--json").stdout)["state"] == "rejected"
    assert approvals("list").stdout == "No ticket is waiting.\n"
    refused = approvals("approve", second.id)
    assert (refused.returncode, refused.stderr) == (2, f"ticket {second.id} was rejected\n")


def test_revised_values_are_typed_by_the_schema(gate, approvals):
    ticket = gate.check(PAY).id
    assert approvals("revise", ticket, "amount").returncode == 2
    revised = json.loads(approvals("revise", ticket, "to=1e3", "amount=7.5", "--json").stdout)
    assert revised["steps"][0]["parameters"] == {"to": "1e3", "amount": 7.5}
    assert approvals("revise", revised["id"], "amount=").stdout.startswith("clarify:")


def test_an_unknown_outcome_is_listed_until_it_is_resolved(gate, approvals):
    def crash(**_):
        raise SystemExit

    ticket = gate.check(PAY, source="planner.rule").id
    with suppress(SystemExit):
        gate.execute(ticket, {"payment.send": crash})
    assert "outcome unknown" in approvals("list").stdout
    assert approvals("resolve", ticket).returncode == 2
    assert approvals("resolve", ticket, "--did-not-run").returncode == 0
    assert "skipped" in approvals("show", ticket).stdout


def test_a_standing_approval_is_granted_listed_and_revoked(cli, config, write, approvals):
    rules = "rules: [{id: r, when: {}, standing: 1d}]"
    write("p.yaml", f"{{version: 1, defaults: {{cognitive.intent: confirm}}, {rules}}}")
    config.write_text(config.read_text() + "policy: p.yaml\n")

    def ask(*more):
        output = "todo.add(item='tea')"
        return cli("check", output, "--text=add tea", "--by=ann", "-c", config, *more).stdout

    ticket = json.loads(ask("--json"))["id"]
    refused = approvals("approve", ticket, "--by=bo", "--standing=2d")
    assert (refused.returncode, "1 day at most" in refused.stderr) == (2, True)
    granted = approvals("approve", ticket, "--by=bo", "--standing=always").stdout
    approval = json.loads(approvals("standing", "--json").stdout)["id"]
    assert f"{approval}, for ann, until" in granted
    assert 'todo.add {"item": "tea"}' in approvals("standing", "--person=ann").stdout
    assert f"allow by standing approval {approval}" in ask()
    assert "0 tightened" in cli("policy", "diff", config.with_name("p.yaml"), "-c", config).stdout
    assert approvals("revoke", approval).stdout.startswith("Revoked for ann")
    assert approvals("revoke", approval).returncode == 2
    assert approvals("standing").stdout == "No standing approval is in force.\n"
    assert ask().startswith("confirm:")
