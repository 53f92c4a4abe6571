import enum
from dataclasses import make_dataclass
from datetime import UTC, datetime
from types import MappingProxyType

import pytest
from pydantic import BaseModel, ConfigDict

from intent_gate.config import Limits
from intent_gate.errors import Failure
from intent_gate.recovery import recover


class Sdk(BaseModel):
    model_config = ConfigDict(extra="allow")


TEA, TEXT = {"item": "tea"}, '{"item": "tea"}'
OPENAI = Sdk(id="c1", type="function", function=Sdk(name="todo.add", arguments=TEXT))
MESSAGE = Sdk(role="assistant", content=None, refusal=None, function_call=None, tool_calls=[OPENAI])
RESPONSES = Sdk(type="function_call", id="fc_9", call_id="c1", name="todo.add", arguments=TEXT)
ANTHROPIC = Sdk(type="tool_use", id="c1", name="todo.add", input=TEA)
LANGCHAIN = {"name": "todo.add", "args": TEA, "id": "c1", "type": "tool_call"}
WORDS = Sdk(type="text", text="Of course.")
MCP = {"name": "todo.add", "arguments": TEA, "_meta": {"progressToken": 1}}
NOW = datetime(2026, 1, 1, tzinfo=UTC)
GEMINI = {"functionCall": {"id": "c1", "name": "todo.add", "args": TEA}, "thoughtSignature": "c2ln"}
GEMINI_SDK = Sdk(
    text=None,
    function_call=Sdk(id="c1", name="todo.add", args=TEA, will_continue=None),
    tool_call=None,
    thought_signature=b"\xff",
)
BEDROCK = {"toolUse": {"toolUseId": "c1", "name": "todo.add", "input": TEA}}
DRAFT = '{"name": "alarm.remove", "arguments": {}}'


def record(**fields):
    return make_dataclass("Record", fields)(**fields)


def gemini(*parts, reason="STOP"):
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}]}


def bedrock(*parts, reason="end_turn"):
    return {"output": {"message": {"role": "assistant", "content": parts}}, "stopReason": reason}


def pydantic_ai(*parts, reason="stop", **more):
    return record(kind="response", parts=parts, timestamp=NOW, finish_reason=reason, **more)


def langchain(content="", **metadata):
    return Sdk(type="ai", content=content, tool_calls=[], response_metadata=metadata)


PYDANTIC_AI = record(part_kind="tool-call", tool_name="todo.add", args=TEXT, tool_call_id="c1")


@pytest.mark.parametrize(
    "output",
    [
        OPENAI,
        (OPENAI,),
        MESSAGE,
        Sdk(object="chat.completion", choices=[Sdk(finish_reason="tool_calls", message=MESSAGE)]),
        RESPONSES,
        [Sdk(type="reasoning", summary=[]), RESPONSES],
        Sdk(object="response", status="completed", tools=[{"name": "x"}], output=[RESPONSES]),
        ANTHROPIC,
        [WORDS, ANTHROPIC],
        Sdk(type="message", role="assistant", stop_reason="tool_use", content=[WORDS, ANTHROPIC]),
        LANGCHAIN,
        MappingProxyType(LANGCHAIN),
        Sdk(type="ai", name=None, content="", tool_calls=[LANGCHAIN], invalid_tool_calls=[]),
        {"jsonrpc": "2.0", "id": "c1", "method": "tools/call", "params": MCP},
        GEMINI,
        [{"text": "Of course."}, GEMINI_SDK],
        gemini({"text": DRAFT, "thought": True}, {"text": "Of course."}, GEMINI),
        Sdk(create_time=NOW, **gemini(GEMINI_SDK)),
        gemini(GEMINI)["candidates"][0],
        BEDROCK,
        bedrock({"reasoningContent": {"redactedContent": b"\xff"}}, BEDROCK, reason="tool_use"),
        PYDANTIC_AI,
        pydantic_ai(record(part_kind="thinking", content=DRAFT), PYDANTIC_AI, reason="tool_call"),
        {"choices": [{"finish_reason": "stop", "stop_reason": "</tool_call>", "message": MESSAGE}]},
    ],
)
def test_an_sdk_object_is_read_with_its_call_id_and_no_repair(gate, output):
    decision = gate.check(output)
    (step,) = decision.steps
    assert (step.action, step.parameters, step.call_id) == ("todo.add", TEA, "c1")
    assert decision.repairs == ()


