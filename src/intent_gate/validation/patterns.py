"""A schema's regular expressions, run by RE2 so that no value can make one hang."""

import re
from collections.abc import Callable
from functools import lru_cache

Matcher = Callable[[str], bool]

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|.)", re.DOTALL)


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Matcher:
    """A test for the pattern anywhere in a text. ValueError if RE2 cannot run it."""
    # RE2 has no lookahead, but zod and pydantic write `^(?!…)`, which is just a second test.
    tests: list[tuple[Matcher, bool]] = []
    while pattern.startswith(("^(?=", "^(?!")) and (end := _lookahead_end(pattern)):
        tests.append((_compile(f"^(?:{pattern[4:end]})"), pattern[3] == "="))
        pattern = "^" + pattern[end + 1 :]
    tests.append((_compile(pattern), True))
    return lambda text: all(test(text) is wanted for test, wanted in tests)


def _lookahead_end(pattern: str) -> int | None:
    """Where the first group closes; None if it governs only one side of a `|`."""
    depth, end = 0, None
    for token in _TOKEN.finditer(pattern):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token[0] == "|":
            return None
        if depth == 0 and token[0] == ")" and end is None:
            end = token.start()
    return end


def _compile(pattern: str) -> Matcher:
    import re2

    options = re2.Options()
    options.log_errors = False
    translated = _ESCAPE.sub(lambda e: rf"\x{{{e[1]}}}" if e[1] else e[0], pattern)
    try:
        compiled = re2.compile(translated, options)
    except re2.error:
        raise ValueError(pattern) from None
    return lambda text: compiled.search(text) is not None
