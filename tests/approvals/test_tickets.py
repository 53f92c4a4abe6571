import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from intent_gate import UsageError, errors
from intent_gate.approvals import clock
from intent_gate.store.tables.tickets import tickets, uses
from intent_gate.testing import ScriptedModel, calls

LIGHTS = calls(("lights.set", {"change": "off", "room": "kitchen"}))
PAY = calls(("payment.send", {"to": "Bob", "amount": 50}))
EMAIL = calls(("email.send", {"to": "Bob", "body": "pin is tangerine"}))


def events(gate, decision):
    (entry,) = gate.journal.entries(id=decision.id)
    return [event.kind for event in entry.events]


def test_another_gate_sees_answers_and_runs_the_same_steps(gate, make_gate, store_url, handlers):
    decision = gate.check(LIGHTS, "kitchen lights off", session="kitchen")
    assert decision.expires_at - decision.created_at == timedelta(minutes=5)
    other = make_gate(store=store_url)
    assert other.get(decision.id) == decision
    assert other.pending() == other.pending(session="kitchen") == [decision]
    assert other.pending(session="hall") == []
    assert other.approve(decision.id, by="tablet").state == "approved"
    assert other.approve(decision.id, by="phone").by == "tablet"
    assert gate.execute(decision.id, handlers).ok
    assert handlers.calls == [("lights.set", {"change": "off", "room": "kitchen"})]
    assert events(gate, decision) == ["approved", "claimed", "executed"]


def test_each_refusal_has_its_own_error(gate, handlers, wait):
    expired = gate.check(LIGHTS)
    wait(gate, 301)
    rejected, stale, used, pending = (gate.check(LIGHTS) for _ in range(4))
    gate.reject(rejected.id)
    gate.revise(stale.id, parameters={"room": "hall"})
    gate.approve(used.id)
    gate.execute(used.id, handlers)
    for ticket_id, error in [
        ("nothing\0", errors.UnknownTicket),
        (gate.check(LIGHTS, source="stranger").id, errors.UnknownTicket),
        (expired.id, errors.ExpiredTicket),
        (rejected.id, errors.RejectedTicket),
        (stale.id, errors.StaleTicket),
        (used.id, errors.UsedTicket),
        (gate.check(calls(("lights.set", {}))).id, errors.UnapprovedTicket),
    ]:
        with pytest.raises(error):
            gate.approve(ticket_id)
        with pytest.raises(error):
            gate.execute(ticket_id, handlers)
    with pytest.raises(errors.UnapprovedTicket):
        gate.execute(pending.id, handlers)
    assert len(handlers.calls) == 1


def test_an_expiry_is_never_recorded_as_a_rejection(gate, wait):
    decision = gate.check(LIGHTS)
    wait(gate, 301)
    with pytest.raises(errors.ExpiredTicket):
        gate.reject(decision.id)
    assert events(gate, decision) == ["expired"]


def test_a_clock_set_back_does_not_undo_an_expiry_that_nobody_saw(
    make_gate, store_url, monkeypatch
):
    gate = make_gate(store=store_url, approvals={"expiry": "50ms"})
    decision = gate.check(LIGHTS)
    time.sleep(0.06)
    monkeypatch.setattr(clock, "wall_time", lambda _: time.time() - 3600)
    with pytest.raises(errors.ExpiredTicket):
        gate.approve(decision.id)


@pytest.mark.parametrize(("boot", "state"), [(clock.boot_id(), "pending"), ("another", "expired")])
def test_a_setback_expires_tickets_only_if_the_time_is_lost(gate, monkeypatch, boot, state):
    decision = gate.check(LIGHTS)
    monkeypatch.setattr(clock, "wall_time", lambda _: time.time() - 3600)
    monkeypatch.setattr(clock, "boot_id", lambda: boot)
    assert gate.ticket(decision.id).state == state
    assert gate.approve(gate.check(LIGHTS).id).state == "approved"


def test_a_new_ticket_retires_the_question_of_its_session_only(gate):
    answered = gate.check(LIGHTS, session="a")
    gate.approve(answered.id)
    first, elsewhere = gate.check(LIGHTS, session="a"), gate.check(LIGHTS, session="b")
    gate.check(None, session="b")
    second = gate.check(PAY, session="a")
    assert gate.pending() == [elsewhere, second]
    assert [gate.ticket(d.id).state for d in (answered, first)] == ["approved", "stale"]


def test_a_retry_under_a_key_gets_the_same_decision_without_the_model(
    make_gate, store_url, handlers
):
    model = ScriptedModel(LIGHTS)
    gate = make_gate(store=store_url, model=model)
    first = gate.plan("lights off", key="k", session="s")
    assert gate.plan("lights off", key="k", session="s") == first
    gate.approve(first.id)
    gate.execute(first.id, handlers)
    assert gate.plan("lights off", key="k", session="s") == first
    assert len(model.prompts) == 1
    for other in ({"text": "lights on"}, {"context": {"user": "eve"}}, {"session": "t"}):
        with pytest.raises(UsageError, match="other input"):
            gate.plan(**{"text": "lights off", "session": "s"} | other, key="k")


