"""An action's parameters, by the way that each is filled."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from intent_gate.catalog import Action
from intent_gate.language.numbers import find_numbers
from intent_gate.language.tokens import Token, locate, tokenize
from intent_gate.text import words

# With nothing before it to refer to, "delete it" has not said what to delete.
_POINTER = re.compile(
    "it|this|that|these|those|them|him|her|ones?|thing|some(thing|one|body)?|t?here|the|an?|my"
)

ABSENT = "none"


@dataclass(frozen=True)
class Field:
    name: str
    kind: Literal["quoted", "number", "option", "composed", "json"]
    schema: dict[str, Any]

    @property
    def options(self) -> list[Any]:
        return [value for value in self.schema.get("enum", (True, False)) if value is not None]

    def spell(self, value: Any) -> str:
        """A value as the model reads and writes it."""
        if value is None:
            return ABSENT
        if isinstance(value, bool) and self.kind == "option":
            return "yes" if value else "no"
        if isinstance(value, str) and self.kind != "json":
            return f'"{value}"' if value == ABSENT else " ".join(value.split())
        return json.dumps(value, ensure_ascii=False)


def fields_of(action: Action) -> list[Field]:
    fields = []
    for name, schema in action.properties.items():
        kind: Any
        if "enum" in schema or schema.get("type") == "boolean":
            kind = "option"
        elif schema.get("type") in ("number", "integer"):
            kind = "json" if name in action.composed else "number"
        elif schema.get("type", "string") == "string":
            kind = "composed" if name in action.composed else "quoted"
        else:
            kind = "json"
        fields.append(Field(name, kind, schema))
    return fields


class Utterance:
    """A request, and the values that can be taken from it."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        self.tokens = tokenize(self.text)

    def quote(self, span: tuple[int, int]) -> str | None:
        """The text of a span; None if it only points at something."""
        tokens = self.tokens[span[0] : span[1] + 1]
        if all(_POINTER.fullmatch(token.word) for token in tokens):
            return None
        return self.text[tokens[0].start : tokens[-1].end]

    def hints_at(self, field: Field) -> bool:
        """Whether an option, or the name of a yes-or-no parameter, is said in some form."""
        names = (
            field.name if isinstance(option, bool) else str(option) for option in field.options
        )
        stems = {word[:4] for name in names for word in words(name)}
        return any(word[:4] in stems for word in words(self.text))

    def numbers(self) -> dict[tuple[int, int], float]:
        """Each number that is said, by its span."""
        found = {}
        for number in find_numbers(self.text):
            touched = [
                index
                for index, token in enumerate(self.tokens)
                if token.start < number.end and number.start < token.end
            ]
            found[touched[0], touched[-1]] = number.value
        return found

    def span_of(self, value: Any, taken: frozenset[int] = frozenset()) -> tuple[int, int] | None:
        """Where a value is said, outside the tokens that are `taken`."""
        if isinstance(value, str):
            free = [Token("", 0, 0) if i in taken else t for i, t in enumerate(self.tokens)]
            return locate(value, free)
        spans = (span for span, number in self.numbers().items() if number == value)
        return next((span for span in spans if span[0] not in taken), None)
