"""`<function=NAME>` around Qwen's `<parameter=KEY>` elements, or around Llama's JSON."""

import re
from typing import Any

from intent_gate.records import Call
from intent_gate.recovery.literals import Reader

_OPENING = re.compile(r"""<function=(["']?)([\w.:/-]+)\1>""")
_PARAMETER = re.compile(r"""\s*<parameter=(["']?)([^\s<>"']+)\1>""")
_CLOSING = re.compile(r"\s*(?:</function>|(?=</tool_call>))")
_FRAMING = re.compile(r"\A\r?\n|\r?\n\Z")


def read(reader: Reader) -> tuple[Call, ...]:
    if not (opening := reader.match(_OPENING)):
        raise reader.expected("`<function=NAME>`")
    reader.repairs.append("xml")
    if reader.peek() == "{":
        call = Call(opening[2], reader.value())
        reader.match(_CLOSING)  # the object has closed, so the call is whole without it
        return (call,)
    parameters: dict[str, Any] = {}
    while parameter := reader.match(_PARAMETER):
        raw = reader.until("</parameter>")
        if "<parameter=" in raw:
            raise reader.fault("a parameter was not closed", "ambiguous")
        reader.put(parameters, parameter[2], _FRAMING.sub("", raw))
    if not reader.match(_CLOSING):
        reader.peek()
        raise reader.expected("`</function>`")
    return (Call(opening[2], parameters, untyped=True),)
