"""Files of the Berkeley Function Calling Leaderboard: reading them, and marking calls."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from intent_gate.bench.suites.sampling import stratified
from intent_gate.catalog import Case, Catalog, Expected, read_rows
from intent_gate.config import Document
from intent_gate.decision import Step
from intent_gate.errors import ConfigError, Problem

Possible = dict[str, list[Any]]
"""The values that each parameter may have. "" among them means that it may be left out."""
Truth = tuple[tuple[str, Possible], ...]
"""The right calls. There are none for an irrelevant question."""

_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
_KEPT = ("description", "enum", "required", "minimum", "maximum", "minItems", "maxItems")
_IGNORED_IN_TEXT = re.compile(r"[ ,./\-_*^]")


class _Message(BaseModel):
    content: str


class _Question(BaseModel):
    id: str
    question: list[list[_Message]] = Field(min_length=1)
    function: list[dict[str, Any]]


class _Answer(BaseModel):
    id: str
    ground_truth: list[dict[str, Possible]]


@dataclass(frozen=True)
class Question:
    case: Case
    catalog: Catalog
    truth: Truth


def read_bfcl(path: Path, size: int | None, seed: int) -> list[Question]:
    """A sample of a question file, with the answers from `possible_answer/` beside it."""
    rows = [(row, row.parse(_Question)) for row in read_rows(path)]
    # With no function on offer there is nothing to choose, and no catalog to make.
    if not (rows := [(row, asked) for row, asked in rows if asked.function]):
        raise ConfigError(Problem(str(path), "the file has no questions with functions"))
    truths = None if "irrelevance" in path.name.lower() else _truths(path)
    category = re.sub(r"^BFCL_v\d+_", "", path.stem)
    questions = []
    for row, asked in stratified(rows, size, seed, lambda pair: ((), pair[1].id)):
        if len(asked.question) > 1:
            raise ConfigError(Problem(row.name, "questions of several turns are not supported"))
        if truths is not None and asked.id not in truths:
            raise ConfigError(Problem(row.name, f"`{asked.id}` has no possible answer"))
        truth = () if truths is None else truths[asked.id]
        case = Case(
            id=f"{category}/{asked.id}",
            text="\n".join(message.content for message in asked.question[0]),
            expected=tuple(Expected(action=name) for name, _ in truth),
            category=category,
        )
        questions.append(Question(case, _catalog(row, asked), truth))
    return questions


def is_right(steps: Sequence[Step], truth: Truth) -> bool:
    """Whether these are just the right calls, in any order."""
    if sorted(step.action for step in steps) != sorted(name for name, _ in truth):
        return False
    fits = [
        [s.action == name and not s.missing and _fits(s.parameters, values) for s in steps]
        for name, values in truth
    ]
    orders = permutations(range(len(steps)))
    return any(all(row[i] for row, i in zip(fits, order, strict=True)) for order in orders)


def _truths(path: Path) -> dict[str, Truth]:
    if not (answers := path.parent / "possible_answer" / path.name).exists():
        hint = f"they belong in {answers}; only a file named for `irrelevance` needs none"
        raise ConfigError(Problem(str(path), "its possible answers are missing", hint))
    return {
        answer.id: tuple(call for calls in answer.ground_truth for call in calls.items())
        for answer in (row.parse(_Answer) for row in read_rows(answers))
    }


def _catalog(row: Document, asked: _Question) -> Catalog:
    tools = [{**f, "parameters": _schema(f.get("parameters"), top=True)} for f in asked.function]
    try:
        return Catalog.from_tools(tools)
    except ConfigError as error:
        raise ConfigError(*(Problem(row.name, p.message, p.hint) for p in error.problems)) from None


def _schema(given: Any, top: bool = False) -> Any:
    """JSON Schema for BFCL's, which has Python's names for types and keys of its own."""
    if not isinstance(given, dict):
        return given
    schema = {key: given[key] for key in _KEPT if key in given}
    if (kind := given.get("type", "any")) != "any":
        schema["type"] = _TYPES.get(str(kind), kind)
    if "items" in given:
        schema["items"] = _schema(given["items"])
    if isinstance(properties := given.get("properties"), dict) and properties:
        schema["properties"] = {name: _schema(value) for name, value in properties.items()}
    elif kind == "dict" and not top:
        schema["additionalProperties"] = True
    return schema


def _fits(got: Mapping[str, Any], possible: Mapping[str, Any]) -> bool:
    listed = {name: v if isinstance(v, list) else [v] for name, v in possible.items()}
    return got.keys() <= listed.keys() and all(
        any(_same(got[name], value) for value in values) if name in got else "" in values
        for name, values in listed.items()
    )


def _same(got: Any, wanted: Any) -> bool:
    if isinstance(wanted, dict):
        return isinstance(got, Mapping) and _fits(got, wanted)
    if isinstance(wanted, list):
        alike = isinstance(got, list | tuple) and len(got) == len(wanted)
        return alike and all(map(_same, got, wanted))
    if isinstance(wanted, str):
        return isinstance(got, str) and _plain(got) == _plain(wanted)
    return bool(got == wanted) and isinstance(got, bool) == isinstance(wanted, bool)


def _plain(text: str) -> str:
    return _IGNORED_IN_TEXT.sub("", text).lower().replace("'", '"')
