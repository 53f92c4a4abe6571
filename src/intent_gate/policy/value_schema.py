"""What a schema says that a value can be, and whether a Match makes sense for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from intent_gate.catalog.schema import Schema, declared, unwrap
from intent_gate.config.yamlfile import KeyPath
from intent_gate.errors import suggest
from intent_gate.policy.language import Match
from intent_gate.policy.truth import FALSE, TRUE
from intent_gate.policy.values import COMPARISONS, compile_match, kind_of

_WORDS = {
    "string": "text",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
}
_NEEDS = {
    **dict.fromkeys(COMPARISONS, "number"),
    **dict.fromkeys(("glob", "regex", "under", "url", "ignore_case"), "string"),
    **dict.fromkeys(("some", "every"), "array"),
    "fields": "object",
}


@dataclass(frozen=True)
class Fault:
    path: KeyPath
    message: str
    hint: str | None = None
    key: bool = False


@dataclass(frozen=True)
class ValueSchema:
    schema: Schema
    root: Schema

    @classmethod
    def of(cls, schema: Schema) -> Self:
        return cls(unwrap(schema, schema), schema)

    def _inner(self, schema: Any) -> "ValueSchema":
        return ValueSchema(unwrap(schema, self.root), self.root)

    @property
    def _branches(self) -> list["ValueSchema"]:
        """One level of a union. A union within it counts as anything."""
        parts = [*self.schema.get("anyOf", ()), *self.schema.get("oneOf", ())]
        return [self] if "type" in self.schema or not parts else [*map(self._inner, parts)]

    @cached_property
    def kinds(self) -> set[str]:
        kinds: set[str | None] = set()
        for branch in self._branches:
            types = branch.schema.get("type") or [*map(kind_of, branch.schema.get("enum", ()))]
            kinds.update([types] if isinstance(types, str) else types or _WORDS)
        return _WORDS.keys() & {"number" if kind == "integer" else kind for kind in kinds}

    @cached_property
    def choices(self) -> list[Any] | None:
        """All the values that it can take; None if they are not listed."""
        schemas = [b.schema for b in self._branches if b.schema.get("type") != "null"]
        if all("enum" in schema for schema in schemas):
            return [value for schema in schemas for value in schema["enum"] if value is not None]
        return None

    @property
    def identity(self) -> object:
        """The same for shapes that no Match can tell apart."""
        is_scalar = self.kinds.isdisjoint(("array", "object"))
        return (frozenset(self.kinds), repr(self.choices)) if is_scalar else id(self)

    @cached_property
    def items(self) -> list["ValueSchema"]:
        return [self._inner(b.schema.get("items")) for b in self._branches if "array" in b.kinds]

    @cached_property
    def properties(self) -> dict[str, "ValueSchema"]:
        return {name: self._inner(part) for name, part in declared(self.schema, self.root).items()}

    @cached_property
    def _others(self) -> "ValueSchema | None":
        """The shape under a name that is not declared."""
        free_form = not self.properties and self.schema != unwrap(self.root, self.root)
        others = self.schema.get("additionalProperties", free_form)
        if "object" in self.kinds and self.schema.get("patternProperties"):
            return self._inner(True)
        return self._inner(others) if "object" in self.kinds and others is not False else None

    def child(self, name: str) -> "ValueSchema | None":
        """The shape under a name, which may have dots; None if no value can be there."""
        if name in self.properties:
            return self.properties[name]
        head, _, rest = name.partition(".")
        found = self.properties.get(head) or self._others
        return found.child(rest) if found and rest else found


def check_name(
    name: str, match: Match | None, owner: str, owners: Sequence[ValueSchema], at: KeyPath
) -> Iterator[Fault]:
    """A name needs to fit only one of a rule's actions. For the others it is absent."""
    if shapes := [shape for parent in owners if (shape := parent.child(name))]:
        if match is not None:
            yield from check_match(match, name, shapes, at)
        return
    outer, dot, _ = name.rpartition(".")
    parents = [shape for parent in owners if (shape := parent.child(outer))] if dot else []
    if any(parent.kinds == {"array"} for parent in parents):
        hint: str | None = f"`{outer}` is a list: use `some` or `every`, with `fields`"
    else:
        known = [f"{outer}.{n}" for parent in parents for n in parent.properties]
        hint = suggest(name, known or [n for parent in owners for n in parent.properties])
    yield Fault(at, f"`{name}` is not a parameter of {owner}", hint, key=True)


def check_match(
    match: Match, name: str, shapes: Sequence[ValueSchema], at: KeyPath
) -> Iterator[Fault]:
    kinds = set().union(*(shape.kinds for shape in shapes))
    actual = f"`{name}` is " + " or ".join(_WORDS[kind] for kind in sorted(kinds) or _WORDS)
    for_list = "test its items with `some` or `every`" if "array" in kinds else None
    misfits = [
        key for key in sorted(match.model_fields_set & {*_NEEDS}) if _NEEDS[key] not in kinds
    ]
    for key in misfits:
        message = f"`{key}` needs {_WORDS[_NEEDS[key]]}, but {actual}"
        yield Fault((*at, key), message, for_list, key=True)
    if misfits:
        return

    listed = [shape.choices for shape in shapes]
    choices = None if None in listed else [value for some in listed for value in some or ()]
    for key, operand, place in _operands(match, at):
        if key in ("eq", "ne", "in", "not_in") and kind_of(operand) not in kinds:
            hint = for_list or ("put it in quotes" if "string" in kinds else None)
            given = _WORDS[kind_of(operand) or "number"]
            yield Fault(place, f"`{operand}` is {given}, but {actual}", hint)
        elif choices is not None and not _fits_one(key, operand, match.ignore_case, choices):
            message = f"`{operand}` matches no value of `{name}`"
            yield Fault(place, message, suggest(operand, map(str, choices)))

    for key, inner in (("some", match.some), ("every", match.every)):
        if inner is not None:
            items = [item for shape in shapes for item in shape.items]
            yield from check_match(inner, f"{name}[]", items, (*at, key))
    for field, inner in match.fields.items():
        yield from check_name(field, inner, f"`{name}`", shapes, (*at, "fields", field))


def _operands(match: Match, at: KeyPath) -> Iterator[tuple[str, Any, KeyPath]]:
    for key, written in match.operators().items():
        if key in ("eq", "ne", "in", "not_in", "glob", "regex"):
            for index, operand in enumerate(written if isinstance(written, tuple) else [written]):
                yield key, operand, (*at, key, index)


def _fits_one(key: str, operand: Any, ignore_case: bool, choices: Sequence[Any]) -> bool:
    alone = {key if key in ("glob", "regex") else "eq": operand, "ignore_case": ignore_case}
    return TRUE in map(compile_match(Match.model_validate(alone), absent=FALSE), choices)