@pytest.mark.parametrize(
    "output",
    [
        Sdk(role="assistant", stop_reason="end_turn", content=[WORDS]),
        Sdk(output=[Sdk(type="message", content=[Sdk(type="output_text", text="Hello.")])]),
        Sdk(type="ai", name="helper", content="Hello.", tool_calls=[]),
        langchain(finish_reason="STOP"),
        langchain("Hello.", finish_reason="stopstop"),
        gemini({"text": DRAFT, "thought": True}, {"text": "Hello."}),
        bedrock({"reasoningContent": {"reasoningText": {"text": DRAFT}}}, {"text": "Hello."}),
        pydantic_ai(record(part_kind="text", content="Hello."), reason=None, state="complete"),
    ],
)
def test_an_answer_in_words_is_no_action(gate, output):
    assert gate.check(output).verdict == "no_action"


@pytest.mark.parametrize(
    "output",
    [
        Sdk(role="assistant", stop_reason="max_tokens", content=[ANTHROPIC]),
        Sdk(status="incomplete", output=[RESPONSES]),
        Sdk(type="ai", tool_calls=[LANGCHAIN], response_metadata={"finish_reason": "length"}),
        Sdk(
            type="AIMessageChunk",
            tool_calls=[LANGCHAIN],
            tool_call_chunks=[{"name": "todo.add", "args": '{"item": "tea'}],
        ),
        langchain(finish_reason="MALFORMED_FUNCTION_CALL"),
        langchain(finish_reason="SAFETY"),
        langchain("Hello.", finish_reason="A_REASON_OF_NEXT_YEAR"),
        langchain("Blocked.", stopReason="guardrail_intervened"),
        langchain("Hello.", status="queued"),
        langchain(finish_reason="stop", native_finish_reason="MALFORMED_FUNCTION_CALL"),
        Sdk(role="assistant", stop_reason="refusal", content=[WORDS]),
        gemini(GEMINI, reason="RECITATION"),
        gemini({"functionCall": {"name": "todo.add", "willContinue": True}}),
        bedrock(BEDROCK, reason="malformed_tool_use"),
        pydantic_ai(PYDANTIC_AI, state="interrupted"),
        pydantic_ai(PYDANTIC_AI, reason=None, provider_details={"finish_reason": "OTHER"}),
    ],
)
def test_a_response_that_stopped_early_is_refused(gate, output):
    assert gate.check(output).reason == "cut_off"


@pytest.mark.parametrize(
    "output",
    [
        Sdk(type="ai", content="", tool_calls=[], invalid_tool_calls=[{"name": "x", "args": "{"}]),
        Sdk(role="user", content="hello"),
        Sdk(role="tool", name="device.bluetooth.enable", content="done"),
        [Sdk(type="server_tool_use", name="todo.add", input=TEA)],
        [Sdk(type="thinking", thinking="Hmm.")],
        langchain("One moment.", finish_reason="tool_calls"),
        {"promptFeedback": {"blockReason": "SAFETY"}},
        gemini(),
        gemini({"text": DRAFT, "thought": True}),
        gemini({"functionCall": {"name": "todo.add", "args": {"item": b"tea"}}}),
        bedrock({"toolUse": BEDROCK["toolUse"] | {"type": "server_tool_use"}}),
        pydantic_ai(record(part_kind="builtin-tool-call", tool_name="todo.add", args=TEA)),
    ],
)
def test_what_is_neither_a_call_nor_an_answer_fails(gate, output):
    assert gate.check(output).reason in ("unparseable", "no_call")


def test_the_backend_is_believed_when_it_says_cut_off():
    with pytest.raises(Failure, match="cut_off"):
        recover('{"steps": []}', Limits(), cut_off=True)


def test_parameters_become_plain_values(gate):
    class Text(str):
        def __str__(self):
            return "something else"

    change = enum.Enum("Change", {"ON": "on"}).ON
    decision = gate.check({"name": "lights.set", "args": {"change": change, "room": Text("hall")}})
    assert decision.steps[0].parameters == {"change": "on", "room": "hall"}
    assert {type(value) for value in decision.steps[0].parameters.values()} == {str}


@pytest.mark.parametrize("key", ["steps", "tool_calls"])
def test_an_error_beside_an_empty_plan_is_no_abstention(key):
    assert recover({key: [], "error": None}, Limits()).calls == ()
    with pytest.raises(Failure):
        recover({key: [], "error": "model overloaded"}, Limits())
