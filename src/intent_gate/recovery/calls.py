"""One call as a JSON object, under the keys that models and SDKs give it."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from intent_gate.errors import Failure
from intent_gate.records import Call
from intent_gate.recovery.cursor import cut_off
from intent_gate.recovery.literals import ValueParser, same
from intent_gate.repairs import Repair

NAME_KEYS = frozenset({"action", "name", "tool", "tool_name", "function", "function_name"})
ARGUMENT_KEYS = frozenset(
    {"parameters", "arguments", "args", "params", "input", "action_input", "tool_input"}
)
WRAPPER_KEYS = frozenset(
    {"function", "function_call", "functionCall", "toolUse", "tool_call", "tool", "action"}
)
CALL_KEYS = NAME_KEYS | ARGUMENT_KEYS | WRAPPER_KEYS
_NOT_TO_RUN = ("invalid_tool_call", "server_tool_use", "mcp_tool_use", "mcp_call", "tool_result")
_REMARKS = frozenset({"confidence", "explanation", "intent", "reason", "reasoning", "thought"})
_ID_KEYS = ("call_id", "tool_call_id", "toolUseId", "id")
_PROTOCOL_KEYS = frozenset({*_ID_KEYS, "type", "index", "status", "meta", "_meta", "task"})
_KNOWN_KEYS = CALL_KEYS | _PROTOCOL_KEYS


def read_call(item: Any, nesting: int, repairs: list[Repair]) -> Call:
    if not isinstance(item, dict):
        raise garbled("a step is not an object")
    if item.get("steps") or item.get("tool_calls"):
        raise Failure("ambiguous", "a step has steps of its own")
    layers = [item]
    if "method" in item and ("jsonrpc" in item or not NAME_KEYS & item.keys()):
        if item["method"] != "tools/call" or not isinstance(item.get("params"), dict):
            raise garbled("the request is not a `tools/call`")
        layers = [{"id": item.get("id")}, item["params"]]
    else:
        layers += (item[key] for key in item if key in WRAPPER_KEYS and isinstance(item[key], dict))

    names, given, beside = [], [], []
    for layer in layers:
        if layer.get("type") in _NOT_TO_RUN:
            raise garbled(f"a step is of the type `{layer['type']}`")
        if layer.get("will_continue") or layer.get("willContinue"):  # a piece of Gemini's stream
            raise cut_off()
        for key, value in layer.items():
            if key in ARGUMENT_KEYS:
                given.append(value)
            elif key not in _KNOWN_KEYS:
                beside.append(key)
            elif key in NAME_KEYS and value is not None and not isinstance(value, dict):
                names.append(value)
    if not names or not isinstance(names[0], str) or not names[0]:
        raise garbled("a step names no action")
    if any(name != names[0] for name in names):
        raise Failure("ambiguous", "a step names two different actions")
    if any({"description", "parameters"} <= layer.keys() for layer in layers[1:]):
        raise garbled("a step is a tool's definition, not a call")
    if not given and not _REMARKS.issuperset(beside):  # they may be its parameters
        raise garbled("a step has other keys, but none that holds its parameters")

    strings_are_native = len(layers) > 1 or item.get("type") in ("function_call", "tool_call_chunk")
    if not strings_are_native and any(value and isinstance(value, str) for value in given):
        repairs.append("stringified_arguments")
    parameters, *others = [_arguments(value, nesting, repairs) for value in given] or [{}]
    if not all(same(parameters, other) for other in others):
        raise Failure("ambiguous", "a step has two different sets of parameters")
    return Call(names[0], parameters, _call_id(layers), beside=tuple(beside))


def same_calls(one: Sequence[Call], other: Sequence[Call]) -> bool:
    return len(one) == len(other) and all(
        a.action == b.action and same(a.parameters, b.parameters)
        for a, b in zip(one, other, strict=True)
    )


def is_action(name: str, actions: Container[str]) -> bool:
    """Whether a name is an action's, also after a namespace, or with `_` for its dots."""
    spellings = name, name.partition(".")[2]
    return any(each in actions or each.replace("_", ".") in actions for each in spellings)


def garbled(detail: str) -> Failure:
    return Failure("unparseable", detail)


def _arguments(value: Any, nesting: int, repairs: list[Repair]) -> dict[str, Any]:
    if value is None or (isinstance(value, str) and not value.strip()):
        repairs.append("empty_arguments")
        return {}
    if isinstance(value, str):
        parser = ValueParser(value, nesting, repairs)
        value = parser.value()
        while parser.take("}"):
            repairs.append("stray_closer")
        if parser.peek():
            raise garbled("something follows a step's parameters")
    if not isinstance(value, dict):
        raise garbled("a step's parameters are not an object")
    return value


def _call_id(layers: Sequence[Mapping[str, Any]]) -> str | None:
    for layer in layers:
        for key in _ID_KEYS:
            if type(value := layer.get(key)) in (str, int) and value != "":
                return str(value)
    return None
