import asyncio
import threading

import pytest

from intent_gate import errors
from intent_gate.approvals import handout
from intent_gate.testing import calls

PLAN = calls(("lights.set", {"change": "off"}), ("weather.get", {}))
POLICY = "version: 1\ndefaults: {cognitive.intent: allow}\nrules: [%s]\n"


@pytest.fixture
def ruled(make_gate, store_url, write):
    return lambda rule="": make_gate(store=store_url, policy=write("policy.yaml", POLICY % rule))


def test_an_outcome_may_come_in_parts_and_a_skipped_step_is_refunded(ruled):
    gate = ruled("{id: rate, when: {action: weather.get}, limit: {count: 1, every: 1h}}")
    first, second = gate.check(PLAN), gate.check(PLAN)
    claimed = gate.claim(first.id)
    assert claimed.steps == first.steps
    assert 0 < claimed.seconds_left <= gate.config.approvals.expiry
    assert gate.record_outcome(first.id, ["failed", "unknown"]).state == "claimed"
    with pytest.raises(errors.RateLimited):
        gate.claim(second.id)
    assert gate.record_outcome(first.id, ["failed", "skipped"]).state == "failed"
    assert gate.claim(second.id).id == second.id


def test_a_claim_asks_todays_policy(ruled):
    id = ruled().check(PLAN).id
    with pytest.raises(errors.StaleTicket, match="rule `dark`"):
        ruled("{id: dark, when: {action: lights.set}, then: deny}").claim(id)


def test_a_cancelled_claim_is_taken_back(ruled, monkeypatch):
    gate, committed, free = ruled(), threading.Event(), threading.Event()
    id, claim = gate.check(PLAN).id, handout.claim

    def slow(*arguments):
        claim(*arguments)
        committed.set()
        free.wait(30)

    async def cancel():
        task = asyncio.create_task(gate.aclaim(id))
        await asyncio.to_thread(committed.wait, 30)
        task.cancel()
        await asyncio.wait([task])
        free.set()

    monkeypatch.setattr(handout, "claim", slow)
    asyncio.run(cancel())
    gate.close()
    assert gate.ticket(id).state == "allowed"
