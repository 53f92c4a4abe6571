"""`weather.get[ARGS]{"location": "Oslo"}`, after `[TOOL_CALLS]`."""

import re

from intent_gate.records import Call
from intent_gate.recovery.literals import ValueParser

_OPENING = re.compile(r"([\w.:/-]+)\s*(?:\[CALL_ID\]([\w-]+))?(?:\[ARGS\])?\s*")


def read(parser: ValueParser) -> tuple[Call, ...]:
    opening = parser.match(_OPENING)
    if opening is None or parser.peek() != "{":
        raise parser.expected("`NAME[ARGS]{`")
    parser.repairs.append("mistral")
    return (Call(opening[1], parser.value(), opening[2]),)
