"""Labelled utterances in JSON Lines: what a screen is fitted on, and what a replay scores."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from intent_gate.catalog.action import Action
from intent_gate.config import Document, Section
from intent_gate.config.document import read_bounded
from intent_gate.errors import ConfigError, Problem, suggest

MAX_BYTES = 128 * 1024 * 1024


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


def read_rows(path: Path) -> Iterator[Document]:
    """Each JSON object in a JSON Lines file, named by its line. Blank lines are skipped."""
    for number, line in enumerate(read_bounded(path, MAX_BYTES).splitlines(), 1):
        where = f"{path}:{number}"
        try:
            if not (text := line.decode("utf-8-sig").strip()):
                continue
            row = _DECODER.decode(text)
        except UnicodeDecodeError:
            raise ConfigError(Problem(where, "not UTF-8", "save the file as UTF-8")) from None
        except json.JSONDecodeError as error:
            hint = "a dataset has one whole JSON object on each line"
            raise ConfigError(Problem(f"{where}:{error.colno}", error.msg, hint)) from None
        except ValueError as error:
            raise ConfigError(Problem(where, str(error))) from None
        except RecursionError:
            raise ConfigError(Problem(where, "nested too deeply")) from None
        if not isinstance(row, dict):
            raise ConfigError(Problem(where, "expected one JSON object on each line"))
        yield Document(where, row)


def read_cases(path: Path, actions: Mapping[str, Action]) -> list[Case]:
    """A dataset's rows, checked against the catalog. Every bad row is reported with its line."""
    cases: list[Case] = []
    problems: list[Problem] = []
    first_seen: dict[str, str] = {}
    for row in read_rows(path):
        try:
            case = row.parse(Case)
        except ConfigError as error:
            problems += error.problems
            continue
        if case.id is not None and first_seen.setdefault(case.id, row.name) != row.name:
            hint = f"it is also at {first_seen[case.id]}"
            problems.append(Problem(row.name, f"duplicate id `{case.id}`", hint))
        problems += (Problem(row.name, *fault) for fault in _faults(case, actions))
        cases.append(case)
    if problems:
        raise ConfigError(*problems)
    return cases


def _faults(case: Case, actions: Mapping[str, Action]) -> Iterator[tuple[str, str | None]]:
    for step in case.expected:
        if (action := actions.get(step.action)) is None:
            yield f"unknown action `{step.action}`", suggest(step.action, actions)
        elif not action.parameters.get("additionalProperties"):
            for name in sorted(step.parameters.keys() - action.properties.keys()):
                yield f"`{step.action}` has no parameter `{name}`", suggest(name, action.properties)


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, value in pairs:
        if key in row:
            raise ValueError(f"duplicate key `{key}`")
        row[key] = value
    return row


def _refuse_constant(name: str) -> None:
    raise ValueError(f"`{name}` is not JSON")


_DECODER = json.JSONDecoder(object_pairs_hook=_without_duplicates, parse_constant=_refuse_constant)
