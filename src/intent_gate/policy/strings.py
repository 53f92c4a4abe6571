"""Comparing text with a name, a pattern or a folder.

The gate cannot know whether a handler takes `Mallory` for `mallory`. So text is compared twice, as
written and folded, and when the two answers differ the result is unknown: another spelling neither
slips past a deny rule nor earns an allow.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import re2

from intent_gate.policy.truth import FALSE, TRUE, UNKNOWN, Truth, any_of, known
from intent_gate.text import is_encodable

TextTest = Callable[[str], Truth]

_ANCHOR = re.compile(r"[~$%].*|.*:|[A-Za-z]:.*")  # ~, ~root, $HOME, %TEMP%, file:, C:notes


def fold(text: str) -> str:
    """Text without its case, compatibility forms, invisible characters and spare spaces."""
    if not text.isascii():
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(text.lower().split())


def _written(text: str, ignore_case: bool) -> str:
    return unicodedata.normalize("NFC", text.lower() if ignore_case else text)


def one_of(names: Sequence[str], ignore_case: bool) -> TextTest:
    written = {_written(name, ignore_case) for name in names}
    folded = set(map(fold, names))

    def test(text: str) -> Truth:
        if text in written:
            return TRUE
        if fold(text) not in folded:
            return FALSE
        return TRUE if _written(text, ignore_case) in written else UNKNOWN

    return test


def compile_regex(pattern: str, ignore_case: bool = False) -> Any:
    """RE2 takes linear time on any text. Raises `re2.error`."""
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.dot_nl = True  # or a line break would slip past `.*secret.*`
    options.case_sensitive = not ignore_case
    return re2.compile(unicodedata.normalize("NFC", pattern), options)


def regex(pattern: str, ignore_case: bool) -> TextTest:
    return _pattern(compile_regex(pattern, ignore_case), compile_regex(pattern, True))


def glob_as_regex(pattern: str) -> str:
    return "".join({"*": ".*", "?": "."}.get(c) or re2.escape(c) for c in pattern)


def glob(pattern: str, ignore_case: bool) -> TextTest:
    written = compile_regex(glob_as_regex(pattern), ignore_case)
    test = _pattern(written, compile_regex(glob_as_regex(fold(pattern))))
    if "/" not in pattern:
        return test
    # `/tmp/*` is about a place, and `/tmp/../etc` is somewhere else.
    return lambda text: UNKNOWN if ".." in re.split(r"[/\\]", text) else test(text)


def _pattern(written: Any, folded: Any) -> TextTest:
    def test(text: str) -> Truth:
        if not is_encodable(text):
            return UNKNOWN
        if written.fullmatch(unicodedata.normalize("NFC", text)):
            return TRUE
        # An expression cannot be folded like text, so its `ß` has to meet the unfolded one.
        return UNKNOWN if any(map(folded.fullmatch, {fold(text), text})) else FALSE

    return test


def split_path(path: str) -> tuple[str, ...] | None:
    """What a path starts from, then its names with `..` resolved; None if that cannot be told."""
    if not path or "\\" in path or not path.isprintable():
        return None
    first, *names = path.split("/")
    if not first:
        parts = ["/"]
    elif _ANCHOR.fullmatch(first):
        parts = [first]
    else:
        parts, names = ["."], [first, *names]
    for name in names:
        if name == "..":
            if len(parts) > 1:
                parts.pop()
            elif parts != ["/"]:
                return None
        elif name not in ("", "."):
            parts.append(name)
    return tuple(parts)


def under(folders: Sequence[str], ignore_case: bool) -> TextTest:
    """By names alone: the disk is never consulted, because the handler's may be another one."""
    written = [split_path(_written(folder, ignore_case)) for folder in folders]
    folded = [split_path(fold(folder)) for folder in folders]

    def within(text: str, roots: Sequence[tuple[str, ...] | None]) -> Truth:
        path = split_path(text)
        return any_of(
            known(path[: len(root)] == root if path and root and path[0] == root[0] else None)
            for root in roots
        )

    def test(text: str) -> Truth:
        answer = within(_written(text, ignore_case), written)
        return answer if answer == within(fold(text), folded) else UNKNOWN

    return test
