"""Catalog keys from tools that were defined somewhere else."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from pydantic import Field, PydanticUserError, create_model

from intent_gate.config import Document
from intent_gate.errors import ConfigError, Problem

CONTEXT = "context"
"""A handler asks for the caller's context with a keyword-only parameter of this name."""


def describe_tools(document: Document) -> list[tuple[str, dict[str, Any]]]:
    """The name and keys of each tool in an OpenAI `tools` list, nested or flat."""
    described = []
    for index, tool in enumerate(document.data):
        function = tool.get("function", tool) if isinstance(tool, dict) else None
        if not isinstance(function, dict) or not isinstance(function.get("name"), str):
            hint = 'expected {"type": "function", "function": {"name": …, "parameters": …}}'
            raise ConfigError(document.problem((index,), f"tool {index + 1} has no name", hint))
        keys = {key: function[key] for key in ("description", "parameters") if function.get(key)}
        if schema := function.get("inputSchema") or function.get("input_schema"):
            keys["parameters"] = schema
        described.append((function["name"], keys))
    return described


def describe_function(
    name: str, function: Callable[..., Any]
) -> tuple[dict[str, Any], Callable[..., Any]]:
    """A function's catalog keys, and a handler that gives it the types that it declares."""

    def refuse(message: str) -> ConfigError:
        return ConfigError(Problem(f"functions: {name}", message))

    fields: dict[str, Any] = {}
    try:
        hints = get_type_hints(function, include_extras=True)
        for key, parameter in inspect.signature(function).parameters.items():
            if key == CONTEXT and parameter.kind is parameter.KEYWORD_ONLY:
                continue
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise refuse(f"`{parameter}` cannot be passed by name")
            if key not in hints:
                raise refuse(f"`{key}` has no type annotation")
            default = ... if parameter.default is parameter.empty else parameter.default
            # Under an alias, a parameter may be called `json` or `copy` like pydantic's methods.
            fields[f"p_{key}"] = (hints[key], Field(default, alias=key))
        model = create_model(name, **fields)
        schema = model.model_json_schema()
    except (NameError, PydanticUserError, TypeError) as error:
        raise refuse(f"its types have no JSON Schema: {str(error).splitlines()[0]}") from None

    def typed(arguments: dict[str, Any]) -> dict[str, Any]:
        parsed = model.model_validate(arguments)
        given = {key.removeprefix("p_"): getattr(parsed, key) for key in parsed.model_fields_set}
        return {**arguments, **given}

    @functools.wraps(function)
    def handler(**arguments: Any) -> Any:
        return function(**typed(arguments))

    summary = " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())
    return {"description": summary, "parameters": schema}, handler
