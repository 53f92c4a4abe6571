"""Catalog keys from a typed Python function, and the handler that calls it."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema

from intent_gate.catalog.action import Action
from intent_gate.catalog.conversion import Conversion, running
from intent_gate.catalog.typed_values import as_json
from intent_gate.errors import ConfigError, Problem, UsageError

CONTEXT = "context"
"""A handler asks for the caller's context with a keyword-only parameter of this name."""

_END_OF_SUMMARY = re.compile(r"\n\s*(?:\n|:param |(?:Args|Arguments|Parameters|Returns|Raises):)")


class _Untitled(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def describe_function(
    name: str, function: Callable[..., Any]
) -> tuple[dict[str, Any], Callable[..., Any]]:
    """A function's catalog keys, and a handler that gives it the types that it declares."""
    # What a partial has bound is the program's choice, and not the model's to override.
    inner, bound = _inner(function), getattr(function, "keywords", {})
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


def conversion_of(handler: Callable[..., Any], action: Action) -> Conversion | None:
    """What a handler is known to do to its arguments before its body sees them."""
    if isinstance(carried := getattr(_inner(handler), "conversion", None), Conversion):
        return carried
    try:
        return _of_validate_call(handler, action) if _validates_itself(handler) else None
    except (NameError, PydanticUserError) as error:
        raise UsageError(f"the types of {handler!r} cannot be read: {error}") from None


def defaults_of(handler: Callable[..., Any], action: Action) -> dict[str, Any]:
    """The defaults that a handler's signature has for the action's parameters, as JSON."""
    try:
        parameters = inspect.signature(handler).parameters
    except (TypeError, ValueError):  # some built-ins have none
        return {}
    defaults = (
        (name, as_json(p.default))
        for name, p in parameters.items()
        if p.default is not p.empty and _is_parameter(name, action)
    )
    return {name: value for name, value in defaults if value is not None}


def _is_parameter(name: str, action: Action) -> bool:
    return name in action.properties or (name != CONTEXT and action.takes(name))


def _inner(function: Callable[..., Any]) -> Callable[..., Any]:
    return function.func if isinstance(function, functools.partial) else function


def _validates_itself(function: Callable[..., Any]) -> bool:
    """Whether it is under pydantic's `validate_call`."""
    return inspect.isroutine(getattr(_inner(function), "raw_function", None))


def _of_validate_call(function: Callable[..., Any], action: Action) -> Conversion:
    fields: dict[str, Any] = {
        f"p_{key}": _field(p.replace(annotation=Any) if p.annotation is p.empty else p, "")
        for key, p in inspect.signature(function, eval_str=True).parameters.items()
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and _is_parameter(key, action)
    }
    config = ConfigDict(arbitrary_types_allowed=True)
    return _conversion(function, create_model("handler", __config__=config, **fields))


def _conversion(function: Callable[..., Any], model: type[BaseModel]) -> Conversion:
    defaults = {
        name: p.default
        for name, p in inspect.signature(function).parameters.items()
        if f"p_{name}" in model.model_fields
        and p.default is not p.empty
        and not isinstance(p.default, FieldInfo)
    }
    return Conversion(model, defaults, by_callee=_validates_itself(function))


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
    conversion = _conversion(function, model)

    def typed(arguments: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if name in conversion.names}
        values = _values(conversion, given)
        if conversion.by_callee:
            # It would refuse the JSON of a strict type, and validating these again changes nothing.
            parsed = conversion.typed(values)
            values |= {k: parsed[k] for k, v in values.items() if as_json(parsed[k], v) == v}
        return {name: arguments[name] for name in arguments.keys() - given.keys()} | values

    def handler(**arguments: Any) -> Any:
        return function(**typed(arguments))

    async def async_handler(**arguments: Any) -> Any:
        return await function(**typed(arguments))

    is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
    wrapper = functools.wraps(function, updated=())(async_handler if is_async else handler)
    vars(wrapper).update(conversion=conversion)
    return wrapper


def _values(conversion: Conversion, given: dict[str, Any]) -> dict[str, Any]:
    """What to call the function with. Of the running step's arguments, none is converted twice."""
    if (step := running.get()) and step[1].conversion is conversion:
        passed, prepared = step
        if given == passed:
            return dict(prepared.values)
        changed = {k: v for k, v in given.items() if k not in passed or v != passed[k]}
        given = {k: v for k, v in prepared.said.items() if k in given} | changed
    return given if conversion.by_callee else conversion.typed(given)
