"""`weather.get[ARGS]{"location": "Oslo"}`, after `[TOOL_CALLS]`."""

import re

from intent_gate.records import Call
from intent_gate.recovery.literals import Reader

_OPENING = re.compile(r"([\w.:/-]+)\s*(?:\[CALL_ID\]([\w-]+))?(?:\[ARGS\])?\s*")


def read(reader: Reader) -> tuple[Call, ...]:
    opening = reader.match(_OPENING)
    if opening is None or reader.peek() != "{":
        raise reader.expected("`NAME[ARGS]{`")
    reader.repairs.append("mistral")
    return (Call(opening[1], reader.value(), opening[2]),)
