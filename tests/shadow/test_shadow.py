import asyncio
import inspect
import json
import multiprocessing
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from functools import partial

import pytest
from pydantic import BaseModel

from intent_gate.errors import ConfigError, GateError
from intent_gate.testing import ScriptedModel, calls

LIGHTS = calls(("lights.set", {"change": "off", "room": "hall"}))


@pytest.fixture
def open_gate(make_gate, tmp_path):
    return partial(make_gate, store=f"sqlite:///{tmp_path / 'gate.db'}")


def drained(gate):
    gate.close()
    return list(gate.journal.entries())


class HeldModel(ScriptedModel):
    """Answers only once it is released."""

    def __init__(self):
        self.entered, self.release = threading.Event(), threading.Event()
        super().__init__(self.answer)

    def answer(self, _):
        self.entered.set()
        assert self.release.wait(20)
        return LIGHTS


def test_both_plans_and_their_agreement_are_recorded_with_no_ticket(make_gate, store_url):
    gate = make_gate(store=store_url, model=ScriptedModel(LIGHTS))
    assert gate.shadow(lambda text: LIGHTS)("hall lights off") is LIGHTS

    [entry] = drained(gate)
    assert (entry.mode, entry.verdict, entry.output) == ("shadow", "confirm", LIGHTS)
    assert (entry.shadow.agreement, entry.shadow.own.steps) == ("agree", entry.steps)
    live = make_gate(store=store_url)
    assert live.pending() == []
    with pytest.raises(GateError):
        live.approve(entry.id, by="tablet")


def test_the_very_exception_is_raised_and_only_its_type_recorded(open_gate):
    gate, error = open_gate(), ValueError("private")

    def planner(text):
        raise error

    with pytest.raises(ValueError, match="private") as raised:
        gate.shadow(planner)("hello")

    assert raised.value is error
    assert error.__context__ is None
    [entry] = drained(gate)
    assert (entry.verdict, entry.reason) == ("failed", "planner_error")
    assert "private" not in entry.model_dump_json()


def test_the_plan_and_context_are_recorded_as_they_were(open_gate):
    model = HeldModel()
    gate = open_gate(model=model)
    plan, context = json.loads(LIGHTS), {"user": {"id": "u1"}}
    planner = gate.shadow(lambda text: plan if text == "second" else None, context=context)
    planner("first")
    assert planner("second") is plan
    plan["steps"][0]["parameters"]["room"] = "attic"
    context["user"]["id"] = "u2"
    model.release.set()

    entry = drained(gate)[-1]
    assert (entry.steps[0].parameters["room"], entry.context) == ("hall", {"user": {"id": "u1"}})


def test_an_sdks_object_is_recorded_as_it_was(open_gate):
    class ToolCall(BaseModel):
        name: str
        arguments: dict

    model = HeldModel()
    gate = open_gate(model=model)
    call = ToolCall(name="lights.set", arguments={"change": "off"})
    planner = gate.shadow({"second": call}.get)
    planner("first")
    assert planner("second") is call
    call.arguments["change"] = "on"
    model.release.set()

    assert drained(gate)[-1].steps[0].parameters == {"change": "off"}


def cycle():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize("make", [cycle, threading.Lock, lambda: [0] * 100_000, lambda: 7])
def test_a_result_that_cannot_be_read_is_returned_all_the_same(open_gate, make):
    gate, result = open_gate(), make()
    assert gate.shadow(lambda text: result)("hello") is result
    assert [entry.verdict for entry in drained(gate)] == ["failed"]


def test_a_generator_is_not_consumed(open_gate):
    gate = open_gate()
    stream = gate.shadow(lambda text: (letter for letter in text))("abc")
    gate.close()
    assert list(stream) == ["a", "b", "c"]


def test_arguments_reach_the_planner_and_the_context_function(open_gate):
    def planner(utterance, user=None):
        """Plans."""
        return LIGHTS if user else None

    gate = open_gate()
    wrapped = gate.shadow(
        planner, source="planner.rule", context=lambda utterance, user: {"u": user}
    )

    assert wrapped(utterance="lights", user="u1") is LIGHTS
    assert wrapped("no user") is None
    assert (wrapped.__doc__, inspect.signature(wrapped)) == ("Plans.", inspect.signature(planner))
    first, second = drained(gate)
    assert (first.text, first.context, first.source) == ("lights", {"u": "u1"}, "planner.rule")
    assert second.reason == "context_error"


def test_a_method_can_be_shadowed_in_its_class(open_gate):
    gate = open_gate()

    class Assistant:
        @gate.shadow
        def plan(self, text):
            return LIGHTS

    assert Assistant().plan("lights") is LIGHTS
    assert [entry.text for entry in drained(gate)] == ["lights"]


async def async_planner(text):
    await asyncio.sleep(0)
    if text == "raise":
        raise KeyError(text)
    return LIGHTS


class AsyncCallable:
    async def __call__(self, text):
        return await async_planner(text)


@pytest.mark.parametrize(
    ("planner", "is_async"),
    [
        (async_planner, True),
        (partial(async_planner), True),
        (AsyncCallable(), True),
        (lambda text: async_planner(text), False),
        (lambda text: asyncio.ensure_future(async_planner(text)), False),
    ],
)
def test_async_planners_of_every_kind_are_observed(open_gate, planner, is_async):
    gate = open_gate()
    wrapped = gate.shadow(planner)

    async def converse():
        assert await wrapped("lights") is LIGHTS
        with pytest.raises(KeyError):
            await wrapped("raise")

    asyncio.run(converse())
    assert inspect.iscoroutinefunction(wrapped) == is_async
    assert [entry.verdict for entry in drained(gate)] == ["confirm", "failed"]


