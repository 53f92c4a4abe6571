"""Finding the globs that match more than their author meant, since `*` stands for any text."""

import re
from collections.abc import Iterator

from intent_gate.config.yamlfile import KeyPath
from intent_gate.policy.language import Match, When
from intent_gate.policy.value_schema import Fault
from intent_gate.text import name_words

_URL_NAMES = {"url", "urls", "uri", "href", "link", "endpoint", "host", "domain"}
_COMMAND_NAMES = {"command", "commands", "cmd", "script", "shell", "code", "sql", "args"}

_URL = "a URL can hold that text in its path or query", "use `url`, which parses it"
_PATH = "a path can be spelt in other ways", "use `under`, which resolves it"
_COMMAND = (
    "a command can be spelt in other ways, or have another added to it",
    "list the commands that may run, with `in` or a strict `regex`",
)
_ADDRESS = "`*` can hold another address", "use `regex`, like '[^@,; ]+@example\\.com'"


def weak_globs(when: When, at: KeyPath, permits: bool) -> Iterator[Fault]:
    """`permits` says that a value gains by matching, as in an allow rule or a deny rule's `not`."""
    for name, match in when.parameters.items():
        yield from _in_match(match, name, (*at, "parameters", name), permits)
    for key, parts in (("all", when.all), ("any", when.any)):
        for index, part in enumerate(parts):
            yield from weak_globs(part, (*at, key, index), permits)
    if when.not_:
        yield from weak_globs(when.not_, (*at, "not"), not permits)


def _in_match(match: Match, name: str, at: KeyPath, permits: bool) -> Iterator[Fault]:
    is_fenced = permits and (match.url or match.under or match.regex)
    for index, pattern in enumerate(() if is_fenced else match.glob):
        if weakness := _weakness(pattern, name, permits):
            message = f"the glob `{pattern}` is easy to slip past: {weakness[0]}"
            yield Fault((*at, "glob", index), message, weakness[1])
    for key, inner in (("some", match.some), ("every", match.every)):
        if inner is not None:
            yield from _in_match(inner, name, (*at, key), permits)
    for field, inner in match.fields.items():
        yield from _in_match(inner, field, (*at, "fields", field), permits)


def _weakness(pattern: str, name: str, permits: bool) -> tuple[str, str] | None:
    if "*" not in pattern or not pattern.strip("*"):
        return None
    named = set(name_words(name))
    if named & _COMMAND_NAMES:
        return _COMMAND
    if "://" in pattern or named & _URL_NAMES:
        return _URL
    if "/" in pattern or "\\" in pattern:
        return _PATH
    if "@" in pattern:
        return _ADDRESS if permits else None
    return _COMMAND if re.match(r"[a-z][\w.-]* .*\*$", pattern) else None
