"""Middleware that puts a gate between a LangChain agent's model and its tools."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, create_model

from intent_gate.approvals.records import Outcome
from intent_gate.catalog import Catalog
from intent_gate.catalog.conversion import Conversion
from intent_gate.decision import MODEL_SOURCE, Decision
from intent_gate.errors import TicketError, UsageError, UsedTicket
from intent_gate.gate import Gate
from intent_gate.text import digest

try:
    from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
    from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph.types import Command, interrupt
except ImportError as error:
    raise ImportError(
        'LangChain needs an extra. In the intent-gate checkout, run: pip install ".[langchain]"'
    ) from error

__all__ = ["GateMiddleware", "import_tools"]

Result = ToolMessage | Command[Any]


def import_tools(
    tools: Iterable[BaseTool], *, overrides: Mapping[str, Mapping[str, Any]] | None = None
) -> Catalog:
    """The tools as the model sees them. `overrides` gives catalog keys by tool, such as `risk`."""
    tools = list(tools)
    actions = Catalog.from_tools(map(convert_to_openai_tool, tools), overrides)
    conversions = {tool.name: found for tool in tools if (found := _conversion(tool))}
    return Catalog(actions, conversions=conversions)


def _conversion(tool: BaseTool | None) -> Conversion | None:
    """What LangChain's validation makes of a call, before the tool's function sees it."""
    whole = tool.args_schema if isinstance(tool, BaseTool) else None
    if tool is None or not (isinstance(whole, type) and issubclass(whole, BaseModel)):
        return None
    offered = getattr(tool.tool_call_schema, "model_fields", {})
    return _without(whole, frozenset(whole.model_fields.keys() - offered.keys()))


@lru_cache(maxsize=1024)
def _without(model: type[BaseModel], injected: frozenset[str]) -> Conversion:
    # A subclass, because the schema that the model is offered has lost the validators.
    optional: dict[str, Any] = dict.fromkeys(injected, (Any, None))
    subclass = create_model(model.__name__, __base__=model, **optional)
    return Conversion(subclass, hidden=injected, by_callee=True)


def _handlers(request: ToolCallRequest, run: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    vars(run)["conversion"] = _conversion(request.tool)
    return {request.tool_call["name"]: run}


def _latest(request: ToolCallRequest, kind: str) -> BaseMessage | None:
    state = request.state
    if not isinstance(state, list):
        state = (state if isinstance(state, Mapping) else vars(state)).get("messages", [])
    return next((m for m in reversed(state) if getattr(m, "type", None) == kind), None)


def _last_said(request: ToolCallRequest) -> str | None:
    message = _latest(request, "human")
    return None if message is None else str(message.text)


class GateMiddleware(AgentMiddleware[Any, Any]):
    """Each tool call is a decision of its own. List this last, so that nothing alters it after.

    `text` gives the utterance behind a call, or None to skip the screen and grounding. `context`
    is a mapping for the policy and `by` names who asks. Either may be a function of the request.
    """

    def __init__(
        self,
        gate: Gate,
        *,
        source: str = MODEL_SOURCE,
        text: Callable[[ToolCallRequest], str | None] | None = _last_said,
        context: Mapping[str, Any] | Callable[[ToolCallRequest], Mapping[str, Any]] | None = None,
        by: str | Callable[[ToolCallRequest], str | None] | None = None,
    ) -> None:
        self._gate = gate
        self._source = source
        self._text = text
        self._context = context
        self._by = by

    def after_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        """Give each call an id of its own: LangChain pairs calls and results by it."""
        message = next((m for m in reversed(state["messages"]) if isinstance(m, AIMessage)), None)
        if message is None:
            return None
        calls = {}
        for call in message.tool_calls:
            id_ = call["id"] if call["id"] and call["id"] not in calls else _new_id()
            calls[id_] = {**call, "id": id_}
        if list(calls.values()) == message.tool_calls:
            return None
        return {"messages": [message.model_copy(update={"tool_calls": list(calls.values())})]}

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]
    ) -> Result:
        decision = self._settle(self._gate.check(**self._asked(request)))
        if decision.mode == "shadow":
            return handler(request)
        if not (decision.verdict == "allow" or _needs_approval(decision)):
            return _refusal(request, decision.message)

        def run(**parameters: Any) -> Result:
            return handler(_with(request, parameters))

        try:
            outcome = self._gate.execute(decision.id, _handlers(request, run))
        except TicketError as refused:
            return _refusal(request, refused)
        return _result(request, outcome)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        decision = await self._gate.acheck(**self._asked(request))  # withdrawn, if cancelled
        decision = await asyncio.to_thread(self._settle, decision)
        if decision.mode == "shadow":
            return await handler(request)
        if not (decision.verdict == "allow" or _needs_approval(decision)):
            return _refusal(request, decision.message)

        async def run(**parameters: Any) -> Result:
            return await handler(_with(request, parameters))

        try:
            outcome = await self._gate.aexecute(decision.id, _handlers(request, run))
        except TicketError as refused:
            return _refusal(request, refused)
        return _result(request, outcome)

    def _asked(self, request: ToolCallRequest) -> dict[str, Any]:
        """The arguments of `check`."""
        call = request.tool_call
        return {
            "output": {"name": call["name"], "arguments": call["args"], "id": call["id"]},
            "text": self._text(request) if self._text else None,
            "source": self._source,
            "context": self._context(request) if callable(self._context) else self._context,
            "key": _key(request),
            "by": self._by(request) if callable(self._by) else self._by,
        }

    def _settle(self, decision: Decision) -> Decision:
        """The call's decision, once it waits for nobody. Each resume runs this from the top."""
        # The ticket alone says whether the call was approved, whatever the graph is resumed with.
        while decision.mode == "enforce" and _needs_approval(decision):
            ticket = self._gate.ticket(decision.id)
            if ticket.replaced_by:
                decision = self._gate.get(ticket.replaced_by)
            elif ticket.state == "pending":
                self._record(decision, interrupt(decision.model_dump(mode="json")))
            else:
                break
        return decision

    def _record(self, decision: Decision, answer: object) -> None:
        """Put an answer on the ticket, if it names that ticket."""
        if not isinstance(answer, Mapping) or answer.get("id") != decision.id:
            return
        # LangGraph replays an answer on every resume, so a bad one that raised would jam the run.
        with suppress(TicketError, UsageError):
            if answer.get("approve") is True:
                self._gate.approve(decision.id, by=answer.get("by"))
            elif answer.get("approve") is False:
                self._gate.reject(decision.id, by=answer.get("by"))


