import asyncio
import uuid
from typing import Annotated

import pytest

pytest.importorskip("pydantic_ai")

from pydantic import AfterValidator, BaseModel, Field
from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    ModelMessagesTypeAdapter,
    ModelResponse,
    RunContext,
    TextPart,
    ToolApproved,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.models.function import FunctionModel

from intent_gate.integrations.pydantic_ai import GateCapability, import_tools, resume

POLICY = """
version: 1
defaults: {cognitive.intent: confirm}
rules:
  - {id: reads, when: {source: cognitive.intent, risk: read}, then: allow}
  - {id: cap, when: {action: pay, parameters: {amount: {gt: 500}}}, then: deny, message: Too much.}
  - {id: live, when: {action: deploy, parameters: {env: production}}, then: deny, message: Live.}
"""
ASK = "pay 10 and 20, or 900, tell me the balance, and deploy to prod or to test"


class Release(BaseModel):
    env: Annotated[str, AfterValidator(lambda env: env.replace("prod", "production"))]
    tag: str = Field(default_factory=lambda: uuid.uuid4().hex)


class Bank:
    """Every run has a new gate and agent and reads its history from JSON, as after a restart."""

    def __init__(self, make_gate):
        self.make_gate, self.ran, self.history = make_gate, [], b"[]"

        def pay(amount: int, fee: int = 1):
            """Pay an amount."""
            self.ran.append(amount)
            if amount == 13:
                raise OSError("the bank is down")
            return f"paid {amount}"

        async def balance(ctx: RunContext):
            """Tell the balance."""
            self.ran.append(ctx.tool_name)
            return "42"

        def deploy(release: Release):
            """Deploy a release."""
            self.ran.append(release.model_dump())

        self.tools = [pay, balance, deploy]

    def run(self, *calls, said=ASK, results=None, gate=(), **options):
        def model(messages, info):
            is_asked = calls and not isinstance(messages[-1].parts[-1], ToolReturnPart)
            parts = [ToolCallPart(name, args, f"c{n}") for n, (name, args) in enumerate(calls)]
            return ModelResponse(parts if is_asked else [TextPart("Done.")])

        catalog = import_tools(self.tools, overrides={"balance": {"risk": "read"}})
        self.gate = self.make_gate(catalog=catalog, **dict(gate))
        agent = Agent(
            FunctionModel(model),
            tools=self.tools,
            output_type=[str, DeferredToolRequests],
            capabilities=[GateCapability(self.gate, **options)],
        )
        history = ModelMessagesTypeAdapter.validate_json(self.history)
        prompt = said if calls else None
        result = asyncio.run(
            agent.run(prompt, message_history=history, deferred_tool_results=results)
        )
        self.history = result.all_messages_json()
        parts = [part for message in result.new_messages() for part in message.parts]
        self.told = [part.content for part in parts if isinstance(part, ToolReturnPart)]
        return result.output


@pytest.fixture
def bank(make_gate, write, tmp_path):
    shared = {"policy": write("policy.yaml", POLICY), "store": f"sqlite:///{tmp_path}/gate.db"}
    return Bank(lambda **keys: make_gate(**shared, **keys))


def ticket(requests, call="c0"):
    return requests.metadata[call]["decision"]["id"]


def test_a_resume_reruns_nothing_and_opens_no_second_ticket(bank):
    asked = bank.run(("pay", {"amount": 10}), ("pay", {"amount": 20}), ("balance", {}))
    assert bank.ran == ["balance"]
    bank.gate.approve(ticket(asked))
    again = bank.run(results=resume(asked))
    assert [call.tool_call_id for call in again.approvals] == ["c1"]
    assert [each.id for each in bank.gate.pending()] == [ticket(asked, "c1")]
    bank.gate.approve(ticket(again, "c1"))
    assert bank.run(results=resume(again)) == "Done."
    assert bank.ran == ["balance", 10, 20]
    assert len(list(bank.gate.journal.entries())) == 3


def test_a_replayed_history_runs_nothing_twice_but_a_new_call_is_asked_anew(bank):
    asked = bank.run(("pay", {"amount": 10}))
    before = bank.history
    bank.gate.approve(ticket(asked))
    bank.run(results=resume(asked))
    bank.history = before
    bank.run(results=resume(asked))
    assert bank.told[0].startswith("This call was started before")
    assert ticket(bank.run(("pay", {"amount": 10}))) != ticket(asked)
    assert bank.ran == [10]


def test_a_call_with_unheeded_words_is_deferred_and_may_be_approved(bank):
    asked = bank.run(("pay", {"amount": 10}), said="pay 10 at midnight", gate={"screen": "light"})
    assert asked.metadata["c0"]["decision"]["unheeded"] == ["at midnight"]
    bank.gate.approve(ticket(asked))
    bank.run(results=resume(asked))
    assert bank.ran == [10]


def test_the_model_is_told_why_a_call_did_not_run(bank):
    asked = bank.run(("pay", {"amount": 10}), ("pay", {"amount": 900}))
    assert bank.told == ["This call was not run: Too much."]
    bank.gate.reject(ticket(asked))
    bank.run(results=resume(asked))
    assert bank.told[0].endswith("was rejected")
    assert bank.ran == []


@pytest.mark.parametrize(("amount", "ran"), [(20, [20]), (900, [])])
def test_an_edit_runs_under_its_own_verdict(bank, amount, ran):
    asked = bank.run(("pay", {"amount": 10}))
    edited = bank.gate.revise(ticket(asked), parameters={"amount": amount})
    if ran:
        assert ticket(bank.run(results=resume(asked))) == edited.id
        bank.gate.approve(edited.id)
    assert bank.run(results=resume(asked)) == "Done."
    assert bank.ran == ran


def test_arguments_that_are_overridden_inherit_no_approval(bank):
    asked = bank.run(("pay", {"amount": 10}))
    bank.gate.approve(ticket(asked))
    changed = ToolApproved(override_args={"amount": 20})
    again = bank.run(results=asked.build_results(approvals={"c0": changed}))
    assert again.metadata["c0"]["decision"]["steps"][0]["arguments"] == {"amount": 20, "fee": 1}
    assert bank.ran == []


def test_the_policy_and_the_person_see_what_the_tool_receives(bank):
    asked = bank.run(("deploy", {"env": "test"}), ("deploy", {"env": "prod"}))
    assert bank.told == ["This call was not run: Live."]
    [shown] = bank.gate.approve(ticket(asked)).decision.steps
    bank.run(results=resume(asked))
    assert bank.ran == [shown.arguments]
    assert len(shown.arguments["tag"]) == 32


def test_a_tool_that_raises_fails_the_run_and_its_ticket(bank):
    asked = bank.run(("pay", {"amount": 13}), text=None)
    bank.gate.approve(ticket(asked))
    with pytest.raises(OSError, match="the bank is down"):
        bank.run(results=resume(asked), text=None)
    assert bank.gate.ticket(ticket(asked)).state == "failed"


def test_a_shadow_holds_nothing_back_and_records_who_asked(bank):
    bank.run(("pay", {"amount": 900}), gate={"mode": "shadow"}, by=lambda ctx: "ana")
    [entry] = bank.gate.journal.entries()
    assert (bank.ran, entry.verdict, entry.asked_by, entry.text) == ([900], "deny", "ana", ASK)
