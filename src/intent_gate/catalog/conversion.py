"""What a handler's pydantic types make of a call: its defaults, conversions and validators.

They are worked out once for the decision and once more to run it, both times from the parameters
as they were said, so no validator is ever given its own result.
"""

import json
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from intent_gate.catalog.typed_values import as_json, attributes, restore


@dataclass(frozen=True, eq=False)
class Conversion:
    model: type[BaseModel]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Python's own defaults. The function gets these very objects, unvalidated."""
    hidden: frozenset[str] = frozenset()
    """Fields that a framework fills in, and that are no parameters of the action."""
    by_callee: bool = False
    """The function validates for itself, and so must be given what was said."""

    @cached_property
    def names(self) -> dict[str, str]:
        return {k: name for k, name in attributes(self.model).items() if k not in self.hidden}

    def typed(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """The value of every parameter. Raises whatever the validators do."""
        # Parameters are JSON, which even a strict model can make its enums and dates from.
        given = {key: value for key, value in parameters.items() if key in self.names}
        parsed = self.model.model_validate_json(json.dumps(given))
        values = {key: getattr(parsed, name) for key, name in self.names.items()}
        unsaid = {key: value for key, value in self.defaults.items() if key not in given}
        return {**parameters, **values, **unsaid}

    def arguments(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """`typed`, as JSON."""
        return dict(as_json(self.typed(parameters), dict(parameters)))

    def prepare(self, said: dict[str, Any], shown: Mapping[str, Any]) -> "Prepared":
        """Convert again, keeping to the values that were `shown` wherever that is possible."""
        typed = self.typed(said)
        if not self.by_callee:
            values = restore(typed, dict(shown), said)
            return Prepared(self, said, values, as_json(values, said))
        fresh = as_json(typed, said)
        drawn = {k: v for k, v in shown.items() if k not in said and fresh.get(k) != v}
        values = said | drawn
        return Prepared(self, said, values, self.arguments(values) if drawn else fresh)


@dataclass(frozen=True)
class Prepared:
    conversion: Conversion
    said: dict[str, Any]
    values: dict[str, Any]
    """What to call the function with."""
    received: dict[str, Any]
    """What its body then has, as JSON."""


running: ContextVar[tuple[dict[str, Any], Prepared] | None] = ContextVar("running", default=None)
"""The arguments of the step being run, and what they were made from. By this a catalog's handler
knows them for converted, however a program has wrapped it."""
