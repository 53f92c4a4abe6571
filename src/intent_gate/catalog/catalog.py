"""The catalog: every action that the assistant can take."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from intent_gate.catalog.action import Action
from intent_gate.catalog.conversion import Conversion
from intent_gate.catalog.dataset import Case, Expected, read_cases
from intent_gate.catalog.functions import conversion_of, describe_function
from intent_gate.catalog.importing import as_catalog
from intent_gate.catalog.modules import import_named, names_code
from intent_gate.config import Document, FilePath, Section, invalid
from intent_gate.errors import ConfigError, Problem, UsageError, suggest
from intent_gate.text import digest

Overrides = Mapping[str, Mapping[str, Any]]

_NAME = re.compile(r"\w[\w.:/-]{0,127}")


class CatalogFile(Section):
    actions: dict[str, Action] = Field(min_length=1)
    datasets: tuple[FilePath, ...] = ()
    """Dataset files with more examples: of these actions, or of what asks for none of them."""

    @field_validator("actions")
    @classmethod
    def _check_names(cls, actions: dict[str, Action]) -> dict[str, Action]:
        for name in actions:
            if name.lower() == "none":
                raise invalid("the name `none` is kept for no action", key=name)
            if not _NAME.fullmatch(name):
                hint = "use letters, digits and . _ - : /"
                raise invalid(f"`{name}` cannot name an action", hint, key=name)
        return actions


class Catalog(Mapping[str, Action]):
    """Actions by name. It alone yields the prompt, the grammar, the validator and the screen."""

    def __init__(
        self,
        actions: Mapping[str, Action],
        datasets: Iterable[Path] = (),
        handlers: Mapping[str, Callable[..., Any]] | None = None,
        conversions: Mapping[str, Conversion] | None = None,
    ) -> None:
        """`conversions` are for actions whose handlers are elsewhere, or do not carry theirs."""
        self._actions = dict(actions)
        self.datasets = tuple(datasets)
        self.handlers = dict(handlers or {})
        self.conversions = {
            name: conversion
            for name, handler in self.handlers.items()
            if name in actions and (conversion := conversion_of(handler, actions[name]))
        }
        self.conversions.update(conversions or {})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a YAML or JSON file that holds a catalog, or an OpenAI `tools` list.

        A path that ends in `MODULE:NAME` imports that name, looking in the path's folder first.
        """
        if names_code(Path(path)):
            found = cls.of(import_named(Path(path)))
            return cls(found, found.datasets, found.handlers, found.conversions)
        document = Document.load(Path(path))
        if isinstance(document.data, list):
            document = as_catalog(document, own=True)
        parsed = document.parse(CatalogFile)
        return cls(parsed.actions, parsed.datasets)

    @classmethod
    def of(cls, given: Any) -> "Catalog":
        """From a Catalog, an OpenAI `tools` list, or typed functions in a list or by name."""
        if isinstance(given, Catalog):
            return given
        if isinstance(given, Mapping | list | tuple):
            if all(map(callable, given.values() if isinstance(given, Mapping) else given)):
                return cls.from_functions(given)
            if not (isinstance(given, Mapping) or any(map(callable, given))):
                return cls.from_tools(given)
        raise UsageError("`catalog` should be a path, a Catalog, a list of tools, or functions")

    @classmethod
    def from_tools(
        cls, tools: Iterable[Mapping[str, Any]], overrides: Overrides | None = None
    ) -> Self:
        """Import an OpenAI `tools` list.

        `overrides` gives catalog keys by action: `{"send": {"risk": "write", "examples": […]}}`.
        """
        document = as_catalog(Document("tools", list(tools)), own=False)
        return cls._imported("tools", document.data["actions"], overrides)

    @classmethod
    def from_functions(
        cls,
        functions: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]],
        overrides: Overrides | None = None,
    ) -> Self:
        """Import typed functions, which then are the handlers too. A mapping names them."""
        if isinstance(functions, Mapping):
            named = list(functions.items())
        else:
            named = [(_name_of(function), function) for function in functions]
        keys: dict[str, dict[str, Any]] = {}
        handlers = {}
        for name, function in named:
            if name in keys:
                raise ConfigError(Problem("functions", f"two actions are named `{name}`"))
            keys[name], handlers[name] = describe_function(name, function)
        return cls(cls._imported("functions", keys, overrides), handlers=handlers)

    @classmethod
    def _imported(
        cls, origin: str, keys: dict[str, dict[str, Any]], overrides: Overrides | None
    ) -> Self:
        for name, override in (overrides or {}).items():
            if name not in keys:
                hint = suggest(name, keys)
                raise ConfigError(Problem("overrides", f"unknown action `{name}`", hint))
            keys[name].update(override)
        # A copy, so that a later change to the caller's objects cannot alter a checked schema.
        actions = {
            name: Document(f"{origin}: {name}", definition).parse(Action)
            for name, definition in deepcopy(keys).items()
        }
        return cls(Document(origin, {"actions": actions}).parse(CatalogFile).actions)

    def __getitem__(self, name: str) -> Action:
        return self._actions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._actions)

    def __len__(self) -> int:
        return len(self._actions)

    def __repr__(self) -> str:
        return f"<Catalog of {', '.join(self)}>"

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the actions' definitions, without their examples."""
        return digest({name: action.digest for name, action in self.items()})

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        """Every example: those written beside an action, then those in `datasets`."""
        cases = []
        for name, action in self.items():
            for example in action.examples:
                said = example.parameters
                labels = {} if said is None else {**dict.fromkeys(action.properties), **said}
                expected = (Expected(action=name, parameters=labels),)
                cases.append(Case(text=example.text, expected=expected))
        for path in self.datasets:
            if not (rows := read_cases(path, self)):
                raise ConfigError(Problem(str(path), "the dataset has no cases"))
            cases += rows
        return tuple(cases)


def _name_of(function: Callable[..., Any]) -> str:
    if (name := str(getattr(function, "__name__", ""))).isidentifier():
        return name
    hint = 'name it in a mapping: {"lights.set": function}'
    raise ConfigError(Problem("functions", f"{function!r} has no name", hint))
