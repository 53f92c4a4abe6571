import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from intent_gate import errors
from intent_gate.testing import ScriptedModel, calls

OFF = ("lights.set", {"change": "off"})
MILK = ("todo.add", {"item": "milk"})


class Pause:
    """Stops the threads that call it, until the test lets them go on."""

    def __init__(self, answer=None):
        self.reached, self.go, self.answer = threading.Event(), threading.Event(), answer

    def __call__(self, *_, **__):
        self.reached.set()
        assert self.go.wait(10)
        return self.answer

    async def cancel(self, coroutine):
        """Cancel a call when it has come as far as this."""
        task = asyncio.ensure_future(coroutine)
        assert await asyncio.to_thread(self.reached.wait, 10)
        task.cancel()
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        self.go.set()
        with pytest.raises(asyncio.CancelledError):
            await task


@contextmanager
def at_commit(gate, pause, nth=1):
    """Pauses the nth of the gate's write transactions, just before it commits."""
    with gate.database.read() as connection:
        engine, commits = connection.engine, []

    def listen(connection, cursor, statement, *_):
        connection.info["wrote"] = connection.info.get("wrote") or "UPDATE ig_clock" in statement

    def commit(connection):
        if connection.info.pop("wrote", False):
            commits.append(connection)
            if len(commits) == nth:
                pause()

    event.listen(engine, "before_cursor_execute", listen)
    event.listen(engine, "commit", commit)
    yield pause


def allowed(gate, *steps):
    return gate.check(calls(*steps), source="planner.rule").id


def statuses(ticket):
    return [step.status for step in ticket.steps]


def test_plans_past_the_queue_are_refused_and_nothing_waits_behind_the_rest(
    make_gate, store_url, handlers
):
    model = Pause(calls(OFF))
    gate = make_gate(store=store_url, model=ScriptedModel(model), queue={"size": 8})
    question, ready = gate.check(calls(OFF)), allowed(gate, OFF)

    async def burst():
        plans = [asyncio.ensure_future(gate.aplan("lights off")) for _ in range(60)]
        try:
            async with asyncio.timeout(8):
                finished = asyncio.as_completed(plans)
                assert {(await next(finished)).reason for _ in range(51)} == {"queue_full"}
                assert await gate.apending() == [question]
                assert (await gate.areject(question.id)).state == "rejected"
                assert (await gate.acheck(calls(OFF))).verdict == "confirm"
                assert (await gate.aexecute(ready, handlers)).ok
        finally:
            model.go.set()
        return [decision.verdict for decision in await asyncio.gather(*plans)]

    assert asyncio.run(burst()).count("confirm") == 9


def test_a_burst_that_needs_no_model_is_not_refused(make_gate):
    gate = make_gate(model=ScriptedModel(calls(OFF)), queue={"size": 0})

    async def burst():
        pairs = ((gate.aplan(" "), gate.acheck(calls(OFF))) for _ in range(50))
        return await asyncio.gather(*(call for pair in pairs for call in pair))

    assert {decision.verdict for decision in asyncio.run(burst())} == {"no_action", "confirm"}


def test_cancelled_plans_ask_no_question_and_leave_the_queue(make_gate, store_url):
    pause = Pause(calls(MILK))
    model = ScriptedModel(pause)
    gate = make_gate(store=store_url, model=model)
    heard = gate.check(calls(OFF), session="s")

    async def give_up():
        await pause.cancel(asyncio.gather(*(gate.aplan("milk", session="s") for _ in range(5))))

    asyncio.run(give_up())
    gate.close()
    assert gate.pending() == [heard]
    assert len(model.prompts) == 1


