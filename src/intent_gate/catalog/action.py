"""One action, as a catalog file defines it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from intent_gate.config import Section, invalid
from intent_gate.decision import Risk
from intent_gate.errors import suggest
from intent_gate.text import digest


class Example(Section):
    """An utterance that asks for the action: plain text, or text with its parameters."""

    text: str = Field(min_length=1)
    parameters: dict[str, Any] | None = None
    """All that the text says. A parameter that is not listed was not said."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"text": data} if isinstance(data, str) else data


class Action(Section):
    description: str = ""
    risk: Risk = "destructive"
    parameters: dict[str, Any] = Field(default_factory=lambda: {"type": "object"})
    """A JSON Schema. What it does not declare is refused, unless it says otherwise."""
    examples: tuple[Example, ...] = ()
    sensitive: tuple[str, ...] = ()
    """Parameters to mask in records."""
    composed: tuple[str, ...] = ()
    """Parameters that the model writes, instead of copying them from the utterance."""
    destination: tuple[str, ...] = ()
    """The parameter that says where or to whom."""

    @field_validator("sensitive", "composed", "destination", mode="before")
    @classmethod
    def _one_or_many(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    @model_validator(mode="after")
    def _check_schema_and_names(self) -> Self:
        from intent_gate.catalog.schema import check_schema

        check_schema(self.parameters)
        if self.parameters.get("additionalProperties", False) is False:
            for key, name in self._named_parameters():
                if name not in self.properties:
                    hint = suggest(name, self.properties)
                    raise invalid(f"unknown parameter `{name}` in `{key}`", hint, key=key)
        return self

    def _named_parameters(self) -> Iterator[tuple[str, str]]:
        for key in ("sensitive", "composed", "destination"):
            yield from ((key, name) for name in getattr(self, key))
        yield from (("required", name) for name in self.required)
        for example in self.examples:
            yield from (("examples", name) for name in example.parameters or ())

    @cached_property
    def properties(self) -> dict[str, dict[str, Any]]:
        """Each parameter's schema, with a reference or an "or null" around it unwrapped."""
        from intent_gate.catalog.schema import declared

        return declared(self.parameters, self.parameters)

    @property
    def required(self) -> tuple[str, ...]:
        return tuple(self.parameters.get("required", ()))

    @cached_property
    def digest(self) -> str:
        """Changes when what a step means changes. Examples are no part of that."""
        return digest(self.model_dump(exclude={"examples"}))
