import asyncio
import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from intent_gate import UsageError, errors
from intent_gate.approvals import clock
from intent_gate.pipeline import Run
from intent_gate.testing import ScriptedModel, calls

MAY_STAND = {"id": "may-stand", "when": {"action": "payment.send"}, "standing": "30d"}
DAY = 86400


def payment(amount=18, to="Ines"):
    return "payment.send", {"to": to, "amount": amount}


def ask(gate, amount=18, to="Ines", **keys):
    keys = {"text": f"send {amount} to {to}", "by": "ana"} | keys
    return gate.check(calls(payment(amount, to)), **keys)


def grant(gate, standing="always", by="ana", **keys):
    gate.approve(ask(gate, **keys).id, by=by, standing=standing)
    return gate.standing_approvals()[-1]


@pytest.fixture
def gate_with(make_gate, policy, sqlite_url):
    """Gates with other rules, as after an edit of the policy, on one store."""

    def make(*rules, store=sqlite_url, **keys):
        name = f"{hashlib.sha256(repr(rules).encode()).hexdigest()}.yaml"
        return make_gate(store=store, policy=policy(*rules, name=name), **keys)

    return make


@pytest.fixture
def gate(gate_with):
    return gate_with(MAY_STAND)


def test_it_is_granted_used_recorded_and_revoked_across_gates(gate_with, store_url, handlers):
    gate, other = (gate_with(MAY_STAND, store=store_url) for _ in range(2))
    approval = grant(gate, by="ben")
    assert (approval.person, approval.by, approval.arguments) == ("ana", "ben", payment()[1])
    assert approval.expires_at - approval.granted_at == timedelta(days=30)

    again = ask(other)
    assert (again.verdict, again.reason) == ("allow", "standing_approval")
    assert (again.steps[0].verdict, again.steps[0].standing) == ("allow", approval.id)
    assert again.message.startswith("I will")
    assert other.execute(again.id, handlers).ok
    assert [a.uses for a in gate.standing_approvals("ana")] == [1]
    assert gate.standing_approvals("ben") == []

    unclaimed = ask(other)
    assert gate.revoke(approval.id, by="ben").id == approval.id
    with pytest.raises(errors.StaleTicket, match="revoked"):
        other.execute(unclaimed.id, handlers)
    assert (len(handlers.calls), ask(other).verdict) == (1, "confirm")
    with pytest.raises(errors.UnknownApproval):
        gate.revoke(approval.id)

    events = [
        (entry.id, entry.asked_by, event.kind, event.by)
        for entry in gate.journal.entries()
        for event in entry.events
        if event.detail.get("standing") == approval.id
    ]
    assert events == [
        (approval.ticket, "ana", "standing_granted", "ben"),
        (approval.ticket, "ana", "standing_revoked", "ben"),
        (again.id, "ana", "standing_used", "ben"),
    ]


def test_it_covers_only_that_person_and_those_values(gate):
    grant(gate)
    assert ask(gate, 18.0).verdict == "allow"
    others = ask(gate, 19), ask(gate, to="ines"), ask(gate, by="ben"), ask(gate, by=None)
    assert {decision.verdict for decision in others} == {"confirm"}


def test_without_an_asker_it_is_the_approvers_own(gate):
    gate.approve(ask(gate, by=None).id, by="ben", standing="always")
    assert [ask(gate, by=by).verdict for by in ("ben", None)] == ["allow", "confirm"]


def test_plan_wrap_and_the_async_twins_take_who_asks(gate_with):
    gate = gate_with(MAY_STAND, model=ScriptedModel(calls(payment())))
    approval, text = grant(gate), "send 18 to Ines"
    wrapped = gate.wrap(lambda text, user: calls(payment()), by=lambda text, user: user)
    assert [wrapped(text, user).verdict for user in ("ana", "ben")] == ["allow", "confirm"]

    async def use():
        decision = await gate.aplan(text, by="ana")
        await gate.arevoke(approval.id)
        return decision.verdict, await gate.astanding_approvals()

    assert asyncio.run(use()) == ("allow", [])


def test_a_key_is_not_answered_for_another_person(gate):
    grant(gate)
    assert ask(gate, key="k") == ask(gate, key="k")
    with pytest.raises(UsageError, match="other input"):
        ask(gate, key="k", by="ben")