@pytest.mark.parametrize("how", ["plan", "check", "wrap", "revise", "reply"])
def test_a_question_that_was_committed_but_never_returned_is_withdrawn(make_gate, store_url, how):
    async def planner(text):
        return calls(MILK)

    gate = make_gate(store=store_url, model=ScriptedModel(calls(MILK)))
    heard = gate.check(calls(OFF), "lights off", session="s")
    call = {
        "plan": lambda: gate.aplan("milk", session="s", key="k"),
        "check": lambda: gate.acheck(calls(MILK), session="s"),
        "wrap": lambda: gate.wrap(planner, session="s")("milk"),
        "revise": lambda: gate.arevise(heard.id, parameters={"change": "on"}),
        "reply": lambda: gate.areply(heard.id, "no, turn them on"),
    }[how]
    with at_commit(gate, Pause()) as pause:
        asyncio.run(pause.cancel(call()))

    assert gate.pending() == [heard]
    assert gate.approve(heard.id).replaced_by is None
    assert [gate.plan("milk", session="s", key="k")] == gate.pending()


def test_a_claim_that_is_cancelled_is_given_back_with_its_quota(
    make_gate, store_url, policy, handlers
):
    once = {"id": "once", "when": {"action": "lights.set"}, "limit": {"count": 1, "every": "1h"}}
    gate = make_gate(store=store_url, policy=policy(once))
    ticket = allowed(gate, OFF)
    with at_commit(gate, Pause()) as pause:
        asyncio.run(pause.cancel(gate.aexecute(ticket, handlers)))

    assert (gate.ticket(ticket).state, handlers.calls) == ("allowed", [])
    assert gate.execute(ticket, handlers).ok


def test_a_call_that_waits_for_the_lock_is_cancelled_at_once(gate, handlers):
    ticket = allowed(gate, OFF)

    async def give_up():
        with gate.database.write(), pytest.raises(TimeoutError):
            await asyncio.wait_for(gate.aexecute(ticket, handlers), 0.05)

    asyncio.run(give_up())
    gate.close()
    assert (gate.ticket(ticket).state, handlers.calls) == ("allowed", [])


def test_a_call_that_is_cancelled_between_steps_skips_the_rest(gate, handlers):
    ticket = allowed(gate, OFF, MILK)
    with at_commit(gate, Pause(), nth=2) as pause:
        asyncio.run(pause.cancel(gate.aexecute(ticket, handlers)))

    assert statuses(gate.ticket(ticket)) == ["done", "skipped"]
    assert gate.unresolved() == []


def test_a_handler_in_a_thread_outlives_its_call_and_is_recorded(gate, handlers):
    ticket, pause = allowed(gate, OFF, MILK), Pause()
    asyncio.run(pause.cancel(gate.aexecute(ticket, handlers | {"lights.set": pause})))
    assert (statuses(gate.ticket(ticket)), handlers.calls) == (["done", "skipped"], [])


def test_an_async_handler_that_is_cancelled_stays_unknown(gate, handlers):
    async def hang(change):
        asyncio.current_task().cancel()
        await asyncio.Event().wait()

    ticket = allowed(gate, OFF, MILK)
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(gate.aexecute(ticket, handlers | {"lights.set": hang}))
    assert statuses(gate.ticket(ticket)) == ["unknown", "skipped"]


@pytest.mark.parametrize("ending", ["cancelled", "expired"])
def test_a_step_that_waits_for_a_thread_does_not_start_too_late(
    gate, handlers, monkeypatch, ending
):
    ticket, busy, queued = allowed(gate, OFF), Pause(), asyncio.Event()

    class Crowded(ThreadPoolExecutor):
        def submit(self, *arguments):
            if crowded:
                queued.set()
            return super().submit(*arguments)

    pool, crowded = Crowded(1), []

    async def run():
        asyncio.get_running_loop().set_default_executor(pool)
        task = asyncio.ensure_future(gate.aexecute(ticket, handlers))
        await queued.wait()
        if ending == "cancelled":
            task.cancel()
            await asyncio.wait([task], timeout=1)
        else:
            later = gate.get(ticket).expires_at.timestamp() + 1
            monkeypatch.setattr("time.time", lambda: later)
        busy.go.set()
        await task

    refusal = asyncio.CancelledError if ending == "cancelled" else errors.ExpiredTicket
    with at_commit(gate, lambda: crowded.append(pool.submit(busy))), pytest.raises(refusal):
        asyncio.run(run())
    assert (handlers.calls, gate.unresolved()) == ([], [])
