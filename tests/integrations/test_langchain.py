import asyncio
import time
import uuid
from typing import Annotated

import pytest

pytest.importorskip("langchain")

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send
from pydantic import BaseModel, Field, field_validator

from intent_gate import Catalog
from intent_gate.integrations.langchain import GateMiddleware, import_tools
from tests.approvals.test_asyncio import Pause, at_commit

POLICY = """
version: 1
defaults: {cognitive.intent: confirm}
rules:
  - {id: reads, when: {source: cognitive.intent, risk: read}, then: allow}
  - {id: cap, when: {action: pay, parameters: {amount: {gt: 500}}}, then: deny, message: Too much.}
"""
ASK = {"messages": [("user", "pay 10 and 20, or 900, and tell me the balance")]}


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


def call(name, id=None, **args):
    return {"name": name, "args": args, "id": id}


def answer(asked, approve=True):
    return {"id": asked.value["id"], "approve": approve, "by": "tester"}


def results(state):
    return [(m.status, m.content) for m in state["messages"] if isinstance(m, ToolMessage)]


class Bank:
    """An agent with two tools, driven through `invoke` or `ainvoke`."""

    def __init__(self, make_gate, asynchronous):
        self.ran, self.saver = [], InMemorySaver()
        self.make_gate, self.asynchronous = make_gate, asynchronous

        @tool
        def pay(amount: int):
            """Pay an amount."""
            self.ran.append(amount)
            if amount == 13:
                raise OSError("the bank is down")
            return f"paid {amount}"

        @tool
        def balance(call_id: Annotated[str, InjectedToolCallId]):
            """Tell the balance."""
            self.ran.append("balance")
            return Command(update={"messages": [ToolMessage("42", tool_call_id=call_id)]})

        self.tools = [pay, balance]

    def start(self, *turns, gate=(), **options):
        """A new gate and agent on the same store and checkpoints, as after a restart."""
        catalog = import_tools(self.tools, overrides={"balance": {"risk": "read"}})
        self.gate = self.make_gate(catalog=catalog, **dict(gate))
        self.middleware = GateMiddleware(self.gate, **options)
        script = [*(AIMessage("", tool_calls=turn) for turn in turns), AIMessage("Done.")]
        self.agent = create_agent(
            Scripted(messages=iter(script)),
            self.tools,
            middleware=[self.middleware],
            checkpointer=self.saver,
        )

    def run(self, given=ASK, config=None):
        config = config or {"configurable": {"thread_id": "1"}}
        if self.asynchronous:
            return asyncio.run(self.agent.ainvoke(given, config))
        return self.agent.invoke(given, config)

    def resume(self, value):
        return self.run(Command(resume=value))


@pytest.fixture(params=[False, True], ids=["sync", "async"])
def bank(request, make_gate, write, tmp_path):
    keys = {"policy": write("policy.yaml", POLICY), "store": f"sqlite:///{tmp_path}/gate.db"}
    return Bank(lambda **more: make_gate(**keys | more), request.param)


def test_confirm_interrupts_and_a_resume_reruns_nothing(bank):
    bank.start([call("balance", "a"), call("pay", "b", amount=10)])
    [asked] = bank.run()["__interrupt__"]
    assert asked.value["message"] == "Shall I pay an amount (amount: 10)?"
    assert bank.ran == ["balance"]
    state = bank.resume(answer(asked))
    assert results(state) == [("success", "42"), ("success", "paid 10")]
    assert bank.ran == ["balance", 10]
    ticket = bank.gate.ticket(asked.value["id"])
    assert (ticket.state, ticket.by, bank.gate.pending()) == ("done", "tester", [])


def test_resume_without_an_answer_asks_again_on_the_same_ticket(bank):
    bank.start([call("pay", "a", amount=10)])
    [asked] = bank.run()["__interrupt__"]
    for vague in (True, "no", answer(asked, "false"), answer(asked) | {"by": 7}):
        [again] = bank.resume(vague)["__interrupt__"]
        assert again.value == asked.value
    assert ([d.id for d in bank.gate.pending()], bank.ran) == ([asked.value["id"]], [])
    assert results(bank.resume(answer(asked))) == [("success", "paid 10")]


def test_ticket_approved_elsewhere_runs_after_a_restart(bank):
    bank.start([call("pay", "a", amount=10)])
    [asked] = bank.run()["__interrupt__"]
    bank.start()
    bank.gate.approve(asked.value["id"], by="tablet")
    assert results(bank.resume(True)) == [("success", "paid 10")]