def _needs_approval(decision: Decision) -> bool:
    return decision.verdict == "confirm" or decision.reason == "unheeded_words"


def _key(request: ToolCallRequest) -> str:
    """The same when a call is resumed or replayed, and another when the model calls again."""
    info, asking = request.runtime.execution_info, _latest(request, "ai")
    assert info is not None
    turn = (info.thread_id, asking.id) if info.thread_id and asking and asking.id else info.task_id
    return f"langchain:{digest(turn)}{digest(request.tool_call)}"


def _new_id() -> str:
    return os.urandom(5).hex()[:9]  # the strictest providers want nine letters or digits


def _with(request: ToolCallRequest, parameters: dict[str, Any]) -> ToolCallRequest:
    """The request with the parameters that were shown and approved, in place of the model's."""
    call = request.tool_call.copy()
    call["args"], call["id"] = parameters, call["id"] or _new_id()
    return request.override(tool_call=call)


def _result(request: ToolCallRequest, outcome: Outcome) -> Result:
    [step] = outcome.steps
    if step.exception is not None:
        raise step.exception  # the agent deals with it as it would without a gate
    result: Result = step.result
    return result


def _refusal(request: ToolCallRequest, why: str | TicketError) -> ToolMessage:
    call = request.tool_call
    # Told only that it did not run, a model would ask for the same thing again.
    ran = isinstance(why, UsedTicket)
    return ToolMessage(
        f"This call was {'started before, and is not repeated' if ran else 'not run'}: {why}",
        name=call["name"],
        tool_call_id=call["id"] or _new_id(),
        status="error",
    )
