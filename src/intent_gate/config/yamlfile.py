"""The one YAML reader: strict about what it takes, and aware of where everything stands.

It builds values from the parser's events, because PyYAML's own loader lets a duplicate key win,
reads `off` as false and `22:00` as 1320, and expands aliases without bound. JSON is read as YAML.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from intent_gate.errors import ConfigError, Problem

MAX_DEPTH = 64
MAX_VALUES = 200_000

KeyPath = tuple[str | int, ...]
Position = tuple[int, int]

_CONSTANTS = {"true": True, "false": False, "null": None, "~": None}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_SURROGATE_PAIR = re.compile(rb"\\\\|(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})", re.IGNORECASE)
_CHARS_PER_VALUE = 64


def _scalar(text: str) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return text


def _joined(escape: re.Match[bytes]) -> bytes:
    return str(json.loads(b'"%s"' % escape[1])).encode() if escape[1] else escape[0]


def _size(event: Any) -> int:
    # Long text counts as many values, or a few aliases could make gigabytes of it.
    return 1 + len(getattr(event, "value", "")) // _CHARS_PER_VALUE


class YamlParser:
    """Reads one document, and notes the position of each key and value by its path."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._is_json = name.lower().endswith(".json")
        self.keys: dict[KeyPath, Position] = {}
        self.values: dict[KeyPath, Position] = {}
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._count = 0
        self._deepest = 0
        self._events: Iterator[Any] = iter(())

    def read(self, content: bytes) -> Any:
        if self._is_json:
            # The one thing that JSON allows and YAML does not: an emoji as two escapes.
            content = _SURROGATE_PAIR.sub(_joined, content)
        framing = (yaml.StreamStartEvent, yaml.DocumentEndEvent)
        events = yaml.parse(content, Loader=yaml.CSafeLoader)
        self._events = (event for event in events if not isinstance(event, framing))
        try:
            if isinstance(next(self._events), yaml.StreamEndEvent):
                raise ConfigError(Problem(self.name, "the file is empty"))
            data = self._value(next(self._events), ())
            if not isinstance(last := next(self._events), yaml.StreamEndEvent):
                raise self._error(last, "a second YAML document", "remove the `---`")
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, content) from None
        except yaml.reader.ReaderError as error:
            line = content[: error.position].count(b"\n") + 1
            problem = Problem(f"{self.name}:{line}", str(error.reason), "save the file as UTF-8")
            raise ConfigError(problem) from None
        return data

    def _value(self, event: Any, path: KeyPath) -> Any:
        self.values[path] = _position(event)
        count, deepest = self._count, self._deepest
        self._deepest = 0
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"unknown alias `*{event.anchor}`", "quote a glob: '*.x'")
            value, size, height = self._anchors[event.anchor]
            self._grow(event, size, len(path) + height)
        else:
            self._grow(event, _size(event), len(path))
            value = self._node(event, path)
            if event.anchor:
                self._anchors[event.anchor] = value, self._count - count, self._deepest - len(path)
        self._deepest = max(deepest, self._deepest)
        return value

    def _grow(self, event: Any, size: int, depth: int) -> None:
        self._count += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, f"nested more than {MAX_DEPTH} levels deep")
        if self._count > MAX_VALUES:
            raise self._error(event, f"more than {MAX_VALUES:,} values, counting aliases in full")

    def _node(self, event: Any, path: KeyPath) -> Any:
        if event.tag:
            raise self._error(event, f"YAML tags such as `{event.tag}` are not read", "use quotes")
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(path)
        if isinstance(event, yaml.SequenceStartEvent):
            items: list[Any] = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                items.append(self._value(item, (*path, len(items))))
            return items
        if event.style:
            return event.value
        if not event.value:
            # `store:` left blank must not quietly mean "no store".
            key = path[-1] if path and isinstance(path[-1], str) else ""
            hint = "fill it in or remove it; write `null`, `[]` or `{}` to mean nothing"
            if " " in key or key.endswith("."):
                hint = "within { } or [ ], quote text that contains a comma"
            raise self._error(event, f"`{key}` has no value" if key else "an empty entry", hint)
        if isinstance(value := _scalar(event.value), str):
            self._refuse_in_json(event)
        return value

    def _refuse_in_json(self, event: Any) -> None:
        # As YAML, a comment in a JSON file would be read as a part of the value after it.
        if self._is_json and not event.style:
            hint = "put text in double quotes, and remove any comments"
            raise self._error(event, f"not valid JSON: `{event.value:.40}`", hint)

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key must be plain text")
            self._refuse_in_json(event)
            self._grow(event, _size(event) - 1, len(path))
            key = event.value
            if (*path, key) in self.keys:
                line, _ = self.keys[*path, key]
                raise self._error(event, f"duplicate key `{key}`", f"it is also on line {line}")
            self.keys[*path, key] = _position(event)
            value = self._value(next(self._events), (*path, key))
            if key != "<<" or event.style:
                mapping[key] = value
            elif isinstance(value, dict):
                merged = value
            else:
                raise self._error(event, "`<<` merges exactly one mapping")
        return merged | mapping

    def _error(self, event: Any, message: str, hint: str | None = None) -> ConfigError:
        line, column = _position(event)
        return ConfigError(Problem(f"{self.name}:{line}:{column}", message, hint))

    def _syntax_error(self, error: Any, content: bytes) -> ConfigError:
        mark = error.problem_mark
        lines = content.splitlines()[max(mark.line - 1, 0) : mark.line + 1]
        line = b"".join(content.splitlines()[mark.line : mark.line + 1])
        hint = None
        if line.startswith(b"```"):
            hint = "remove the Markdown fence"
        elif "\N{NO-BREAK SPACE}".encode() in b"".join(lines):
            hint = "there is a no-break space on or just above this line: retype it as a space"
        elif self._is_json:
            hint = "look just before here for a comment, or a missing comma, quote or bracket"
        elif b"\t" in line:
            hint = "indent with spaces, not tabs"
        elif "alias" in (error.context or ""):
            hint = "quote a value that starts with `*`"
        elif "mapping values" in error.problem:
            hint = "check the indentation, and quote text that contains `: `"
        where = f"{self.name}:{mark.line + 1}:{mark.column + 1}"
        language = "JSON" if self._is_json else "YAML"
        return ConfigError(Problem(where, f"not valid {language}: {error.problem}", hint))


def _position(event: Any) -> Position:
    return event.start_mark.line + 1, event.start_mark.column + 1
