"""Labelled utterances in JSON Lines or CSV: what a screen is fitted on, and a replay scores."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from intent_gate.catalog.action import Action
from intent_gate.catalog.table import read_table
from intent_gate.config import Document, Section, invalid
from intent_gate.config.document import read_bounded
from intent_gate.errors import ConfigError, Problem, suggest

MAX_BYTES = 128 * 1024 * 1024
MAX_PROBLEMS = 1000
NO_ACTION = ("", "none", "no_action")

_STARTS_AS_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\{|\Z)")
_RASA_FILE = re.compile(
    rb"""^(?:\xef\xbb\xbf)?(?:nlu:|[ ]*-[ ]intent:|\#\#[ ]*intent:|[ \t{]*"rasa_nlu_data")""",
    re.MULTILINE,
)
_RASA_MARKUP = re.compile(
    r"""(?<!\w)\[[^][]+\](?:\(([\w-]+)(?::[^()/]+)?\)|\[?\{\s*"entity"\s*:\s*"([^"]+)")"""
)
_JSON_LINES = "write one whole object on each line, or CSV in a file whose name ends in .csv"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Expected(Section):
    action: str
    parameters: dict[str, Any] = Field(default_factory=dict)
    """A value must match, null must be absent, and what is not listed is not scored."""


class Case(BaseModel):
    """One row. Fields beyond these are the author's own, and are ignored."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    id: str | None = None
    text: str
    expected: tuple[Expected, ...]
    """Empty for no action."""
    category: str | None = None
    now: AwareDatetime | None = None
    """When it was said, for the sake of "tomorrow"."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_misspelt_fields(cls, data: Any) -> Any:
        # `Category` would pass for a field of the author's own, and the row would lose its own.
        for key in data if isinstance(data, dict) else ():
            if (meant := key.strip().lower()) not in data and meant in cls.model_fields:
                raise invalid(f"unknown key `{key}`", f"did you mean `{meant}`?")
        return data


def read_rows(source: Path | BinaryIO, columns: Sequence[str] = ()) -> Iterator[Document]:
    """Each JSON object in a JSON Lines file or on stdin, named by its line. Blank lines pass.

    If `columns` are named, a file may also be CSV that has them.
    """
    return _rows(source, read_bounded(source, MAX_BYTES), columns)


def _rows(source: Path | BinaryIO, content: bytes, columns: Sequence[str]) -> Iterator[Document]:
    name = str(source) if isinstance(source, Path) else "stdin"
    _refuse_other_formats(content, name)
    if columns and isinstance(source, Path) and _is_csv(source, content):
        yield from read_table(_decode(content, name), name, columns)
        return
    for number, line in enumerate(content.splitlines(), 1):
        if (text := _decode(line, name, number)).strip():
            where = f"{name}:{number}"
            yield Document(where, _parse(text, where))


def is_csv(path: Path) -> bool:
    return _is_csv(path, read_bounded(path, MAX_BYTES))


def _is_csv(path: Path, content: bytes) -> bool:
    return path.suffix.lower() not in (".jsonl", ".json") and not _STARTS_AS_JSON.match(content)


def _refuse_other_formats(content: bytes, name: str) -> None:
    if content.startswith(_WORKBOOKS):
        raise ConfigError(Problem(name, "this is a workbook or an archive", "save it as CSV UTF-8"))
    if _RASA_FILE.search(content, endpos=4096):
        hint = "write CSV with the columns `text` and `action`, and no `[value](slot)` markup"
        raise ConfigError(Problem(name, "this is Rasa's training data, which is not read", hint))


def _decode(content: bytes, name: str, first_line: int = 1) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = first_line + content.count(b"\n", 0, error.start)
        hint = 'save the file as UTF-8, which spreadsheets call "CSV UTF-8"'
        raise ConfigError(Problem(f"{name}:{line}", "not UTF-8", hint)) from None


