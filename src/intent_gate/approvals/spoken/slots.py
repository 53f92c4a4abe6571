"""The parameters that a reply might be about, and what each would make of some words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from intent_gate.approvals.spoken import assent, kinds
from intent_gate.catalog import Action, Catalog
from intent_gate.decision import Step
from intent_gate.language.numbers import find_numbers
from intent_gate.text import words

Changes = Mapping[tuple[int, str], Any]
"""New values by step and parameter."""

_LEADING = re.compile(r"(?:(?:in|at|on|for|to) )?((?:the|my|our) )?", re.IGNORECASE)
_MONEY = frozenset({"amount", "price", "cost", "total"})
_CURRENCIES = {
    mark: marks[0]
    for marks in ("$ dollar buck usd", "€ euro eur", "£ pound quid gbp", "¥ yen jpy")
    for mark in marks.split()
}


@dataclass(frozen=True, eq=False)
class Slot:
    index: int
    name: str
    step: Step
    action: Action
    utterance: str

    @property
    def schema(self) -> Mapping[str, Any]:
        return self.action.properties.get(self.name, {})

    @property
    def current(self) -> Any:
        return self.step.parameters.get(self.name)

    @property
    def missing(self) -> bool:
        return self.name in self.step.missing

    @property
    def in_play(self) -> bool:
        """Whether the person has heard about it: with its value, or as a question."""
        return self.missing or self.current is not None

    @property
    def is_destination(self) -> bool:
        return self.name in self.action.destination

    @cached_property
    def kind(self) -> str:
        type_ = self.schema.get("type")
        if "enum" in self.schema:
            return "choice"
        if type_ in ("integer", "number"):
            return "number"
        if type_ != "string":
            return "boolean" if type_ == "boolean" else "structure"
        if named := kinds.kind_named(self.name):
            return named
        # A shopping item may be "orange" or "Sunday", but an address or a file is what it looks.
        shape = kinds.kind_of(self.current or "")
        return shape if shape in ("address", "file") else "text"

    def holds(self, said: str) -> bool:
        """Whether these words are its present value."""
        if self.current is None:
            return False
        if self.kind in ("choice", "number"):
            return bool(self.typed(said) == self.current)
        return words(str(self.current)) in (words(said), words(self._bare(said)))

    def typed(self, said: str) -> Any:
        """The value, if the words are recognisably of this parameter's kind. Otherwise None."""
        plain = kinds.without_preposition(said)
        match self.kind:
            case "choice":
                return self._choice(said)
            case "number":
                return self._number(said)
            case "time" if kinds.is_hour(plain):
                return plain
            case "text" if self.is_destination:
                return plain if kinds.kind_of(plain) == "address" else None
        return plain if kinds.kind_of(plain) == self.kind != "text" else None

    def named(self, said: str) -> Any:
        """The value, when the person has said that it is for this parameter. None if it is not."""
        if (value := self.typed(said)) is not None:
            return value
        if self.kind == "boolean":
            if assent.is_yes(said) or words(said) in (["true"], ["on"]):
                return True
            return False if words(said) in (["no"], ["false"], ["off"]) else None
        if self.kind not in ("text", "file", "address"):
            return None
        if quoted := re.fullmatch(r'["“]([^"“”]+)["”]', said):
            return quoted[1]
        if self.kind == "text" and not self.is_destination:
            return None if kinds.is_vague(said) or words(said)[0] == "not" else said
        return self.noun(said)

    def noun(self, said: str) -> str | None:
        """The value, if the words are a plain name for something."""
        bare = self._bare(said)
        return bare if kinds.kind_of(bare) == "text" and kinds.is_noun_phrase(bare) else None

    def _bare(self, said: str) -> str:
        """The name alone: "hall" from "in the hall lights", as "kitchen" was from its phrase."""
        lead = _LEADING.match(said)
        assert lead is not None
        keeps_article = kinds.DETERMINERS.intersection(words(str(self.current))[:1])
        bare = said[lead.start(1) if lead[1] and keeps_article else lead.end() :]
        head, _, last = bare.rpartition(" ")
        spare = last.lower() in words(self.step.action) or self._follows_the_value(last)
        return head if head and spare else bare

    def _follows_the_value(self, word: str) -> bool:
        pair = " ".join(words(f"{self.current} {word}"))
        return self.current is not None and f" {pair} " in f" {' '.join(words(self.utterance))} "

    def _choice(self, said: str) -> Any:
        heard = words(said), words(self._bare(said))
        number = self._number(said)
        options = [
            option
            for option in self.schema["enum"]
            if (words(option) in heard if isinstance(option, str) else option == number)
        ]
        return options[0] if len(options) == 1 else None

    def _number(self, said: str) -> float | None:
        # "Half" is a share of the old value, and "at seven" (with `at` for its unit) a time.
        if len(found := find_numbers(said)) != 1 or words(said) == ["half"]:
            return None
        unit = _marks(f"{said[: found[0].start]} {said[found[0].end :]}")
        if currency := _currencies(said):
            others = (
                self.name,
                self.schema.get("description"),
                self.utterance,
                self.step.parameters,
            )
            known = _currencies(" ".join(map(str, others)))
            is_money = known or not _MONEY.isdisjoint(kinds.spoken_name(self.name).split())
            if not is_money or len(currency | known) > 1:
                return None
            unit = [mark for mark in unit if mark not in _CURRENCIES]
        if len(unit) > 1 or not set(unit) <= self._units():
            return None  # "seven cents" is not seven of what the plan counts
        return found[0].value

    def _units(self) -> set[str]:
        """What the catalog, or the utterance, says that this parameter counts."""
        units = _marks(f"{kinds.spoken_name(self.name)} {self.schema.get('description', '')}")
        for number in find_numbers(self.utterance):
            if number.value == self.current:
                units += _marks(self.utterance[number.end :])[:1]
        return {unit for unit in units if not kinds.is_vague(unit) or not unit.isalpha()}


def slots_of(steps: Sequence[Step], catalog: Catalog, utterance: str) -> Iterator[Slot]:
    for index, step in enumerate(steps):
        if (action := catalog.get(step.action)) is not None:
            yield from (Slot(index, name, step, action, utterance) for name in action.properties)


def _currencies(text: str) -> set[str]:
    return {_CURRENCIES[mark] for mark in _marks(text) if mark in _CURRENCIES}


def _marks(text: str) -> list[str]:
    """Words in the singular, and signs such as $ and %."""
    found = re.findall(r"[^\W_]+|[^\w\s,.]", text.casefold())
    return [mark.removesuffix("s") if len(mark) > 3 else mark for mark in found]
