"""Comparing text with a name, a pattern or a folder.

The gate cannot know whether a handler takes `Mallory` for `mallory`. So text is compared twice, as
written and folded, and when the two answers differ the result is unknown: another spelling neither
slips past a deny rule nor earns an allow.
"""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

import re2
from pydantic_core import SchemaError, SchemaValidator, core_schema

from intent_gate.policy.truth import FALSE, TRUE, UNKNOWN, Truth, agreed, any_of, known
from intent_gate.text import is_encodable

TextTest = Callable[[str], Truth]

_ANCHOR = re.compile(r"[~$%].*|.*:|[A-Za-z]:.*")  # ~, ~root, $HOME, %TEMP%, file:, C:notes
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065"
    r"\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8\ufffc\U0001d159\U000e0000-\U000e0fff]"
)
"""What draws nothing, besides the category Cf: controls, fillers, variation selectors, blanks."""
_NOT_IN_A_PATH = re.compile(r"[\\\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""A backslash, or what breaks a line or turns it round."""
_ASCII_CLASS = re.compile(r"\\[bBdDsSwW]")


def fold(text: str) -> str:
    """Text without its case, compatibility forms, invisible characters and spare spaces."""
    text = _INVISIBLE.sub("", text)
    if not text.isascii():
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
        text = text.replace("ı", "i").replace("i\u0307", "i")  # Turkish pairs its cases otherwise
    return " ".join(text.lower().split())


def as_written(text: str, ignore_case: bool) -> str:
    return unicodedata.normalize("NFC", text.lower() if ignore_case else text)


def one_of(names: Sequence[str], ignore_case: bool) -> TextTest:
    written = {as_written(name, ignore_case) for name in names}
    folded = set(map(fold, names))

    def test(text: str) -> Truth:
        if text in written:
            return TRUE
        if fold(text) not in folded:
            return FALSE
        return TRUE if as_written(text, ignore_case) in written else UNKNOWN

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
    test = _pattern(compile_regex(pattern, ignore_case), compile_regex(pattern, True))
    if not _ASCII_CLASS.search(pattern):
        return test

    # To RE2, `\b`, `\w`, `\d` and `\s` know only ASCII, which is seldom what their author meant.
    @cache
    def in_any_script() -> TextTest:
        try:
            return _pattern(_UnicodeRegex(pattern, ignore_case), _UnicodeRegex(pattern, True))
        except SchemaError:
            return lambda _: UNKNOWN

    return lambda text: (
        test(text) if text.isascii() else agreed([test(text), in_any_script()(text)])
    )


class _UnicodeRegex:
    """Rust's engine, which pydantic carries: linear like RE2, with classes for every script."""

    def __init__(self, pattern: str, ignore_case: bool) -> None:
        # RE2 takes `\<` and `\>` for the signs themselves, and Rust for the edges of a word.
        pattern = re.sub(r"\\(.)", lambda e: e[1] if e[1] in "<>" else e[0], pattern)
        whole = rf"(?s{'i' * ignore_case})\A(?:{unicodedata.normalize('NFC', pattern)})\z"
        schema = core_schema.str_schema(pattern=whole, regex_engine="rust-regex")
        self.fullmatch = SchemaValidator(schema).isinstance_python


def glob_as_regex(pattern: str) -> str:
    return "".join({"*": ".*", "?": "."}.get(c) or re2.escape(c) for c in pattern)


def glob(pattern: str, ignore_case: bool) -> TextTest:
    written = compile_regex(glob_as_regex(pattern), ignore_case)
    test = _pattern(written, compile_regex(glob_as_regex(fold(pattern))))
    if "/" not in pattern:
        return test

    def of_a_place(text: str) -> Truth:
        # `/tmp/../etc` is not in `/tmp/*`, and `/./tmp//a` is.
        if ".." in re.split(r"[/\\]", text):
            return UNKNOWN
        return test(text) or test(posixpath.normpath(re.sub("/+", "/", text))) & UNKNOWN

    return of_a_place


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
    if not path or _NOT_IN_A_PATH.search(path):
        return None
    first, *names = path.split("/")
    if not first or _ANCHOR.fullmatch(first):
        return resolve(first or "/", names)
    return resolve(".", [first, *names])


def resolve(start: str, names: Iterable[str]) -> tuple[str, ...] | None:
    """The start and the names that are left after `.` and `..`; None if they lead out of it."""
    parts = [start]
    for name in names:
        if name == "..":
            if len(parts) > 1:
                parts.pop()
            elif start != "/":
                return None
        elif name not in ("", "."):
            parts.append(name)
    return tuple(parts)


def under(folders: Sequence[str], ignore_case: bool) -> TextTest:
    """By names alone: the disk is never consulted, because the handler's may be another one."""
    written = [split_path(as_written(folder, ignore_case)) for folder in folders]
    folded = [split_path(_fold_path(folder)) for folder in folders]
    routes = [split_path(_as_route(folder)) for folder in folders]

    def within(text: str, roots: Sequence[tuple[str, ...] | None]) -> Truth:
        path = split_path(text)
        return any_of(
            known(path[: len(root)] == root if path and root and path[0] == root[0] else None)
            for root in roots
        )

    def test(text: str) -> Truth:
        answers = [within(as_written(text, ignore_case), written), within(_fold_path(text), folded)]
        if re.search("[%?#;]", text):
            answers.append(within(_as_route(text), routes))
        return agreed(answers)

    return test


def _fold_path(path: str) -> str:
    return "/".join(name.strip() for name in fold(path).split("/"))


def _as_route(path: str) -> str:
    """The path as a web server would read it, should the handler send it to one."""
    return _fold_path(unquote(re.sub(r"[?#].*|;[^/]*", "", path)))