def _parse(text: str, where: str, hint: str = _JSON_LINES) -> dict[str, Any]:
    """One JSON object, without the duplicate keys and non-numbers that `json.loads` takes."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        problem = Problem(f"{where}:{error.colno}", f"not valid JSON: {error.msg}", hint)
        raise ConfigError(problem) from None
    except ValueError as error:
        raise ConfigError(Problem(where, str(error))) from None
    except RecursionError:
        raise ConfigError(Problem(where, "nested too deeply")) from None
    if not isinstance(value, dict):
        raise ConfigError(Problem(where, "not a JSON object", hint))
    return value


def read_cases(path: Path, actions: Mapping[str, Action]) -> list[Case]:
    """A dataset's rows, checked against the catalog. Every bad row is reported with its line."""
    cases: list[Case] = []
    problems: list[Problem] = []
    first_seen: dict[str, str] = {}
    categories: dict[str, str] = {}
    content = read_bounded(path, MAX_BYTES)
    from_csv = _is_csv(path, content)
    for row in _rows(path, content, ("text", "action")):
        if len(problems) >= MAX_PROBLEMS:
            break
        try:
            case = _case_in_cells(row, actions) if from_csv else row.parse(Case)
        except ConfigError as error:
            problems += error.problems
            continue
        if case.id is not None and first_seen.setdefault(case.id, row.name) != row.name:
            hint = f"it is also at {first_seen[case.id]}"
            problems.append(Problem(row.name, f"duplicate id `{case.id}`", hint))
        problems += (Problem(row.name, *fault) for fault in _faults(case, actions))
        if case.category:  # "Talk " and "talk" are one category, spelt as it first was
            spelling = categories.setdefault(
                case.category.strip().casefold(), case.category.strip()
            )
            case = case.model_copy(update={"category": spelling})
        cases.append(case)
    if problems:
        raise ConfigError(*problems)
    return cases


def _case_in_cells(row: Document, actions: Mapping[str, Action]) -> Case:
    text, action, written = (row.data.get(key, "") for key in ("text", "action", "parameters"))
    if not text:
        raise ConfigError(Problem(row.name, "`text` is empty"))
    hint = 'write `parameters` as one JSON object, such as {"room": "hall"}'
    parameters = _parse(written, row.name, hint) if written else {}
    is_talk = action.lower() in NO_ACTION and action not in actions
    if is_talk and parameters:
        raise ConfigError(Problem(row.name, "the row has `parameters`, but no `action`"))
    return Case(
        id=row.data.get("id") or None,
        text=text,
        expected=() if is_talk else (Expected(action=action, parameters=parameters),),
        category=row.data.get("category") or None,
    )


def _has_rasa_markup(case: Case) -> bool:
    """A Markdown link looks the same, so it passes in talk, or beside other labels."""
    labels = [step.parameters for step in case.expected]
    return bool(labels) and any(
        not any(labels) or any((markup[1] or markup[2]) in each for each in labels)
        for markup in _RASA_MARKUP.finditer(case.text)
    )


def _faults(case: Case, actions: Mapping[str, Action]) -> Iterator[tuple[str, str | None]]:
    if _has_rasa_markup(case):
        hint = "write the words as they are said, and put the values in `parameters`"
        yield "the text has Rasa's `[value](slot)` markup", hint
    for step in case.expected:
        if (action := actions.get(step.action)) is None:
            yield f"unknown action `{step.action}`", suggest(step.action, actions)
            continue
        for name, label in step.parameters.items():
            if not action.takes(name):
                yield f"`{step.action}` has no parameter `{name}`", suggest(name, action.properties)
            elif label is not None:
                # "25" never equals 25, so the row would count against every model for ever.
                kind = action.properties.get(name, {}).get("type")
                if kind == "string" and not isinstance(label, str):
                    yield f"`{name}` should be text", "put it in quotes"
                elif kind in ("number", "integer", "boolean") and isinstance(label, str):
                    yield f"`{name}` has `type: {kind}`, but its label is the text {label!r}", None


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, value in pairs:
        if key in row:
            raise ValueError(f"duplicate key `{key}`")
        row[key] = value
    return row


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"`{text:.40}` is not a finite number")
    return number


_DECODER = json.JSONDecoder(
    object_pairs_hook=_without_duplicates, parse_constant=_finite, parse_float=_finite
)