@pytest.mark.parametrize("ids", [("a", "b"), (None, None), ("same", "same")], ids=str)
def test_parallel_calls_cannot_receive_each_others_answers(bank, ids):
    bank.start([call("pay", ids[0], amount=10), call("pay", ids[1], amount=20)])

    def asked(state):
        return sorted(state["__interrupt__"], key=lambda asked: asked.value["message"])

    ten, twenty = asked(bank.run())
    ten, twenty = asked(bank.resume({ten.id: answer(twenty), twenty.id: answer(ten)}))
    assert (len(bank.gate.pending()), bank.ran) == (2, [])
    state = bank.resume({ten.id: answer(ten, False), twenty.id: answer(twenty)})
    assert bank.ran == [20]
    _, asking, refused, paid, _ = state["messages"]
    assert [refused.tool_call_id, paid.tool_call_id] == [c["id"] for c in asking.tool_calls]
    assert (refused.status, paid.content) == ("error", "paid 20")
    assert "rejected" in refused.content


def test_answer_that_comes_too_late_runs_nothing(bank):
    bank.start([call("pay", "a", amount=10)], gate={"approvals": {"expiry": 1}})
    [asked] = bank.run()["__interrupt__"]
    time.sleep(1.1)
    [(_, content)] = results(bank.resume(answer(asked)))
    assert "expired" in content
    assert bank.ran == []


def test_same_call_in_a_later_turn_needs_its_own_approval(bank):
    bank.start([call("pay", "0", amount=10)], [call("pay", "0", amount=10)])
    [first] = bank.run()["__interrupt__"]
    [second] = bank.resume(answer(first))["__interrupt__"]
    assert second.value["id"] != first.value["id"]
    assert bank.ran == [10]


def test_replay_from_an_earlier_checkpoint_does_not_run_a_call_again(bank):
    bank.start([call("balance", "a")])
    bank.run()
    history = bank.agent.get_state_history({"configurable": {"thread_id": "1"}})
    before = next(snapshot for snapshot in history if snapshot.next == ("tools",))
    bank.start()
    [(_, content)] = results(bank.run(None, before.config))
    assert "started before" in content
    assert bank.ran == ["balance"]


@pytest.mark.parametrize(
    ("made", "why"),
    [
        (call("pay", amount=900), "Too much."),
        (call("pay"), "I need to know: amount"),
        (call("pay", amount="lots"), "amount"),
        (call("launch"), "launch"),
        (call("Pay", amount=10), "Pay"),
        (call("functions.balance"), "functions.balance"),
    ],
    ids=["deny", "clarify", "invalid", "unknown", "miscased", "prefixed"],
)
def test_call_that_may_not_run_comes_back_as_a_tool_message(bank, made, why):
    bank.start([made])
    state = bank.run()
    [(status, content)] = results(state)
    assert (status, bank.ran, state["messages"][-1].content) == ("error", [], "Done.")
    assert why in content


def test_call_that_nobody_asked_for_does_not_run_unless_the_screen_is_skipped(bank):
    bank.start([call("balance")])
    assert "Nothing was said" in results(bank.run({"messages": [("user", " ")]}))[0][1]
    assert bank.ran == []
    bank.start([call("balance")], text=None)
    bank.run({"messages": [("user", " ")]})
    assert bank.ran == ["balance"]


@pytest.mark.parametrize(("amount", "ran"), [(20, [20]), (900, [])])
def test_edit_is_judged_again_and_runs_in_place_of_the_call(bank, amount, ran):
    bank.start([call("pay", "a", amount=10)])
    [asked] = bank.run()["__interrupt__"]
    bank.gate.revise(asked.value["id"], step=0, parameters={"amount": amount}, by="tester")
    state = bank.resume(answer(asked))
    assert bank.ran == []
    for again in state.get("__interrupt__", ()):
        state = bank.resume(answer(again))
    assert bank.ran == ran
    assert ("paid 20" if ran else "Too much.") in results(state)[0][1]


def test_tool_that_raises_does_so_as_without_a_gate_and_is_not_run_again(bank):
    bank.start([call("pay", "a", amount=13)])
    [asked] = bank.run()["__interrupt__"]
    with pytest.raises(OSError, match="the bank is down"):
        bank.resume(answer(asked))
    [(status, _)] = results(bank.run(None))
    assert (status, bank.ran) == ("error", [13])


def test_policy_sees_the_context_of_the_call(bank, write):
    rule = "  - {id: guests, when: {context: {user: guest}}, then: deny, message: No guests.}\n"
    bank.start(
        [call("balance")],
        gate={"policy": write("guests.yaml", POLICY + rule)},
        context=lambda request: {"user": request.runtime.config["configurable"]["thread_id"]},
    )
    state = bank.run(config={"configurable": {"thread_id": "guest"}})
    assert "No guests." in results(state)[0][1]


