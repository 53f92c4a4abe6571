"""`call:weather.get{location:<escape>Oslo<escape>}`."""

import re

from intent_gate.records import Call
from intent_gate.recovery.literals import Reader

_OPENING = re.compile(r"call:([\w.:/-]+)\s*(?=\{)")
_DELIMITER = re.compile(r'<escape>|<\|"\|>')


class _EscapeReader(Reader):
    def string(self) -> str:
        if delimiter := self.match(_DELIMITER):
            return self.until(delimiter[0])
        return super().string()


def read(reader: Reader) -> tuple[Call, ...]:
    if not (opening := reader.match(_OPENING)):
        raise reader.expected("`call:NAME{`")
    inner = _EscapeReader(reader.text, reader.nesting, [], reader.position)
    try:
        parameters = inner.value()
    finally:
        reader.position = inner.position
    reader.repairs += "functiongemma", *(r for r in inner.repairs if r != "unquoted_keys")
    return (Call(opening[1], parameters),)
