"""One action, as a catalog file defines it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from intent_gate.catalog.schema import declared, unwrap
from intent_gate.config import Section, invalid
from intent_gate.config.yamlfile import KeyPath
from intent_gate.decision import Risk
from intent_gate.errors import suggest
from intent_gate.language.templates import slots
from intent_gate.text import digest


class Example(Section):
    """An utterance that asks for the action: plain text, or text with its parameters."""

    text: str = Field(min_length=1)
    parameters: dict[str, Any] | None = None
    """All that the text says. A parameter that is not listed was not said."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, dict) and len(data) == 1:
            (key,) = data
            if str(key).lower() not in cls.model_fields:
                raise invalid(f"unknown key `{key}`", "quote an example that contains `: `")
        return data if isinstance(data, dict | Example) else {"text": data}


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
    says: str | None = None
    """How a step is spoken, as in `set a timer for {length}[ called {name}]`."""

    aliases: dict[str, dict[str, tuple[str, ...]]] = Field(default_factory=dict)
    """Other words for an enum's values: `{room: {living room: [lounge]}}`."""

    @field_validator("sensitive", "composed", "destination", mode="before")
    @classmethod
    def _one_or_many(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    @field_validator("says")
    @classmethod
    def _check_template(cls, template: str | None) -> str | None:
        try:
            if template is not None:
                slots(template)
        except ValueError as error:
            hint = "write it like `call {person}[ on {phone}]`"
            raise invalid(f"`says` is malformed: {error}", hint) from None
        return template

    @model_validator(mode="after")
    def _check_schema_and_names(self) -> Self:
        from intent_gate.catalog.checks import check_example, check_schema

        check_schema(self.parameters)
        for list_, name, at in self._named_parameters():
            if not self.takes(name):
                hint = suggest(name, self.properties)
                raise invalid(f"unknown parameter `{name}` in `{list_}`", hint, at=at)
        for name, aliases in self.aliases.items():
            listed = self.properties.get(name, {})
            options = unwrap(listed.get("items", listed), self.parameters).get("enum", ())
            for option in aliases.keys() - set(map(str, options)):
                hint = (
                    suggest(option, list(map(str, options))) or "aliases are for an enum's values"
                )
                raise invalid(
                    f"`{name}` has no value `{option}`", hint, at=("aliases", name, option)
                )
        for index, example in enumerate(self.examples):
            for name, value in (example.parameters or {}).items():
                if value is not None and name in self.properties:
                    at = ("examples", index, "parameters", name)
                    check_example(value, self.properties[name], self.parameters, at)
        return self

    def _named_parameters(self) -> Iterator[tuple[str, str, KeyPath]]:
        for key in ("sensitive", "composed", "destination"):
            for index, name in enumerate(getattr(self, key)):
                yield key, name, (key, index)
        for name in slots(self.says) if self.says else ():
            yield "says", name, ("says",)
        for index, name in enumerate(self.required):
            yield "required", name, ("parameters", "required", index)
        for index, example in enumerate(self.examples):
            for name in example.parameters or ():
                yield "examples", name, ("examples", index, "parameters", name)

    def takes(self, name: str) -> bool:
        """Whether a parameter of this name is declared, or the schema lets others in."""
        if name in self.properties:
            return True
        schema = unwrap(self.parameters, self.parameters)
        openings = ("additionalProperties", "unevaluatedProperties", "patternProperties")
        return any(schema.get(key, False) is not False for key in openings)

    @cached_property
    def properties(self) -> dict[str, dict[str, Any]]:
        """Each parameter's schema, with a reference or an "or null" around it unwrapped."""
        return declared(self.parameters, self.parameters)

    @cached_property
    def required(self) -> tuple[str, ...]:
        return tuple(unwrap(self.parameters, self.parameters).get("required", ()))

    @cached_property
    def digest(self) -> str:
        """Changes when what a step means changes. Examples and wording are no part of that."""
        return digest(self.model_dump(exclude={"examples", "says", "aliases"}))