@pytest.mark.parametrize("text", ["send some money to Ines", None])
def test_it_never_covers_a_value_that_is_not_known_to_be_said(gate, text):
    grant(gate)
    assert ask(gate, text=text).verdict == "confirm"


@pytest.mark.parametrize("mark", ["unheeded", "carried"])
def test_it_never_covers_unheeded_words_or_carried_values(gate, monkeypatch, mark):
    finish = Run._finish

    def marked(self, *args, **fields):
        if mark == "unheeded":
            fields["unheeded"] = ("at midnight",)
        else:
            fields["steps"] = [s.model_copy(update={"carried": ("to",)}) for s in fields["steps"]]
        return finish(self, *args, **fields)

    grant(gate)
    monkeypatch.setattr(Run, "_finish", marked)
    assert ask(gate).verdict == "confirm"


def test_a_revision_is_asked_about_and_keeps_its_asker(gate):
    grant(gate)
    revised = gate.revise(ask(gate, 5).id, parameters={"amount": 18}, by="kid")
    assert (revised.verdict, gate.ticket(revised.id).asked_by) == ("confirm", "ana")


def test_a_plan_is_covered_whole_and_no_approval_twice(gate_with, handlers):
    gate, text = gate_with(MAY_STAND), "send 18 to Ines and 5 to Bo"
    both = calls(payment(), payment(5, "Bo"))
    grant(gate)
    assert gate.check(calls(payment(), payment()), text, by="ana").verdict == "confirm"
    asked = gate.check(both, text, by="ana")
    assert [step.standing for step in asked.steps] == [None, None]
    gate.approve(asked.id, by="ana", standing="1h")
    assert gate.execute(gate.check(both, text, by="ana").id, handlers).ok
    assert [a.uses for a in gate.standing_approvals()] == [1, 1]


@pytest.mark.parametrize(
    ("rules", "standing", "said"),
    [
        ([], "always", "approved each time.*no rule permits `standing`"),
        ([MAY_STAND], "31d", "30 days at most.*may-stand"),
        ([MAY_STAND, {"id": "short", "when": {}, "standing": "1h"}], "2h", "1 hour at most.*short"),
        ([MAY_STAND, {"id": "no", "when": {"context": {"a": 1}}, "standing": False}], 1, "`no`"),
        ([MAY_STAND | {"when": {"context": {"home": True}}}], "always", "each time"),
    ],
)
def test_a_grant_that_the_policy_does_not_permit_changes_nothing(gate_with, rules, standing, said):
    gate = gate_with(*rules)
    ticket = ask(gate).id
    with pytest.raises(errors.StandingNotPermitted, match=said):
        gate.approve(ticket, by="ana", standing=standing)
    assert (gate.ticket(ticket).state, gate.standing_approvals()) == ("pending", [])
    assert [entry.events for entry in gate.journal.entries()] == [()]


def test_one_step_that_may_not_stand_refuses_the_whole_grant(gate):
    plan = calls(payment(), ("todo.add", {"item": "tea"}))
    with pytest.raises(errors.StandingNotPermitted):
        gate.approve(gate.check(plan, by="ana").id, by="ana", standing="always")
    assert gate.standing_approvals() == []


def test_bad_arguments_are_named(gate):
    ticket = ask(gate).id
    for standing in (True, False, "", "for ever", "-1h", 0, float("nan"), timedelta(0), ["1h"]):
        with pytest.raises(UsageError, match="`standing` should be"):
            gate.approve(ticket, by="ana", standing=standing)
    with pytest.raises(UsageError, match="needs `by`"):
        gate.approve(ticket, standing="always")
    with pytest.raises(UsageError, match="`by` should be"):
        ask(gate, by="a\nb")
    with pytest.raises(errors.UnknownApproval):
        gate.revoke("a\0b")
    assert gate.ticket(ticket).state == "pending"


