"""Catalog keys from a list of tools that were defined for something else."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from intent_gate.catalog.action import Action
from intent_gate.catalog.functions import CONTEXT
from intent_gate.config import Document
from intent_gate.config.yamlfile import KeyPath, Position
from intent_gate.errors import ConfigError, suggest

__all__ = ["CONTEXT", "as_catalog"]

_FOREIGN = {
    "description": "description",
    "parameters": "parameters",
    "inputSchema": "parameters",
    "input_schema": "parameters",
}
_OURS = {key: key for key in Action.model_fields}


def as_catalog(tools: Document, *, own: bool) -> Document:
    """An OpenAI `tools` list, nested or flat, as the catalog file that says the same.

    Only a list that is the user's `own` may hold catalog keys such as `risk`: a tool from
    anywhere else does not get to say how dangerous it is.
    """
    known = _FOREIGN | _OURS if own else _FOREIGN
    actions: dict[str, dict[str, Any]] = {}
    moves: dict[KeyPath, KeyPath] = {}
    for index, tool in enumerate(tools.data):
        parts = _parts(tool, index)
        at, function = parts[-1]
        if not isinstance(name := function.get("name"), str):
            hint = 'expected {"type": "function", "function": {"name": …, "parameters": …}}'
            raise ConfigError(tools.problem((index,), f"tool {index + 1} has no name", hint))
        if name in actions:
            raise ConfigError(tools.problem((*at, "name"), f"two actions are named `{name}`"))
        actions[name] = {}
        moves[*at, "name"] = ("actions", name)
        for at, part in parts:
            for key, value in part.items():
                if key not in known:
                    _refuse_misspelling(tools, (*at, key), known)
                elif value is not None:
                    actions[name][known[key]] = value
                    moves[*at, key] = ("actions", name, known[key])
    keys, values = _moved(tools.keys, moves), _moved(tools.values, moves)
    return replace(tools, data={"actions": actions}, keys=keys, values=values)


def _parts(tool: Any, index: int) -> list[tuple[KeyPath, Mapping[str, Any]]]:
    outer = tool if isinstance(tool, Mapping) else {}
    if isinstance(inner := outer.get("function"), Mapping):
        return [((index,), outer), ((index, "function"), inner)]
    return [((index,), outer)]


def _refuse_misspelling(tools: Document, at: KeyPath, known: Iterable[str]) -> None:
    # Tools carry all sorts of other keys, but `Parameters` would leave an action without any.
    hint = suggest(at[-1], known, closeness=0.84)
    if hint and hint.startswith("did you mean"):
        raise ConfigError(tools.problem(at, f"unknown key `{at[-1]}`", hint, key=True))


def _moved(
    positions: Mapping[KeyPath, Position], moves: Mapping[KeyPath, KeyPath]
) -> dict[KeyPath, Position]:
    moved: dict[KeyPath, Position] = {}
    if () in positions:
        moved[()] = moved["actions",] = positions[()]
    for path, position in positions.items():
        for length in (2, 3):
            if path[:length] in moves:
                moved[*moves[path[:length]], *path[length:]] = position
                break
    return moved
