"""Labelled utterances in JSON Lines: what a screen is fitted on, and what a replay scores."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, ConfigDict, Field, model_validator

from intent_gate.catalog.action import Action
from intent_gate.config import Document, Section, invalid
from intent_gate.config.document import read_bounded
from intent_gate.errors import ConfigError, Problem, suggest

MAX_BYTES = 128 * 1024 * 1024
MAX_PROBLEMS = 1000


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

    @model_validator(mode="before")
    @classmethod
    def _refuse_misspelt_fields(cls, data: Any) -> Any:
        # `Category` would pass for a field of the author's own, and the row would lose its own.
        for key in data if isinstance(data, dict) else ():
            if (meant := key.strip().lower()) not in data and meant in cls.model_fields:
                raise invalid(f"unknown key `{key}`", f"did you mean `{meant}`?")
        return data


def read_rows(source: Path | BinaryIO) -> Iterator[Document]:
    """Each JSON object in a JSON Lines file or on stdin, named by its line. Blank lines pass."""
    name = str(source) if isinstance(source, Path) else "stdin"
    for number, line in enumerate(read_bounded(source, MAX_BYTES).splitlines(), 1):
        where = f"{name}:{number}"
        try:
            text = line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ConfigError(Problem(where, "not UTF-8", "save the file as UTF-8")) from None
        if text.strip():
            yield Document(where, _parse(text, where))


def _parse(text: str, where: str) -> dict[str, Any]:
    """One JSON object, without the duplicate keys and non-numbers that `json.loads` takes."""
    hint = "write one whole object on each line"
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
    for row in read_rows(path):
        if len(problems) >= MAX_PROBLEMS:
            break
        try:
            case = row.parse(Case)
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


def _faults(case: Case, actions: Mapping[str, Action]) -> Iterator[tuple[str, str | None]]:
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
