"""A capability that puts a gate between a pydantic-ai agent's model and its tools."""

import json
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from intent_gate.catalog import Catalog
from intent_gate.catalog.conversion import Conversion
from intent_gate.decision import MODEL_SOURCE, Decision
from intent_gate.errors import TicketError, UsedTicket
from intent_gate.gate import Gate
from intent_gate.text import digest

try:
    import pydantic_ai as ai
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
except ImportError as error:
    raise ImportError(
        'pydantic-ai needs an extra. In the intent-gate checkout, run: pip install ".[pydantic-ai]"'
    ) from error

__all__ = ["GateCapability", "import_tools", "resume"]

RunContext = ai.RunContext[Any]


def import_tools(
    tools: Iterable[ai.Tool[Any] | Callable[..., Any]],
    *,
    overrides: Mapping[str, Mapping[str, Any]] | None = None,
) -> Catalog:
    """The tools as the model sees them. `overrides` gives catalog keys by tool, such as `risk`."""
    offered, conversions = [], {}
    for given in tools:
        tool = given if isinstance(given, ai.Tool) else ai.Tool(given)
        schema = tool.tool_def.parameters_json_schema
        offered.append({"name": tool.name, "description": tool.description, "parameters": schema})
        conversions[tool.name] = _ToolConversion(tool.function_schema.validator, schema)
    return Catalog(Catalog.from_tools(offered, overrides), conversions=conversions)


def resume(requests: ai.DeferredToolRequests) -> ai.DeferredToolResults:
    """Hands each call that the gate deferred back to it. Its ticket says whether it runs."""
    gated = [call_id for call_id, about in requests.metadata.items() if "decision" in about]
    return requests.build_results(approvals=dict.fromkeys(gated, True))


class _ToolConversion(Conversion):
    """What pydantic-ai's validation makes of a call, before the tool's function sees it."""

    def __init__(self, validator: Any, schema: Mapping[str, Any]) -> None:
        super().__init__(BaseModel, by_callee=True)
        self._validator, self._schema = validator, schema

    @cached_property
    def names(self) -> dict[str, str]:
        return {name: name for name in self._schema.get("properties", {})}

    def typed(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        values = self._validator.validate_json(json.dumps(dict(parameters)))
        only = next(iter(values.values())) if len(values) == 1 else None
        if isinstance(only, BaseModel) and values.keys() != self.names.keys():
            # A tool that takes one model is offered that model's fields.
            fields = type(only).model_fields.items()
            return {field.alias or name: getattr(only, name) for name, field in fields}
        return dict(values)


def _asking(ctx: RunContext) -> int:
    """The position of the response whose calls are being run."""
    return max(i for i, m in enumerate(ctx.messages) if isinstance(m, ai.ModelResponse))


def _last_said(ctx: RunContext) -> str | None:
    parts = [part for message in ctx.messages[: _asking(ctx)] for part in message.parts]
    said = next((p.content for p in reversed(parts) if isinstance(p, ai.UserPromptPart)), None)
    if said is None or isinstance(said, str):
        return said
    return "\n".join(piece for piece in said if isinstance(piece, str))


@dataclass
class GateCapability(AbstractCapability[Any]):
    """Each tool call is a decision of its own, and one that needs approval is deferred.

    `text` gives the utterance behind a call, or None to skip the screen and grounding. `context`
    is a mapping for the policy and `by` names who asks. Either may be a function of the run.
    """

    gate: Gate
    _: KW_ONLY
    source: str = MODEL_SOURCE
    text: Callable[[RunContext], str | None] | None = _last_said
    context: Mapping[str, Any] | Callable[[RunContext], Mapping[str, Any]] | None = None
    by: str | Callable[[RunContext], str | None] | None = None

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")  # so that nothing alters a call after it

    async def wrap_tool_execute(
        self,
        ctx: RunContext,
        *,
        call: ai.ToolCallPart,
        tool_def: ai.ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        decision = await self._check(ctx, call)
        if decision.mode == "shadow":
            return await handler(args)
        assert ctx.tool_manager is not None
        assert ctx.tool_manager.tools is not None
        validator = ctx.tool_manager.tools[call.tool_name].args_validator

        async def run(**shown: Any) -> Any:
            return await handler(validator.validate_json(json.dumps(shown)))

        vars(run)["conversion"] = _ToolConversion(validator, tool_def.parameters_json_schema)
        try:
            decision = await self._settle(decision)
            outcome = await self.gate.aexecute(decision.id, {call.tool_name: run})
        except UsedTicket as used:
            # Told only that it did not run, a model would ask for the same thing again.
            why = f"This call was started before, and is not repeated: {used}"
            raise ai.ToolFailed(why) from None
        except TicketError as refused:
            raise ai.ToolFailed(f"This call was not run: {refused}") from None
        [step] = outcome.steps
        if step.exception is not None:
            raise step.exception  # the agent deals with it as it would without a gate
        return step.result

    async def _check(self, ctx: RunContext, call: ai.ToolCallPart) -> Decision:
        output = {"name": call.tool_name, "arguments": call.args_as_dict(), "id": call.tool_call_id}
        # The same when a call is resumed or replayed, and another when the model calls again.
        turn = ctx.conversation_id, _asking(ctx), ctx.messages[_asking(ctx)].timestamp
        return await self.gate.acheck(
            output,
            self.text(ctx) if self.text else None,
            self.source,
            context=self.context(ctx) if callable(self.context) else self.context,
            key=f"pydantic-ai:{digest(turn)}{digest(output)}",
            by=self.by(ctx) if callable(self.by) else self.by,
        )

    async def _settle(self, decision: Decision) -> Decision:
        """The decision that now counts, once it waits for nobody."""
        while decision.expires_at is not None:
            ticket = await self.gate.aticket(decision.id)
            if ticket.replaced_by:
                decision = await self.gate.aget(ticket.replaced_by)
            elif ticket.state == "pending":
                raise ai.ApprovalRequired({"decision": ticket.decision.model_dump(mode="json")})
            elif ticket.state == "incomplete":
                break
            else:
                return decision
        raise ai.ToolFailed(f"This call was not run: {decision.message}")