@pytest.mark.parametrize("standing", ["1h", 3600, timedelta(hours=1)])
def test_it_expires_even_between_a_decision_and_its_claim(gate, wait, handlers, standing):
    grant(gate, standing)
    wait(gate, 3590)
    decision = ask(gate)
    assert decision.verdict == "allow"
    wait(gate, 20)
    with pytest.raises(errors.StaleTicket):
        gate.execute(decision.id, handlers)
    assert (gate.standing_approvals(), ask(gate).verdict) == ([], "confirm")
    assert grant(gate).uses == 0


def test_it_ends_when_the_time_is_lost(gate, monkeypatch):
    grant(gate)
    wall = clock.wall_time
    monkeypatch.setattr(clock, "wall_time", lambda connection: wall(connection) - DAY)
    monkeypatch.setattr(clock, "boot_id", lambda: "another boot")
    assert gate.standing_approvals() == []
    assert [ask(gate).verdict for _ in range(2)] == ["confirm", "confirm"]


def test_a_renewal_keeps_the_id_that_revokes_it(gate):
    first = grant(gate, "1h")
    grant(gate, "2d")
    (renewed,) = gate.standing_approvals()
    assert (renewed.id, renewed.expires_at - renewed.granted_at) == (first.id, timedelta(days=2))
    gate.revoke(first.id)
    assert ask(gate).verdict == "confirm"


@pytest.mark.parametrize(
    ("rules", "verdict"),
    [
        ([], "confirm"),
        ([MAY_STAND | {"standing": "1d"}], "confirm"),
        ([MAY_STAND | {"approvers": {"names": "ben"}}], "confirm"),
        ([MAY_STAND | {"approvers": {"not_asker": True}}], "confirm"),
        ([MAY_STAND, {"id": "never", "when": {}, "then": "deny"}], "deny"),
    ],
)
def test_a_stricter_policy_holds_at_once(gate, gate_with, wait, handlers, rules, verdict):
    grant(gate)
    wait(gate, 2 * DAY)
    covered, stricter = ask(gate), gate_with(*rules)
    assert (covered.verdict, ask(stricter).verdict) == ("allow", verdict)
    with pytest.raises(errors.StaleTicket):
        stricter.execute(covered.id, handlers)


def test_it_does_not_outlive_the_definition_of_its_action(gate_with):
    def before(amount: int, to: str):
        """Send money."""

    def after(amount: float, to: str):
        """Send money."""

    old, new = (gate_with(MAY_STAND, catalog={"payment.send": f}) for f in (before, after))
    grant(old)
    assert (ask(old).verdict, ask(new).verdict) == ("allow", "confirm")


def test_budgets_hold_under_it(gate_with, handlers):
    gate = gate_with(MAY_STAND | {"budget": {"sum": "amount", "max": 20, "every": "1d"}})
    grant(gate)
    gate.execute(ask(gate).id, handlers)
    with pytest.raises(errors.RateLimited):
        gate.execute(ask(gate).id, handlers)
    assert gate.standing_approvals()[0].uses == 1


@pytest.mark.parametrize("text", ["keep", "hash", "drop"])
def test_what_the_journal_may_not_keep_is_stored_only_under_its_key(
    gate_with, write, tmp_path, monkeypatch, handlers, text
):
    schema = {"type": "object", "properties": {"to": {"type": "string"}, "amount": {}}}
    action = {"parameters": schema} | ({"sensitive": ["to"]} if text == "keep" else {})
    catalog = write("catalog.yaml", json.dumps({"actions": {"payment.send": action}}))
    if text == "hash":
        monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", "k" * 32)
    gate = gate_with(MAY_STAND, catalog=catalog, journal={"text": text})
    ticket = ask(gate).id
    if text != "hash":
        with pytest.raises(UsageError, match=r"\$INTENT_GATE_JOURNAL_KEY"):
            gate.approve(ticket, by="ana", standing="always")
        assert gate.ticket(ticket).state == "pending"
        monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", "k" * 32)
    gate.approve(ticket, by="ana", standing="always")
    for each in (ticket, ask(gate).id):
        assert gate.execute(each, handlers).ok
    with closing(sqlite3.connect(tmp_path / "gate.db")) as store:
        assert "Ines" not in "\n".join(store.iterdump())
    monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", "another key of some length")
    assert ask(gate_with(MAY_STAND, catalog=catalog, journal={"text": text})).verdict == "confirm"
