"""Catalog keys from a typed Python function, and the handler that calls it."""

import functools
import inspect
import json
import re
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, Field, PydanticUserError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from intent_gate.errors import ConfigError, Problem

CONTEXT = "context"
"""A handler asks for the caller's context with a keyword-only parameter of this name."""

_END_OF_SUMMARY = re.compile(r"\n\s*(?:\n|:param |(?:Args|Arguments|Parameters|Returns|Raises):)")


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def describe_function(
    name: str, function: Callable[..., Any]
) -> tuple[dict[str, Any], Callable[..., Any]]:
    """A function's catalog keys, and a handler that gives it the types that it declares."""
    inner, bound = function, {}
    if isinstance(function, functools.partial):
        # What it has bound is the program's choice, and not the model's to override.
        inner, bound = function.func, function.keywords
    docstring = inspect.getdoc(inner) or ""
    try:
        if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
            raise ValueError("it is a generator, so calling it would do nothing")
        fields: dict[str, Any] = {
            # Under an alias, a parameter may be called `json` or `copy` like pydantic's methods.
            f"p_{key}": _field(parameter, docstring)
            for key, parameter in inspect.signature(function, eval_str=True).parameters.items()
            if key not in bound and (key, parameter.kind) != (CONTEXT, parameter.KEYWORD_ONLY)
        }
        model = create_model(name, **fields)
        schema = model.model_json_schema(schema_generator=_Untitled)
    except (NameError, PydanticUserError, TypeError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        problem = Problem(f"functions: {name}", f"its types have no JSON Schema: {cause}")
        raise ConfigError(problem) from None
    except ValueError as error:
        raise ConfigError(Problem(f"functions: {name}", str(error))) from None
    del schema["title"]
    summary = " ".join(_END_OF_SUMMARY.split(f"\n{docstring}")[0].split())
    return {"description": summary, "parameters": schema}, _handler(function, model)


def _field(parameter: inspect.Parameter, docstring: str) -> Any:
    name, hint, default = parameter.name, parameter.annotation, parameter.default
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise ValueError(f"`{parameter}` cannot be passed by name")
    if hint is parameter.empty:
        raise ValueError(f"`{name}` has no type annotation")
    kind, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    said = next((note for note in notes if isinstance(note, str)), _documented(name, docstring))
    if said:
        notes.insert(0, Field(description=said))
    if default is not parameter.empty:
        notes.append(default if isinstance(default, FieldInfo) else Field(default))
    return Annotated[kind, *notes, Field(alias=name, validation_alias=name)]


def _documented(name: str, docstring: str) -> str | None:
    """A parameter's entry in a docstring of the Google or the Sphinx style."""
    entry = rf"^( *)(?::param (?:\S+ )?{name}|(?<= ){name}(?: \(.*?\))?): +(.+(?:\n\1 +\S.*)*)"
    found = re.search(entry, docstring, re.MULTILINE)
    return " ".join(found[2].split()) if found else None


def _handler(function: Callable[..., Any], model: type[BaseModel]) -> Callable[..., Any]:
    names = {key.removeprefix("p_"): key for key in model.model_fields}
    # Where Python has a real default, the function keeps that very object.
    defaulted = {
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is not parameter.empty and not isinstance(parameter.default, FieldInfo)
    }

    def typed(arguments: dict[str, Any]) -> dict[str, Any]:
        # Parameters are JSON, which even a strict model can make its enums and dates from.
        given = {name: value for name, value in arguments.items() if name in names}
        parsed = model.model_validate_json(json.dumps(given))
        wanted = given.keys() | (names.keys() - defaulted)
        return arguments | {name: getattr(parsed, names[name]) for name in wanted}

    def handler(**arguments: Any) -> Any:
        return function(**typed(arguments))

    async def async_handler(**arguments: Any) -> Any:
        return await function(**typed(arguments))

    is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
    return functools.wraps(function, updated=())(async_handler if is_async else handler)
