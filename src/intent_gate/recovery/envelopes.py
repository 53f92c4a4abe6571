"""What calls come wrapped in: a plan, a list, a chat message or a whole API response."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from intent_gate.errors import Failure
from intent_gate.records import Call
from intent_gate.recovery.calls import (
    ARGUMENT_KEYS,
    NAME_KEYS,
    WRAPPER_KEYS,
    garbled,
    read_call,
    same_calls,
)
from intent_gate.recovery.cursor import cut_off
from intent_gate.repairs import Repair

Calls = tuple[Call, ...]

PLAN_KEYS = ("steps", "tool_calls", "actions", "calls", "plan")
_CALL_KEYS = NAME_KEYS | ARGUMENT_KEYS | WRAPPER_KEYS
_ENVELOPE_KEYS = frozenset({*PLAN_KEYS, "choices", "role", "message", "output", "content"})
_STOP_KEYS = frozenset({"finish_reason", "done_reason", "stop_reason", "status"})
_UNFINISHED = (
    *("length", "max_tokens", "model_length", "model_context_window_exceeded", "content_filter"),
    *("incomplete", "in_progress", "failed", "cancelled", "error", "abort", "pause_turn"),
)
_TOOL_USE = ("tool_use", "tool_calls")
_TEXT_BLOCKS = ("text", "output_text")
_OTHER_BLOCKS = ("thinking", "redacted_thinking", "reasoning", "refusal")


@dataclass(frozen=True, slots=True)
class Envelopes:
    nesting: int
    repairs: list[Repair]
    read_content: Callable[[str], Calls]
    """Finds the calls that a server left in a message's text."""

    def open(self, value: Any) -> Calls | None:
        """The calls in a value. None if it is only data; () if it is an empty plan."""
        if isinstance(value, list):
            if any(map(_is_block, value)):
                return self._blocks(value)
            shaped = not value or any(isinstance(i, dict) and _CALL_KEYS & i.keys() for i in value)
            return self._steps(value) if shaped else None
        if not isinstance(value, dict):
            return None
        _check_finished(value)
        if _ENVELOPE_KEYS & value.keys() and (calls := self._envelope(value)) is not None:
            if not calls and any(value.get(k) in _TOOL_USE for k in _STOP_KEYS):
                raise garbled("the response announces tool calls, and has none")
            if not calls and value.get("error"):
                raise garbled("the planner reports an error, which is no choice to do nothing")
            return calls
        return self._steps([value]) if _CALL_KEYS & value.keys() else None

    def _envelope(self, value: dict[str, Any]) -> Calls | None:
        if isinstance(choices := value.get("choices"), list):
            return _agreed([self.open(choice) for choice in choices])
        if "role" in value or value.get("type") in ("ai", "AIMessageChunk"):
            return self._message(value)
        if isinstance(message := value.get("message"), dict) and "steps" not in value:
            return self._message(message) if _ENVELOPE_KEYS & message.keys() else None
        if _has_block(value.get("output"), ("function_call", "message", "reasoning")):
            return self._blocks(value["output"])
        if {"content", "tool_calls"} <= value.keys() or _has_block(value.get("content"), _TOOL_USE):
            return self._message(value)
        return self._plan(value)

    def _plan(self, value: dict[str, Any]) -> Calls | None:
        plans: list[Calls | None] = []
        for key in filter(value.__contains__, PLAN_KEYS):
            if key in ("steps", "tool_calls"):
                plans.append(self._steps(value[key]))
            elif (calls := self.open(value[key])) is not None:
                plans.append(calls)
        if plans and ("action" in value or (NAME_KEYS & value.keys() and _has_arguments(value))):
            plans.append(self._steps([value]))
        return _agreed(plans)

    def _message(self, message: dict[str, Any]) -> Calls | None:
        if message.get("role", "assistant") not in ("assistant", "model"):
            return None
        _check_finished(message)
        if message.get("invalid_tool_calls"):
            raise garbled("the planner marked a call as invalid")
        # LangChain completes a streamed call's JSON by guessing; its chunks have what was written.
        listed = message.get("tool_call_chunks") or message.get("tool_calls")
        plans: list[Calls | None] = []
        if listed not in (None, []):
            plans.append(self._steps(listed))
        if (legacy := message.get("function_call")) is not None:
            plans.append(self._steps([{"function": legacy}]))
        if "steps" in message:
            plans.append(self._steps(message["steps"]))
        if plans:
            return _agreed(plans)
        extras = message.get("additional_kwargs")
        if isinstance(extras, dict) and (extras.get("tool_calls") or extras.get("function_call")):
            return self._message(extras)
        if (_CALL_KEYS - {"name"}) & {key for key in message if message[key] is not None}:
            return self._steps([message])
        content = message.get("content")
        if isinstance(content, list) and content:
            return self._blocks(content)
        if isinstance(content, str) and content.strip():
            return self.read_content(content)
        # A message with nothing in it is a fault, as empty text is.
        return () if listed == [] or message.get("refusal") else None

    def _blocks(self, blocks: list[Any]) -> Calls | None:
        """Anthropic's content blocks, or the output items of OpenAI's Responses."""
        if steps := [block for block in blocks if not _is_block(block)]:
            return self._steps(steps)
        said: list[Calls | None] = []
        for block in blocks:
            if block["type"] == "message":
                said.append(self._message(block))
            elif block["type"] in _TEXT_BLOCKS and isinstance(block.get("text"), str):
                said.append(self.read_content(block["text"]))
            elif block["type"] == "refusal":
                said.append(())
        return _agreed([calls for calls in said if calls != ()] or said)

    def _steps(self, steps: Any) -> Calls:
        if isinstance(steps, dict):
            steps = [steps]
        if not isinstance(steps, list):
            raise garbled("the steps are not a list")
        for step in steps:
            _check_finished(step)
        return tuple(read_call(step, self.nesting, self.repairs) for step in steps)


def _check_finished(value: Any) -> None:
    """Believe a backend that says that it stopped early, however whole the rest looks."""
    if not isinstance(value, dict):
        return
    if value.get("done") is False and "message" in value:
        raise cut_off()
    for key in _STOP_KEYS & value.keys():
        if isinstance(value[key], str) and value[key].lower() in _UNFINISHED:
            raise cut_off()
    if "response_metadata" in value:
        _check_finished(value["response_metadata"])


def _is_block(item: Any) -> bool:
    """Whether this is a part of a response that is not a call."""
    return isinstance(item, dict) and item.get("type") in (*_TEXT_BLOCKS, *_OTHER_BLOCKS, "message")


def _has_block(blocks: Any, types: tuple[str, ...]) -> bool:
    return isinstance(blocks, list) and any(
        isinstance(block, dict) and block.get("type") in types for block in blocks
    )


def _has_arguments(value: dict[str, Any]) -> bool:
    return any(isinstance(value[key], dict) for key in ARGUMENT_KEYS & value.keys())


def _agreed(plans: list[Calls | None]) -> Calls | None:
    if len(plans) == 1:
        return plans[0]
    readable = [plan for plan in plans if plan is not None]
    if not readable or len(readable) < len(plans):
        return None
    if not all(same_calls(readable[0], plan) for plan in readable[1:]):
        raise Failure("ambiguous", "the output has two different plans")
    return readable[0]
