"""A position in a text that is being read. It only ever moves forward."""

import re

from intent_gate.errors import Failure
from intent_gate.repairs import Repair

JSON_SPACE = " \t\r\n"

_SPACE = re.compile(f"[{JSON_SPACE}]*")
_COMMENT = re.compile(r"(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_TOKEN = re.compile(r"[\w.+/<=-]*\s*\Z")
_COULD_BE_SKIPPED = frozenset("/#")


class Cursor:
    def __init__(self, text: str, nesting: int, repairs: list[Repair], position: int = 0) -> None:
        self.text = text
        self.nesting = nesting
        self.repairs = repairs
        self.position = position

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Move past `pattern`, if it starts here."""
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def peek(self) -> str:
        """Move past spaces and comments, and return the character after them; "" at the end."""
        while True:
            char = self.text[self.position : self.position + 1]
            if char.isspace():
                if char not in JSON_SPACE:
                    self.repairs.append("odd_space")
                    self.position += 1
                self.match(_SPACE)
            elif char in _COULD_BE_SKIPPED and self.match(_COMMENT):
                self.repairs.append("comments")
            else:
                return char

    def take(self, char: str) -> bool:
        """Move past `char`, if it comes next."""
        found = self.peek() == char
        self.position += found
        return found

    def expect(self, char: str) -> None:
        if not self.take(char):
            raise self.expected(f"`{char}`")

    def until(self, closer: str) -> str:
        """The raw text up to `closer`, which is passed too."""
        start, end = self.position, self.text.find(closer, self.position)
        if end < 0:
            raise cut_off()
        self.position = end + len(closer)
        return self.text[start:end]

    def expected(self, what: str) -> Failure:
        if _LAST_TOKEN.match(self.text, self.position):
            return cut_off()
        return self.fault(f"expected {what}")

    def fault(self, what: str, reason: str = "unparseable") -> Failure:
        # A position, never a quotation: nobody knows yet which values are sensitive.
        return Failure(reason, f"the output is unclear at character {self.position + 1}: {what}")


def cut_off() -> Failure:
    return Failure("cut_off", "the output was cut off")


def too_deep(nesting: int) -> Failure:
    return Failure("too_deep", f"the output is nested more than {nesting} levels deep")
