"""Budgets, and rules on who may approve."""

import json
from decimal import Decimal

import pytest

from intent_gate import errors
from intent_gate.testing import calls

HOUR = 3600
PAYMENTS = {"id": "payments", "when": {"action": "payment.send"}}
BUDGET = {"sum": "amount", "max": 200, "every": "1d"}


def payments(*amounts):
    return calls(*(("payment.send", {"to": "Ines", "amount": amount}) for amount in amounts))


@pytest.fixture
def gate_with(make_gate, write, sqlite_url):
    def make(store=sqlite_url, catalog=None, **provisions):
        defaults = {"cognitive.intent": "confirm", "planner.rule": "allow"}
        file = {"version": 1, "defaults": defaults, "groups": {"adults": ["ana", "ben"]}}
        text = json.dumps(file | {"rules": [PAYMENTS | provisions] if provisions else []})
        policy = write(f"{hash(text)}.yaml", text)
        return make_gate(store=store, policy=policy, **({"catalog": catalog} if catalog else {}))

    return make


@pytest.fixture
def pay(handlers):
    def pay(gate, *amounts, **keys):
        decision = gate.check(payments(*amounts), source="planner.rule", **keys)
        return gate.execute(decision.id, handlers)

    return pay


def test_a_budget_is_shared_by_gates_and_slides(gate_with, store_url, pay, wait):
    one, other = (gate_with(store_url, budget=BUDGET) for _ in range(2))
    pay(one, 120)
    wait(one, 10 * HOUR)
    pay(other, 50, 30)
    for amount, hours in ((0.01, 14), (120, 14), (121, 24)):
        with pytest.raises(errors.RateLimited, match="`amount` to add up to 200") as refused:
            pay(one, amount)
        assert refused.value.retry_after == pytest.approx(hours * HOUR, abs=60)
    wait(one, 14 * HOUR)
    assert pay(other, 120).ok


def test_sums_are_exact(gate_with, pay):
    gate = gate_with(budget=BUDGET | {"max": 0.3})
    assert pay(gate, 0.1).ok
    assert pay(gate, 0.2).ok
    with pytest.raises(errors.RateLimited):
        pay(gate, 1e-20)


def test_a_plan_cannot_split_its_way_past_a_budget(gate_with, pay, handlers):
    gate = gate_with(budget=BUDGET)
    with pytest.raises(errors.RateLimited, match="this plan alone") as refused:
        pay(gate, 150, 150)
    assert (refused.value.retry_after, handlers.calls) == (None, [])
    assert pay(gate, 200).ok


def test_each_user_has_a_budget_beside_a_rate_limit(gate_with, pay):
    gate = gate_with(budget=BUDGET | {"per": "user"}, limit={"count": 2, "every": "1d"})
    pay(gate, 200, context={"user": "ana"})
    with pytest.raises(errors.RateLimited, match="add up"):
        pay(gate, 1, context={"user": "ana"})
    pay(gate, 1, context={"user": "ben"})
    with pytest.raises(errors.RateLimited, match="allows 2 in"):
        pay(gate, 1, context={"user": "ben"})
    assert gate.check(payments(1)).verdict == "deny"


def test_a_step_that_failed_stays_counted_and_one_that_was_skipped_does_not(gate_with, pay):
    gate = gate_with(budget=BUDGET)
    ticket = gate.check(payments(50, 150), source="planner.rule").id
    assert not gate.execute(ticket, {"payment.send": lambda **_: 1 / 0}).ok
    with pytest.raises(errors.RateLimited):
        pay(gate, 151)
    assert pay(gate, 150).ok


@pytest.mark.parametrize("amount", [-1, 200.01, 10**30, "ten", True, None])
def test_what_a_budget_cannot_take_is_denied(gate_with, amount):
    def send(to: str, amount: bool | float | str | None = None):
        """Send money."""

    decision = gate_with(catalog={"payment.send": send}, budget=BUDGET).check(payments(amount))
    assert (decision.verdict, decision.rule) == ("deny", "payments")


