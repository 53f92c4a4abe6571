import asyncio
import multiprocessing
import subprocess
import sys
import threading

import pytest

from intent_gate import GateError, StoreError, UsageError
from intent_gate.testing import ScriptedModel, calls

OFF = calls(("lights.set", {"change": "off"}))


@pytest.fixture
def store(tmp_path):
    return f"sqlite:///{tmp_path / 'gate.db'}"


def test_checking_without_a_store_imports_nothing_heavy_and_prints_nothing():
    code = f"""
import sys
from intent_gate import Gate
with Gate.from_config(model=None, screen="off", store=None) as gate:
    decision = gate.check({OFF!r}, key="k", session="s")
    assert (decision.verdict, decision.expires_at) == ("confirm", None) and gate.health().ok
assert not {{"sqlalchemy", "alembic", "llama_cpp"}} & set(sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


@pytest.mark.parametrize("key", [None, "k"])
@pytest.mark.parametrize("source", ["cognitive.intent", "planner.rule"])
def test_a_store_fault_never_ends_in_allow_or_confirm(make_gate, write, source, key):
    gate = make_gate(store=f"sqlite:///{write('broken.db', 'not a database' * 99)}")
    decision = gate.check(OFF, source=source, key=key)
    assert (decision.verdict, decision.reason, decision.steps) == (
        "failed",
        "store_unavailable",
        (),
    )
    assert "not a database" in gate.health().parts["store"].detail
    with pytest.raises(StoreError):
        gate.warm()


def test_wrap_passes_arguments_on_and_takes_context_from_them(make_gate, store):
    gate = make_gate(store=store)
    planner = gate.wrap(
        lambda text, user: OFF,
        source="planner.rule",
        context=lambda text, user: {"user": user},
        session=lambda text, user: user,
    )
    decision = planner("lights off", user="ann")
    outcome = gate.execute(decision.id, {"lights.set": lambda change, *, context: context})
    assert (outcome.steps[0].result, gate.ticket(decision.id).session) == ({"user": "ann"}, "ann")


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("mode", ["enforce", "shadow"])
def test_wrap_spares_the_planner_only_when_enforcing(make_gate, mode, asynchronous):
    heard = []

    def planner(text):
        heard.append(text)
        return {"off": OFF, "hello": None}[text]

    async def aplanner(text):
        return planner(text)

    wrapped = make_gate(mode=mode).wrap(aplanner if asynchronous else planner)
    decisions = [wrapped(text) for text in ("off", "hello", "boom", " ")]
    reasons = [(asyncio.run(d) if asynchronous else d).reason for d in decisions]
    assert reasons == ["policy_default", "empty_plan", "planner_error", "empty_utterance"]
    assert (" " in heard) == (mode == "shadow")


def test_shadow_decisions_have_no_ticket_for_any_gate_to_run(make_gate, store):
    watching, enforcing = make_gate(store=store, mode="shadow"), make_gate(store=store)
    decision = watching.check(OFF, source="planner.rule", key="k")
    assert (decision.verdict, decision.expires_at) == ("allow", None)
    assert enforcing.shadow(lambda text: OFF)("lights off") is OFF
    watching.close()
    for gate, why in ((watching, "mode: shadow"), (enforcing, "no ticket")):
        for refused in (gate.approve, gate.execute):
            with pytest.raises(GateError, match=why):
                refused(decision.id)
    assert enforcing.pending() == []


def test_the_async_twins_take_a_ticket_through_its_life(make_gate, store):
    async def life():
        async with make_gate(store=store, model=ScriptedModel(OFF)) as gate:
            decision = await gate.aplan("lights off")
            assert await gate.apending() == [decision]
            await gate.areply(decision.id, "yes")
            return await gate.aexecute(decision.id, {"lights.set": lambda change: change})

    assert asyncio.run(life()).steps[0].result == "off"


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"text": b"off"}, "utterance"),
        ({"source": None}, "source"),
        ({"context": ["user"]}, "context"),
        ({"context": {"user": object()}}, "context"),
        ({"context": {"history": "x" * 70_000}}, "context"),
        ({"session": 7}, "session"),
        ({"session": "a\0"}, "session"),
        ({"key": ""}, "key"),
    ],
)
def test_misuse_names_the_argument(make_gate, store, keys, named):
    with pytest.raises(UsageError, match=named):
        make_gate(store=store).check(OFF, **keys)


def test_a_gate_made_before_fork_works_in_the_children(make_gate, store_url):
    gate, stop = make_gate(store=store_url), threading.Event()
    shared = gate.check(OFF, source="planner.rule").id

    def keep_busy():
        while not stop.wait(0.002):
            gate.pending()

    def child():
        gate.approve(gate.check(OFF).id)
        try:
            gate.execute(shared, {"lights.set": lambda change: None})
        except GateError as refusal:
            sys.exit(10 if "already" in str(refusal) else 1)

    busy = threading.Thread(target=keep_busy)
    busy.start()
    children = [multiprocessing.get_context("fork").Process(target=child) for _ in range(3)]
    try:
        for process in children:
            process.start()
        for process in children:
            process.join(30)
    finally:
        stop.set()
        busy.join()
    assert sorted(process.exitcode for process in children) == [0, 10, 10]
    assert gate.ticket(shared).state == "done"
