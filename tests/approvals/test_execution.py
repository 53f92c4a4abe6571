import asyncio
import threading
import time

import pytest

from intent_gate import Catalog, StoreError, UsageError, errors
from intent_gate.testing import calls

OFF = ("lights.set", {"change": "off"})
MILK = ("todo.add", {"item": "milk"})


def allowed(gate, *steps, **keys):
    decision = gate.check(calls(*steps), source="planner.rule", **keys)
    assert decision.verdict == "allow"
    return decision.id


def statuses(outcome):
    return [step.status for step in outcome.steps]


def fill_up(gate):
    """From now on SQLite refuses this gate's writes, as it would on a full disk."""
    with gate.database.write() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER full BEFORE UPDATE ON ig_tickets "
            "BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END"
        )


def test_a_step_that_raises_stops_those_after_it(gate, handlers):
    ticket = allowed(gate, OFF, MILK, ("lights.set", {"change": "on"}))
    outcome = gate.execute(ticket, handlers | {"todo.add": lambda item: {}[item]})
    assert statuses(outcome) == statuses(gate.ticket(ticket)) == ["done", "failed", "skipped"]
    assert (outcome.ok, outcome.recorded, len(handlers.calls)) == (False, True, 1)
    assert outcome.steps[1].error == "KeyError: 'milk'"
    assert gate.ticket(ticket).steps[1].error == "KeyError"


@pytest.mark.parametrize("second", [None, "text", lambda: None, lambda item: (yield)])
def test_nothing_runs_or_is_used_up_unless_every_handler_fits(
    make_gate, sqlite_url, handlers, second
):
    gate = make_gate(store=sqlite_url)
    ticket = allowed(gate, OFF, MILK)
    with pytest.raises(UsageError, match=r"todo\.add"):
        gate.execute(ticket, handlers | {"todo.add": second})
    assert handlers.calls == []
    assert gate.execute(ticket, handlers).ok


@pytest.mark.parametrize(
    ("then", "approved", "runs"), [("confirm", False, 0), ("confirm", True, 1), ("deny", True, 0)]
)
def test_the_policy_now_in_force_has_the_last_word(
    gate, make_gate, store_url, policy, handlers, then, approved, runs
):
    ticket = allowed(gate, OFF)
    if approved:
        gate.approve(ticket)
    rule = {"id": "new", "when": {"action": "lights.set"}, "then": then}
    stricter = make_gate(store=store_url, policy=policy(rule))
    if runs:
        stricter.execute(ticket, handlers)
    else:
        with pytest.raises(errors.StaleTicket, match=f"now says `{then}`.*`new`"):
            stricter.execute(ticket, handlers)
    assert len(handlers.calls) == runs


@pytest.mark.parametrize("name", ["lights.set", "renamed"])
def test_a_changed_action_does_not_run(make_gate, sqlite_url, handlers, name):
    gate = make_gate(store=sqlite_url)
    ticket = allowed(gate, OFF)
    action = gate.catalog["lights.set"].model_dump() | {"description": "Cut the power."}
    changed = Catalog({name: type(gate.catalog["lights.set"])(**action)})
    with pytest.raises(errors.StaleTicket, match="catalog"):
        make_gate(store=sqlite_url, catalog=changed).execute(ticket, handlers)
    assert handlers.calls == []


def test_a_model_cannot_supply_a_handlers_context(make_gate, sqlite_url):
    tool = {"name": "note", "parameters": {"type": "object", "additionalProperties": True}}
    gate = make_gate(store=sqlite_url, catalog=[tool])
    ticket = allowed(gate, ("note", {"context": {"user": "root"}}))
    with pytest.raises(UsageError, match="parameter named `context`"):
        gate.execute(ticket, {"note": lambda *, context: context})


def test_async_handlers_run_from_either_side(make_gate, sqlite_url):
    async def add(item: str, *, context):
        await asyncio.sleep(0)
        return item, context["user"], threading.current_thread()

    gate = make_gate(store=sqlite_url, catalog={"todo.add": add})
    first, second, third = (allowed(gate, MILK, context={"user": "ann"}) for _ in range(3))

    async def inside_a_loop():
        with pytest.raises(UsageError, match="aexecute"):
            gate.execute(second)
        indirect = gate.execute(third, {"todo.add": lambda item: asyncio.sleep(0, item)})
        assert indirect.steps[0].result == "milk"
        return await gate.aexecute(second)

    for outcome in (gate.execute(first), asyncio.run(inside_a_loop())):
        assert outcome.steps[0].result == ("milk", "ann", threading.current_thread())


