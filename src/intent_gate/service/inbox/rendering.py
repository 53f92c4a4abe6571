"""Templates, in which every value is text, and the values of a form."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from intent_gate import messages
from intent_gate.catalog import Action
from intent_gate.frozen import thaw
from intent_gate.report.formats import visible


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def read_fields(action: Action, fields: Mapping[str, str]) -> dict[str, Any]:
    """What was typed into an action's fields. An empty one is None."""
    return {name: _read(text, action.properties.get(name, {})) for name, text in fields.items()}


def _read(text: str, schema: Mapping[str, Any]) -> Any:
    if not text or "string" in schema.get("type", ()):
        return text or None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text  # for the validator to take or refuse


def _as_json(value: Any) -> str:
    return json.dumps(thaw(value), ensure_ascii=False)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) and value.strip() else _as_json(value)


def _as_field(value: Any) -> Markup:
    """Escaped but otherwise exact, since it is sent back."""
    return escape("" if value is None else value if isinstance(value, str) else _as_json(value))


def _choices(schema: Mapping[str, Any]) -> list[Any]:
    given = [True, False] if schema.get("type") == "boolean" else schema.get("enum", ())
    return [choice for choice in given if choice is not None]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("intent_gate.service.inbox"),
        autoescape=True,
        finalize=visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        as_text=_as_text, as_field=_as_field, choices=_choices, span=messages.span
    )
    return environment