def test_a_future_is_returned_itself(open_gate):
    gate, future = open_gate(), Future()
    assert gate.shadow(lambda text: future)("lights") is future
    future.set_result(LIGHTS)
    assert [entry.verdict for entry in drained(gate)] == ["confirm"]


def test_a_full_queue_drops_and_counts_without_waiting(open_gate):
    model = HeldModel()
    gate = open_gate(model=model, shadow={"queue": 3})
    planner = gate.shadow(lambda text: LIGHTS)
    planner("taken up")
    assert model.entered.wait(20)
    assert [planner("more") for _ in range(10)] == [LIGHTS] * 10
    assert gate.health().parts["shadow"].detail == "3 waiting, 7 dropped"
    model.release.set()

    found = drained(gate)
    assert (len(found), sum(entry.shadow.dropped for entry in found)) == (4, 7)


def test_close_gives_up_after_the_drain_time_and_counts_the_rest(open_gate):
    gate = open_gate(model=ScriptedModel(LIGHTS, delay=0.2), shadow={"drain": "50ms"})
    planner = gate.shadow(lambda text: LIGHTS)
    for _ in range(30):
        planner("lights")

    found = drained(gate)
    assert len(found) < 30
    assert len(found) + sum(entry.shadow.dropped for entry in found) == 30


def test_a_live_call_goes_ahead_of_waiting_shadow_work(open_gate):
    model = HeldModel()
    gate = open_gate(model=model, shadow={"threads": 3})

    def wait_until_queued(count):
        deadline = time.monotonic() + 20
        while f"{count} waiting" not in gate.health().parts["model"].detail:
            assert time.monotonic() < deadline
            time.sleep(0.005)

    planner = gate.shadow(lambda text: None)
    for _ in range(3):
        planner("shadow")
    wait_until_queued(2)
    live = threading.Thread(target=gate.plan, args=("live",))
    live.start()
    wait_until_queued(3)
    model.release.set()
    live.join()
    gate.close()

    assert [p[-1].content for p in model.prompts] == ["shadow", "live", "shadow", "shadow"]


@pytest.mark.parametrize(("sample", "low", "high"), [(0, 0, 0), (0.25, 40, 160), (1, 400, 400)])
def test_sampling_observes_its_share_and_leaves_the_hosts_seed_alone(open_gate, sample, low, high):
    gate = open_gate(shadow={"sample": sample, "threads": 4})
    planner, state = gate.shadow(lambda text: None), random.getstate()
    for _ in range(400):
        planner("hello")

    assert random.getstate() == state
    assert low <= len(drained(gate)) <= high


def test_a_dead_model_and_store_do_not_reach_the_caller(make_gate, write):
    dead = f"sqlite:///{write('file', '')}/gate.db"
    gate = make_gate(store=dead, model=ScriptedModel([OSError("gone")]))
    planner = gate.shadow(lambda text: LIGHTS)
    assert planner("lights") is LIGHTS
    gate.close()

    assert planner("after close") is LIGHTS
    assert "1 rows waiting" in gate.journal.condition().detail


def test_without_a_model_there_is_a_verdict_and_no_comparison(open_gate):
    gate = open_gate()
    gate.shadow(lambda text: LIGHTS)("lights")
    [entry] = drained(gate)
    assert (entry.verdict, entry.shadow.own, entry.shadow.agreement) == ("confirm", None, None)


def test_a_forked_worker_observes_its_own_calls_and_repeats_none(open_gate):
    gate = open_gate()
    planner = gate.shadow(lambda text: None)

    def work():
        planner("child")
        gate.close()

    for _ in range(50):
        planner("parent")
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(30)

    assert child.exitcode == 0
    assert sorted(entry.text for entry in drained(gate)) == ["child"] + ["parent"] * 50


def test_a_program_that_never_closes_its_gate_still_records(open_gate):
    gate = open_gate()
    program = """
import sys
from intent_gate import Gate
planner = Gate.from_config(model=None, screen="off", store=sys.argv[1]).shadow(lambda text: None)
for _ in range(20):
    planner("hello")
"""
    command = [sys.executable, "-c", program, gate.config.store]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr, len(drained(gate))) == (0, "", "", 20)


def test_shadow_mode_gives_the_verdicts_of_enforce_and_no_ticket(open_gate):
    outputs = [LIGHTS, None, "{", calls(("lights.set", {}))]
    enforcing, shadowing = open_gate(), open_gate(mode="shadow")
    made = [shadowing.check(output, "hall lights off") for output in outputs]

    assert enforcing.pending() == []
    assert {decision.expires_at for decision in made} == {None}
    assert [d.verdict for d in made] == [
        enforcing.check(output, "hall lights off").verdict for output in outputs
    ]


def test_a_candidate_policy_is_recorded_and_decides_nothing(open_gate, write):
    candidate = write("next.yaml", "version: 1\ndefaults: {cognitive.intent: allow}\n")
    gate = open_gate(shadow={"candidate": candidate})
    assert gate.check(LIGHTS).verdict == "confirm"
    gate.shadow(lambda text: LIGHTS)("lights")

    seen = [
        (e.mode, x.detail["live"], x.detail["verdict"]) for e in drained(gate) for x in e.events
    ]
    assert seen == [("enforce", "confirm", "allow"), ("shadow", "confirm", "allow")]


def test_a_broken_candidate_is_refused_at_set_up(open_gate, write):
    with pytest.raises(ConfigError, match=r"next\.yaml"):
        open_gate(shadow={"candidate": write("next.yaml", "version: 1\nrulez: []\n")})