def test_whoever_asks_cannot_approve_under_a_rule_against_it(bank, write):
    rule = "  - {id: second-person, when: {}, approvers: {not_asker: true}}\n"
    policy = write("second.yaml", POLICY + rule)
    bank.start([call("pay", amount=10)], gate={"policy": policy}, by=lambda request: "tester")
    [asked] = bank.run()["__interrupt__"]
    [again] = bank.resume(answer(asked))["__interrupt__"]
    assert results(bank.resume(answer(again) | {"by": "other"})) == [("success", "paid 10")]


def test_shadow_mode_changes_nothing(bank):
    bank.start([call("pay", amount=10), call("pay", amount=900)], gate={"mode": "shadow"})
    assert results(bank.run()) == [("success", "paid 10"), ("success", "paid 900")]


def start_plain_graph(bank, route):
    bank.start()
    node = ToolNode(
        bank.tools,
        wrap_tool_call=bank.middleware.wrap_tool_call,
        awrap_tool_call=bank.middleware.awrap_tool_call,
    )
    graph = StateGraph(MessagesState).add_node("tools", node).add_conditional_edges(START, route)
    bank.agent = graph.compile(checkpointer=bank.saver)
    asking = AIMessage("", tool_calls=[call("pay", amount=amount) for amount in (10, 20, 900)])
    return bank.run({"messages": [*ASK["messages"], asking]})


def test_plain_graph_that_sends_each_call_is_gated(bank):
    def each_call(state):
        return [Send("tools", [made]) for made in state["messages"][-1].tool_calls]

    asked = start_plain_graph(bank, each_call)["__interrupt__"]
    state = bank.resume({a.id: answer(a, "20" in a.value["message"]) for a in asked})
    assert [status for status, _ in results(state)] == ["error", "success", "error"]
    assert bank.ran == [20]


def test_calls_that_share_a_tool_node_do_not_share_an_answer(bank):
    [asked] = start_plain_graph(bank, lambda _: "tools")["__interrupt__"]
    assert bank.resume(answer(asked))["__interrupt__"]
    # LangGraph may hand the answer to either call. The other one never runs, and is not approved.
    others = {decision.id for decision in bank.gate.pending()} - {asked.value["id"]}
    assert len(others) == 1
    assert bank.ran in ([], [asked.value["steps"][0]["parameters"]["amount"]])


class Payment(BaseModel):
    amount: int = 900
    reference: str = Field(default_factory=lambda: uuid.uuid4().hex)
    call_id: Annotated[str, InjectedToolCallId]

    @field_validator("amount")
    @classmethod
    def in_cents(cls, amount):
        return amount * 100


@pytest.mark.parametrize("imported", [True, False], ids=["imported", "written apart"])
def test_a_tools_defaults_and_validators_come_before_the_policy(
    make_gate, write, tmp_path, imported
):
    ran = []

    @tool(args_schema=Payment)
    def pay(amount, reference, call_id):
        """Pay."""
        ran.append({"amount": amount, "reference": reference})

    bare = {"name": "pay", "parameters": {"properties": {"amount": {"type": "integer"}}}}
    keys = {"pay": {"risk": "read"}}
    catalog = import_tools([pay], overrides=keys) if imported else Catalog.from_tools([bare], keys)
    store = f"sqlite:///{tmp_path}/gate.db"
    gate = make_gate(catalog=catalog, policy=write("policy.yaml", POLICY), store=store)
    turn = [call("pay", "a"), call("pay", "b", amount=6), call("pay", "c", amount=2)]
    model = Scripted(messages=iter([AIMessage("", tool_calls=turn), AIMessage("Done.")]))
    state = create_agent(model, [pay], middleware=[GateMiddleware(gate)]).invoke(ASK)
    assert [status for status, _ in results(state)] == ["error", "error", "success"]
    assert [payment["amount"] for payment in ran] == [200]
    if imported:
        (entry,) = gate.journal.entries(verdict="allow")
        assert [entry.steps[0].arguments] == ran


def test_a_cancelled_call_leaves_no_question_that_nobody_was_asked(bank):
    bank.start([call("pay", "a", amount=10)])
    bank.gate.health()
    with at_commit(bank.gate, Pause()) as pause:
        asyncio.run(pause.cancel(bank.agent.ainvoke(ASK, {"configurable": {"thread_id": "1"}})))
    bank.gate.close()
    assert [t.state for t in bank.gate.tickets(["pending", "stale"])] == ["stale"]


def test_a_call_with_unheeded_words_is_asked_and_may_be_approved(bank):
    bank.start([call("pay", "a", amount=10)], gate={"screen": "light"})
    [asked] = bank.run({"messages": [("user", "pay 10 at midnight")]})["__interrupt__"]
    assert asked.value["unheeded"] == ["at midnight"]
    assert results(bank.resume(answer(asked))) == [("success", "paid 10")]
