"""What calls come wrapped in: a plan, a list, a chat message or a whole API response."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from intent_gate.errors import Failure
from intent_gate.records import Call
from intent_gate.recovery.calls import (
    ARGUMENT_KEYS,
    CALL_KEYS,
    NAME_KEYS,
    garbled,
    read_call,
    same_calls,
)
from intent_gate.recovery.providers import announces_calls, as_block, check_finished, is_part
from intent_gate.repairs import Repair

Calls = tuple[Call, ...]

PLAN_KEYS = ("steps", "tool_calls", "actions", "calls", "plan")
_ENVELOPE_KEYS = frozenset(
    {*PLAN_KEYS, "choices", "candidates", "role", "message", "output", "content", "parts"}
)
_HOLDS_CALLS = re.compile("(?:tool|function)_?(?:call|use|invoc|request)|actions$|calls$", re.I)
_REASONING_KEYS = ("reasoning", "reasoning_content", "thinking")
_TOOL_USE = ("tool_use", "tool_calls")
_TEXT_BLOCKS = ("text", "output_text")
_OTHER_BLOCKS = ("thinking", "redacted_thinking", "reasoning", "reasoning_content", "refusal")


@dataclass(frozen=True, slots=True)
class Envelopes:
    nesting: int
    repairs: list[Repair]
    read_content: Callable[[str], Calls | None]
    """Finds the calls that a server left in a message's text."""

    def open(self, value: Any) -> Calls | None:
        """The calls in a value. None if it is only data; () if it is an empty plan."""
        if isinstance(value, list):
            if any(_is_block(item) or is_part(item) for item in value):
                return self._blocks(value)
            shaped = not value or any(isinstance(i, dict) and CALL_KEYS & i.keys() for i in value)
            return self._steps(value) if shaped else None
        if not isinstance(value, dict):
            return None
        check_finished(value)
        if _ENVELOPE_KEYS & value.keys() and (calls := self._envelope(value)) is not None:
            if not calls and announces_calls(value):
                raise garbled("the response announces tool calls, and has none")
            if not calls and value.get("error"):
                raise garbled("the planner reports an error, which is no choice to do nothing")
            return calls
        if is_part(value):
            return self._blocks([value])
        return self._steps([value]) if CALL_KEYS & value.keys() else None

    def _envelope(self, value: dict[str, Any]) -> Calls | None:
        if isinstance(choices := value.get("choices"), list):
            return _agreed([self.open(choice) for choice in choices])
        if isinstance(candidates := value.get("candidates"), list) and _no_plan(value):
            return _agreed([self._candidate(each) for each in candidates])
        if "role" in value or value.get("type") in ("ai", "AIMessageChunk"):
            return self._message(value)
        if isinstance(value.get("content"), dict) and "parts" in value["content"]:
            return self._candidate(value)
        if value.get("kind") == "response" and "parts" in value:  # pydantic-ai
            return self._message(value)
        if isinstance(output := value.get("output"), dict) and output.keys() == {"message"}:
            return self._envelope(output)  # Bedrock
        if isinstance(message := value.get("message"), dict) and "steps" not in value:
            return self._message(message) if _ENVELOPE_KEYS & message.keys() else None
        if _has_block(value.get("output"), ("function_call", "message", "reasoning")):
            return self._blocks(value["output"])
        if {"content", "tool_calls"} <= value.keys() or _has_block(value.get("content"), _TOOL_USE):
            return self._message(value)
        return self._plan(value)

    def _candidate(self, candidate: Any) -> Calls | None:
        """One of Gemini's."""
        check_finished(candidate)
        content = candidate.get("content") if isinstance(candidate, dict) else None
        return self._message(content) if isinstance(content, dict) else None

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
        check_finished(message)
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
        if (CALL_KEYS - {"name"}) & {key for key in message if message[key] is not None}:
            return self._steps([message])
        return self._said(message, explicit=listed == [])

    def _said(self, message: dict[str, Any], explicit: bool) -> Calls | None:
        """What a message without calls comes to. `explicit` is whether it has an empty list."""
        extras = message.get("additional_kwargs")
        fields = (extras if isinstance(extras, dict) else {}) | message
        if any(value and _HOLDS_CALLS.match(key) for key, value in fields.items()):
            raise garbled("the message has calls under a key that is not known")
        content = message.get("parts") or message.get("content") or ""
        if isinstance(content, list):
            return self._blocks(content)
        if not isinstance(content, str):
            raise garbled("the message's content is neither text nor a list")
        if content.strip():
            return self.read_content(content)
        # A message with nothing in it is a fault, as empty text is. So is reasoning alone.
        chose = explicit and not any(map(fields.get, _REASONING_KEYS))
        return () if chose or message.get("refusal") else None

    def _blocks(self, parts: list[Any]) -> Calls | None:
        """The parts of a message, or the output items of OpenAI's Responses."""
        blocks = [as_block(part) for part in parts]
        if steps := [block for block in blocks if not _is_block(block)]:
            return self._steps(steps)
        said = [self._message(block) for block in blocks if block["type"] == "message"]
        said += (() for block in blocks if block["type"] == "refusal")
        texts = [block.get("text") for block in blocks if block["type"] in _TEXT_BLOCKS]
        # A stream may have been parted anywhere, even inside a call or a tag.
        if (text := "".join(each for each in texts if isinstance(each, str))).strip():
            said.append(self.read_content(text))
        return _agreed([calls for calls in said if calls != ()] or said)

    def _steps(self, steps: Any) -> Calls:
        if isinstance(steps, dict):
            steps = [steps]
        if not isinstance(steps, list):
            raise garbled("the steps are not a list")
        for step in steps:
            check_finished(step)
        return tuple(read_call(step, self.nesting, self.repairs) for step in steps)


def _no_plan(value: dict[str, Any]) -> bool:
    return value.keys().isdisjoint(PLAN_KEYS)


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