def test_a_key_holds_for_every_verdict_and_between_threads(gate):
    for index, output in enumerate([LIGHTS, None, '{"action": "lights.se']):
        with ThreadPoolExecutor(4) as pool:
            tries = [pool.submit(gate.check, output, key=f"k{index}") for _ in range(4)]
        assert len({attempt.result().id for attempt in tries}) == 1
    assert len(gate.pending()) == 1


def test_a_broken_model_does_not_use_up_the_key(make_gate, sqlite_url):
    gate = make_gate(store=sqlite_url, model=ScriptedModel([OSError("down"), LIGHTS]))
    assert [gate.plan("lights off", key="k").verdict for _ in "12"] == ["failed", "confirm"]


def test_an_edit_is_judged_again_and_inherits_no_approval(make_gate, store_url, policy):
    cap = {"id": "cap", "when": {"parameters": {"amount": {"gt": 500}}}, "then": "deny"}
    gate = make_gate(store=store_url, policy=policy(cap))
    first = gate.check(PAY, "pay Bob 50", session="s")
    gate.approve(first.id)
    second = gate.revise(first.id, parameters={"amount": 70}, by="tablet")
    assert (second.verdict, second.steps[0].ungrounded) == ("confirm", ())
    assert gate.pending(session="s") == [second]
    assert gate.ticket(first.id).replaced_by == second.id
    assert gate.revise(second.id, parameters={"amount": 900}).rule == "cap"
    assert gate.pending() == []


def test_an_edit_fills_removes_and_is_validated(make_gate, sqlite_url):
    gate = make_gate(store=sqlite_url)
    asked = gate.check(calls(("lights.set", {"room": "hall"})))
    filled = gate.revise(asked.id, parameters={"change": "on", "room": None})
    assert (asked.verdict, filled.verdict) == ("clarify", "confirm")
    assert filled.steps[0].parameters == {"change": "on"}
    for misuse in ({"step": 1}, {"step": -1}, {"parameters": {}}, {"parameters": {"room": {1}}}):
        with pytest.raises(UsageError):
            gate.revise(filled.id, **{"parameters": {"room": "den"}} | misuse)
    assert gate.revise(filled.id, parameters={"change": "explode"}).verdict == "failed"


def test_an_edit_does_not_clear_the_marks_of_another_parameter(make_gate, sqlite_url):
    gate = make_gate(store=sqlite_url)
    said = "I had a long day"
    first = gate.check(calls(("email.send", {"to": "Ann", "subject": said})), said)
    (step,) = gate.revise(first.id, parameters={"body": "Ann"}).steps
    assert (step.ungrounded, step.pasted) == (("to",), ("subject",))


@pytest.mark.parametrize("ending", ["executed", "rejected", "revised", "expired"])
def test_a_ticket_keeps_its_secrets_only_while_it_is_live(
    make_gate, sqlite_url, tmp_path, handlers, wait, ending
):
    gate = make_gate(store=sqlite_url)
    decision = gate.check(EMAIL, "tell Bob pin is tangerine", key="k")
    assert gate.get(decision.id).steps[0].parameters["body"] == "pin is tangerine"
    gate.approve(decision.id)
    {
        "executed": lambda: gate.execute(decision.id, handlers),
        "rejected": lambda: gate.reject(decision.id),
        "revised": lambda: gate.reject(gate.revise(decision.id, parameters={"body": "hi"}).id),
        "expired": lambda: wait(gate, 301),
    }[ending]()
    gate.health()
    assert gate.get(decision.id).steps[0].parameters == {"to": "Bob", "body": "[masked]"}
    gate.close()
    assert not [path for path in tmp_path.glob("gate.db*") if b"tangerine" in path.read_bytes()]


def test_old_tickets_and_spent_uses_are_pruned_and_live_ones_spared(
    make_gate, store_url, policy, handlers, wait
):
    rules = [
        {"id": every, "when": {"risk": "write"}, "limit": {"count": 9, "every": every}}
        for every in ("1m", "1d")
    ]
    keys = {"store": store_url, "policy": policy(*rules)}
    gate = make_gate(**keys, approvals={"expiry": "1d"})
    live, done = gate.check(LIGHTS), gate.check(LIGHTS, source="planner.rule")
    gate.execute(done.id, handlers)
    wait(gate, 7200)
    gate.close()  # a read prunes only if no other thread holds the write lock
    later = make_gate(**keys, approvals={"retention": "1h"})
    assert later.pending() == [live]
    with later.database.read() as connection:
        assert connection.scalars(select(tickets.c.id)).all() == [live.id]
        assert connection.scalar(select(func.count()).select_from(uses)) == 1
    assert later.get(done.id).steps == done.steps  # the journal still has it


def test_awkward_text_comes_back_from_the_store_exactly(gate):
    item, context = "'; DROP TABLE ig_tickets; -- 🥛", {"z": "a\0b", "n": [10**30, 0.1]}
    decision = gate.check(
        calls(("todo.add", {"item": item})), None, "planner.rule", context=context
    )
    outcome = gate.execute(decision.id, {"todo.add": lambda item, *, context: (item, context)})
    assert outcome.steps[0].result == (item, context)