def test_decimals_are_summed(gate_with, pay):
    def send(to: str, amount: Decimal):
        """Send money."""

    gate = gate_with(catalog={"payment.send": send}, budget=BUDGET)
    assert pay(gate, "199.90", 0.1).ok
    with pytest.raises(errors.RateLimited):
        pay(gate, "0.01")


def test_a_revision_is_charged_its_new_amount(gate_with, pay, handlers):
    gate = gate_with(budget=BUDGET)
    pay(gate, 150)
    asked = gate.check(calls(("payment.send", {"to": "Ines"})))
    assert asked.verdict == "clarify"
    revised = gate.revise(asked.id, parameters={"amount": 51})
    gate.approve(revised.id)
    with pytest.raises(errors.RateLimited):
        gate.execute(revised.id, handlers)
    assert gate.revise(revised.id, parameters={"amount": 201}).verdict == "deny"


@pytest.mark.parametrize("by", ["kid", "Ana", "adults", None])
def test_only_those_named_may_approve_in_any_way(gate_with, handlers, by):
    gate = gate_with(approvers={"groups": "adults", "names": "gran"}, standing="1d")
    ticket = gate.check(payments(5), "send 5 to Ines", by="kid").id
    for answer in (
        lambda: gate.approve(ticket, by=by),
        lambda: gate.approve(ticket, by=by, standing="always"),
        lambda: gate.reply(ticket, "yes", by=by),
    ):
        with pytest.raises(errors.NotPermitted, match="rule `payments`"):
            answer()
    assert (gate.ticket(ticket).state, gate.standing_approvals()) == ("pending", [])
    assert gate.reply(ticket, "yes", by="gran").kind == "approved"
    assert gate.execute(ticket, handlers).ok


def test_nobody_approves_what_they_asked_for_or_changed(gate_with, handlers):
    gate = gate_with(approvers={"not_asker": True})
    ticket = gate.check(payments(5), by="ana").id
    ticket = gate.revise(ticket, parameters={"amount": 500}, by="ben").id
    ticket = gate.revise(ticket, parameters={"to": "Bo"}, by="cy").id
    for by in ("ana", "ANA", "ana\u3164", "ben", "cy"):
        with pytest.raises(errors.NotPermitted, match="Whoever asked for this, or changed it"):
            gate.approve(ticket, by=by)
    gate.approve(ticket, by="di")
    assert gate.execute(ticket, handlers).ok


def test_someone_who_gave_no_name_could_be_the_approver(gate_with):
    gate = gate_with(approvers={"not_asker": True})
    unnamed = gate.check(payments(5)).id
    changed = gate.revise(gate.check(payments(5), by="ana").id, parameters={"amount": 6}).id
    for ticket in (unnamed, changed):
        with pytest.raises(errors.NotPermitted, match="gave no name"):
            gate.approve(ticket, by="ben")
        assert gate.reject(ticket).state == "rejected"


def test_a_revision_meets_the_approvers_of_its_new_values(gate_with):
    large = {"action": "payment.send", "parameters": {"amount": {"gt": 20}}}
    gate = gate_with(when=large, approvers={"groups": "adults"})
    small = gate.check(payments(5), by="kid").id
    gate.approve(small, by="kid")
    with pytest.raises(errors.NotPermitted, match="Only adults"):
        gate.approve(gate.revise(small, parameters={"amount": 50}, by="kid").id, by="kid")


def test_the_approver_is_checked_again_at_the_claim(gate_with, handlers):
    loose, strict = gate_with(), gate_with(approvers={"groups": "adults"})
    ticket = loose.check(payments(5)).id
    loose.approve(ticket, by="kid")
    with pytest.raises(errors.StaleTicket, match="`payments` does not accept its approver"):
        strict.execute(ticket, handlers)
