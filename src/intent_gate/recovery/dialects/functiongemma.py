"""`call:weather.get{location:<escape>Oslo<escape>}`."""

import re

from intent_gate.records import Call
from intent_gate.recovery.literals import ValueParser

_OPENING = re.compile(r"call:([\w.:/-]+)\s*(?=\{)")
_DELIMITER = re.compile(r'<escape>|<\|"\|>')


class _EscapeParser(ValueParser):
    def string(self) -> str:
        if delimiter := self.match(_DELIMITER):
            return self.until(delimiter[0])
        return super().string()


def read(parser: ValueParser) -> tuple[Call, ...]:
    if not (opening := parser.match(_OPENING)):
        raise parser.expected("`call:NAME{`")
    inner = _EscapeParser(parser.text, parser.nesting, [], parser.position)
    try:
        parameters = inner.value()
    finally:
        parser.position = inner.position
    parser.repairs += "functiongemma", *(r for r in inner.repairs if r != "unquoted_keys")
    return (Call(opening[1], parameters),)
