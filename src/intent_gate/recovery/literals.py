"""JSON, and the near-JSON that models write. Syntax is repaired; a value never is."""

import math
import re
from collections.abc import Iterator
from typing import Any

from intent_gate.recovery.cursor import JSON_SPACE, Cursor, cut_off, too_deep
from intent_gate.repairs import Repair
from intent_gate.text import is_encodable

MAX_DIGITS = 300
"""A longer integer would overflow whoever compares it with a float."""


def _body(quotes: str, also: str = "") -> re.Pattern[str]:
    """The inside of a string. It always matches, so it never backtracks."""
    return re.compile(rf"[^{quotes}\\]*(?:(?:\\.{also})[^{quotes}\\]*)*", re.DOTALL)


_PLAIN = r'"([^"\\\x00-\x1f]*)"'
_PLAIN_KEY = re.compile(f"[{JSON_SPACE}]*{_PLAIN}: ?")
_PLAIN_STRING = re.compile(f'{_PLAIN}(?!")')
_QUOTES: dict[str, tuple[re.Pattern[str], str, Repair | None]] = {
    '"': (_body('"'), '"', None),
    "'": (_body("'"), "'", "single_quotes"),
    "“": (_body("“”"), "”", "smart_quotes"),
    "”": (_body("“”"), "”", "smart_quotes"),
    "‘": (_body("‘’"), "’", "smart_quotes"),
    '"""': (_body('"', '|"(?!"")'), '"""', "python_literals"),
    "'''": (_body("'", "|'(?!'')"), "'''", "python_literals"),
}
_STRAIGHT_END = re.compile(r'(?<!\\)"\s*(?:[:}]|,\s*")')
_SPECIAL = re.compile(
    r"\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})|\\((?-i:u)[0-9a-f]{4}|(?-i:x)[0-9a-f]{2}|.)"
    r"|[\x00-\x1f]",
    re.DOTALL | re.IGNORECASE,
)
_ESCAPES = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t', strict=True))
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_DIVISION = re.compile(r" *// *[0-9]+ *[,)}\]\r\n]")
_WORD = re.compile(r"(?:true|false|null|True|False|None)\b")
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_BARE_KEY = re.compile(r"[^\W\d][\w.-]*")


class ValueParser(Cursor):
    """Reads one value at a time, looking at each character once."""

    def value(self, depth: int = 0) -> Any:
        if plain := self.match(_PLAIN_STRING):
            return plain[1]
        char = self.peek()
        if char == "{":
            return self._object(self._open(depth))
        if char == "[":
            depth = self._open(depth)
            return [self.value(depth) for _ in self.items("]")]
        if char == "(":
            return self._tuple(self._open(depth))
        if number := self.match(_NUMBER):
            return self._number(number)
        if word := self.match(_WORD):
            if word[0].istitle():
                self.repairs.append("python_literals")
            return _WORDS[word[0].lower()]
        return self.string()

    def string(self) -> str:
        if (opener := self.peek()) not in _QUOTES:
            raise self.expected("a value")
        if opener * 3 in _QUOTES and self.text.startswith(opener * 3, self.position):
            opener *= 3
        inside, closer, repair = _QUOTES[opener]
        self.position += len(opener)
        start = self.position
        self.match(inside)
        body = self.text[start : self.position]
        end = self.text[self.position : self.position + len(closer)]
        if end in ("", "\\"):
            raise cut_off()
        if end != closer or (repair == "smart_quotes" and _STRAIGHT_END.search(body)):
            raise self.fault("the quotes do not pair up", "ambiguous")
        self.position += len(closer)
        if repair:
            self.repairs.append(repair)
        text = _SPECIAL.sub(lambda special: self._unescape(special, opener), body)
        if not is_encodable(text):
            raise self.fault("a string has a lone surrogate")
        return text

    def items(self, closer: str) -> Iterator[None]:
        """Pause at each item of a comma-separated list, for the caller to read it."""
        if self.take(closer):
            return
        while True:
            yield
            char = self.peek()
            if char not in (closer, ","):
                raise self.expected(f"`,` or `{closer}`")
            self.position += 1
            if char == closer:
                return
            if self.take(closer):
                self.repairs.append("trailing_comma")
                return

    def put(self, members: dict[str, Any], key: str, value: Any) -> None:
        if key in members:
            if not same(members[key], value):
                raise self.fault("one key has two different values", "ambiguous")
            self.repairs.append("duplicate_key")
        members[key] = value

    def _open(self, depth: int) -> int:
        if depth >= self.nesting:
            raise too_deep(self.nesting)
        self.position += 1
        return depth + 1

    def _object(self, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        if self.peek() == "{":
            members = self._object(self._open(depth))
            self.expect("}")
            self.repairs.append("doubled_braces")
            return members
        for _ in self.items("}"):
            self.put(members, self._key(), self.value(depth))
        return members

    def _key(self) -> str:
        if plain := self.match(_PLAIN_KEY):
            return plain[1]
        if self.peek() in _QUOTES:
            key = self.string()
        elif bare := self.match(_BARE_KEY):
            self.repairs.append("unquoted_keys")
            key = bare[0]
        else:
            raise self.expected("a key")
        self.expect(":")
        return key

    def _tuple(self, depth: int) -> list[Any]:
        items = [self.value(depth) for _ in self.items(")")]
        if len(items) == 1 and self.repairs[-1:] != ["trailing_comma"]:
            raise self.fault("parentheses around one value", "ambiguous")
        self.repairs.append("python_literals")
        return items

    def _number(self, found: re.Match[str]) -> int | float:
        if _DIVISION.match(self.text, self.position):
            raise self.fault("`//` may start a comment or divide", "ambiguous")
        if len(found[0]) <= MAX_DIGITS:
            if found.lastindex is None:
                return int(found[0])
            number = float(found[0])
            vanished = number == 0 and found[0].lower().partition("e")[0].strip("-0.")
            if math.isfinite(number) and not vanished:
                return number
        raise self.fault("a number is out of range")

    def _unescape(self, special: re.Match[str], quote: str) -> str:
        high, low, escape = special.groups()
        if high:
            return bytes.fromhex(high + low).decode("utf-16-be")
        if escape is None:
            if special[0] not in "\n\r\t":
                raise self.fault("a string has a control character")
            self.repairs.append("raw_newline")
            return special[0]
        if escape in _ESCAPES:
            return _ESCAPES[escape]
        if escape == "'":
            self.repairs.append("single_quotes")
            return escape
        if len(escape) == 5 or (len(escape) == 3 and quote == "'"):
            return chr(int(escape[1:], 16))
        # In "C:\Users\new", keeping the first backslash would leave the second a line break.
        raise self.fault("a string has an unknown escape", "ambiguous")


def same(one: Any, other: Any) -> bool:
    """Equality as JSON has it, where `true` is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)
