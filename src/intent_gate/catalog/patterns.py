"""A schema's regular expressions, run by RE2 so that no value can make one hang."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

Matcher = Callable[[str], bool]

_TOKEN = re.compile(
    r"\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}\??|.",
    re.DOTALL,
)
_REPEAT = re.compile(r"\{(\d+)(,?)(\d*)\}\??")
_ESCAPE = re.compile(
    r"\\(?:u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]+)\}|([pP])\{(?:\w+=)?(\w+)\}|.)", re.DOTALL
)
_PROPERTIES = {"Letter": "L", "Mark": "M", "Number": "N", "Punctuation": "P", "Symbol": "S"}
_MAX_REPEAT = 1000
"""RE2's own limit, on a count and on the product of nested counts."""
_MAX_COUNT = 10_000
"""The time to compile a count grows with its square."""
_MAX_WRITTEN_OUT = 100_000
_MAX_MEMORY = 64 << 20


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Matcher:
    """A test for the pattern anywhere in a text. ValueError, with RE2's reason, if it cannot."""
    # RE2 has no lookahead, but zod and pydantic write `^(?!…)`, which is just a second test.
    tests: list[tuple[Matcher, bool]] = []
    while pattern.startswith(("^(?=", "^(?!")) and (end := _lookahead_end(pattern)):
        tests.append((_compile(f"^(?:{pattern[4:end]})"), pattern[3] == "="))
        pattern = "^" + pattern[end + 1 :]
    match _TOKEN.findall(pattern):
        case ["^", character, count, "$"] if repeat := _REPEAT.fullmatch(count):
            # Here the count is the text's length, and costs nothing however large it is.
            least, most = _bounds(repeat)
            tests.append(
                (lambda text: least <= len(text) and (most is None or len(text) <= most), True)
            )
            pattern = f"^{character}*$"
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
    options.never_capture = True
    options.max_mem = _MAX_MEMORY
    translated = _ESCAPE.sub(_in_re2, pattern)
    try:
        try:
            compiled = re2.compile(translated, options)
        except re2.error as error:
            if b"repetition size" not in error.args[0]:
                raise
            tokens = (token[0] for token in _TOKEN.finditer(translated))
            compiled = re2.compile(_written_out(tokens), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")[:200]) from None
    return lambda text: compiled.search(text) is not None


def _in_re2(escape: re.Match[str]) -> str:
    """An escape of JavaScript's, as RE2 writes it."""
    if code := escape[1] or escape[2]:
        return rf"\x{{{code}}}"
    return rf"\{escape[3]}{{{_PROPERTIES.get(escape[4], escape[4])}}}" if escape[3] else escape[0]


def _written_out(tokens: Iterator[str]) -> str:
    """The tokens up to the end of their group, with counts that RE2 takes: `a{1000}a{24}`."""
    parts: list[str] = []
    for token in tokens:
        if token == ")":
            break
        if token == "(":
            parts.append(f"({_written_out(tokens)})")
        elif parts and (repeat := _REPEAT.fullmatch(token)):
            atom, (least, most) = parts.pop(), _bounds(repeat)
            more = f"{atom}*" if most is None else _repeated(atom, "0,", most - least)
            parts.append(_repeated(atom, "", least) + more)
        else:
            parts.append(token)
    return "".join(parts)


def _bounds(repeat: re.Match[str]) -> tuple[int, int | None]:
    most = repeat[3] if repeat[2] else repeat[1]
    return int(repeat[1]), int(most) if most else None


def _repeated(atom: str, lower: str, count: int) -> str:
    size = 1 if atom.startswith("(") and _REPEAT.search(atom) else _MAX_REPEAT
    whole, rest = divmod(count, size)
    if not 0 <= count <= _MAX_COUNT or whole * len(atom) > _MAX_WRITTEN_OUT:
        raise ValueError("a count is out of range: limit the length with `maxLength`")
    return f"{atom}{{{lower}{size}}}" * whole + (f"{atom}{{{lower}{rest}}}" if rest else "")