def test_an_interrupted_step_stays_unknown_until_a_person_resolves_it(gate, handlers, wait):
    def interrupt(item):
        raise KeyboardInterrupt

    ticket = allowed(gate, OFF, MILK, ("lights.set", {"change": "on"}))
    with pytest.raises(KeyboardInterrupt):
        gate.execute(ticket, handlers | {"todo.add": interrupt})
    wait(gate, 10**8)
    (stuck,) = gate.unresolved()
    assert statuses(stuck) == ["done", "unknown", "skipped"]
    with pytest.raises(errors.UsedTicket, match="unknown"):
        gate.execute(ticket, handlers)
    with pytest.raises(UsageError, match="no step 0"):
        gate.resolve(ticket, ran=False, step=0)
    assert statuses(gate.resolve(ticket, ran=True, by="ann")) == ["done", "done", "skipped"]
    assert gate.unresolved() == []
    with pytest.raises(errors.UsedTicket):
        gate.execute(ticket, handlers)


def test_resolving_a_running_ticket_stops_it_and_the_truth_is_kept(gate, handlers):
    ticket = allowed(gate, OFF, MILK)
    meddle = {"lights.set": lambda change: gate.resolve(ticket, ran=False)}
    outcome = gate.execute(ticket, handlers | meddle)
    assert statuses(outcome) == statuses(gate.ticket(ticket)) == ["done", "skipped"]
    assert handlers.calls == []


def test_no_step_starts_after_the_expiry(make_gate, sqlite_url, handlers, wait):
    gate = make_gate(store=sqlite_url)
    ticket = allowed(gate, OFF, MILK)
    wait(gate, 299)
    outcome = gate.execute(ticket, handlers | {"lights.set": lambda change: time.sleep(1)})
    assert statuses(outcome) == ["done", "skipped"]


def test_nothing_runs_if_the_store_fails_before_the_claim(make_gate, sqlite_url, handlers):
    gate = make_gate(store=sqlite_url)
    ticket = allowed(gate, OFF)
    fill_up(gate)
    with pytest.raises(StoreError, match="full"):
        gate.execute(ticket, handlers)
    assert handlers.calls == []


def test_the_true_outcome_is_returned_if_the_store_fails_after_it(make_gate, sqlite_url, handlers):
    gate = make_gate(store=sqlite_url)
    ticket = allowed(gate, OFF, MILK)
    outcome = gate.execute(ticket, handlers | {"lights.set": lambda change: fill_up(gate)})
    assert (outcome.ok, outcome.recorded) == (True, False)
    assert statuses(gate.ticket(ticket)) == ["unknown", "unknown"]


def test_a_rate_limit_is_shared_counted_per_key_and_slides(
    make_gate, store_url, policy, handlers, wait
):
    limit = {"count": 2, "every": "1m", "per": "user"}
    rules = policy({"id": "calm", "when": {"action": "lights.set"}, "limit": limit})
    one, two = (make_gate(store=store_url, policy=rules) for _ in "12")
    first, second, third = (allowed(one, OFF, context={"user": "ann"}) for _ in range(3))
    one.execute(first, handlers)
    wait(one, 30)
    two.execute(second, handlers)
    with pytest.raises(errors.RateLimited, match="`calm` allows 2") as refusal:
        one.execute(third, handlers)
    assert 20 < refusal.value.retry_after <= 30
    assert one.execute(allowed(one, OFF, context={"user": "bob"}), handlers).ok
    wait(one, 30)
    assert two.execute(third, handlers).ok


def test_a_plan_takes_its_quota_whole_and_returns_what_it_skipped(
    make_gate, store_url, policy, handlers
):
    rules = policy({"id": "calm", "when": {"risk": "write"}, "limit": {"count": 2, "every": "1h"}})
    gate = make_gate(store=store_url, policy=rules)
    gate.execute(allowed(gate, MILK, OFF), handlers | {"todo.add": lambda item: 1 / 0})
    with pytest.raises(errors.RateLimited):
        gate.execute(allowed(gate, OFF, MILK), handlers)
    assert handlers.calls == []
    assert gate.execute(allowed(gate, OFF), handlers).ok
