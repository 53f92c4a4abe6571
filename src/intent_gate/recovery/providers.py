"""What differs between providers' responses: the shapes of their parts, and why they stopped."""

import re
from collections.abc import Iterator
from typing import Any

from intent_gate.errors import Failure
from intent_gate.recovery.calls import CALL_KEYS, garbled
from intent_gate.recovery.cursor import cut_off

_CALL_PARTS = ("functionCall", "function_call", "toolUse")
_THINKING_PARTS = ("thought", "thoughtSignature", "thought_signature", "reasoningContent")

_FINISH_KEYS = frozenset(
    {"finish_reason", "finishReason", "native_finish_reason", "done_reason", "stopReason"}
)
_METADATA_KEYS = frozenset({"response_metadata", "provider_details"})
_STOP_KEYS = _FINISH_KEYS | _METADATA_KEYS | {"stop_reason", "status", "state", "done"}
_TOOL_USE = "tool_calls?|tool_use|function_call"
# LangChain joins the reasons of a stream's chunks into one word. 1 is Gemini's number for STOP.
_FINE = re.compile(f"(?:{_TOOL_USE}|stop|stop_sequence|end_turn|eos|eos_token|completed?)*|1")
_UNFINISHED = ("incomplete", "in_progress", "failed", "cancelled", "error", "abort")


def is_part(item: Any) -> bool:
    """Whether this can only be a part of a response from Gemini, Bedrock or pydantic-ai."""
    return isinstance(item, dict) and ("part_kind" in item or any(map(item.get, _CALL_PARTS)))


def as_block(part: Any) -> Any:
    """A part of a message as a block with a `type`, the shape that Anthropic and OpenAI use."""
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if not isinstance(part, dict) or "type" in part:
        return part
    if (kind := part.get("part_kind")) is not None:
        if kind not in ("text", "thinking", "tool-call"):
            raise garbled("a part of the response is neither text nor a call for the gate to run")
        if kind == "tool-call":
            return {"type": "function_call", **part}
        return {"type": kind, "text": part.get("content")}
    part = {key: value for key, value in part.items() if value is not None}
    if CALL_KEYS & part.keys():
        return part
    if "text" in part and not part.get("thought"):
        return {"type": "text", "text": part["text"]}
    return {"type": "thinking"} if any(map(part.get, _THINKING_PARTS)) else part


def check_finished(value: Any) -> None:
    """Believe a backend that does not say that all went well, however whole the rest looks."""
    if not isinstance(value, dict) or _STOP_KEYS.isdisjoint(value):
        return
    if value.get("done") is False and "message" in value:
        raise cut_off()
    for reason in _stop_reasons(value):
        if not _FINE.fullmatch(reason.lower()):
            named = f", with the reason `{reason}`" if re.fullmatch(r"\w{1,40}", reason) else ""
            raise Failure("cut_off", f"the backend stopped early{named}")


def announces_calls(value: dict[str, Any]) -> bool:
    return any(re.match(_TOOL_USE, reason.lower()) for reason in _stop_reasons(value))


def _stop_reasons(value: dict[str, Any], is_metadata: bool = False) -> Iterator[str]:
    keys = sorted(_FINISH_KEYS & value.keys())
    if not value.get("finish_reason"):  # beside one, vLLM gives the text that it stopped at
        keys.append("stop_reason")
    if value.get("kind") == "response":
        keys.append("state")
    # Elsewhere a status is the model's own word, such as "pending", and no provider's.
    is_response = "output" in value or value.get("type") in ("message", "function_call")
    if is_metadata or is_response or str(value.get("status")).lower() in _UNFINISHED:
        keys.append("status")
    yield from (str(value[key]) for key in keys if value.get(key) is not None)
    for key in _METADATA_KEYS & value.keys():
        if isinstance(value[key], dict):
            yield from _stop_reasons(value[key], is_metadata=True)
