"""The ways in which one parameter may have been said, each with its probability."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np

from intent_gate.fill.counts import is_count, just_one
from intent_gate.fill.fields import Field
from intent_gate.fill.lists import item_spans
from intent_gate.fill.spans import likely_spans
from intent_gate.fill.values import named, unknown, value_of
from intent_gate.language.company import find_party
from intent_gate.language.numbers import find_numbers
from intent_gate.language.roles import label
from intent_gate.language.tokens import Span
from intent_gate.language.unclear import NotUnderstood, Unclear
from intent_gate.models.linear import softmax
from intent_gate.reader import Utterance
from intent_gate.reader.inputs import CAPITAL_STYLE, Type

MIN_CHANCE = 0.01
SURELY_SAID = 0.75
"""The probability at which words that give no value are asked about, instead of passed over."""
SOME_WORDS = 0.6
"""An option counts in full only if some words are this likely to be about its parameter."""
IMPLIED = 0.9
"""The probability that "me and two friends" or "a ticket" gives the count."""
A_MOMENT = 4
"""How many times likelier words are to be a date's value if they can be read as a date."""


@dataclass(frozen=True)
class Candidate:
    """With neither a value nor a question, the parameter was not said."""

    chance: float
    value: Any = None
    spans: tuple[Span, ...] = ()
    question: str | None = None
    is_understood: bool = False
    """The words are of the parameter's type, though they may need a question."""

    @property
    def words(self) -> frozenset[int]:
        return frozenset(i for first, last in self.spans for i in range(first, last + 1))


@dataclass(frozen=True)
class Finder:
    """One parameter in one utterance."""

    field: Field
    utterance: Utterance
    now: datetime
    spans: np.ndarray
    options: np.ndarray
    claims: np.ndarray
    """For each word, the probability that it belongs to this parameter."""

    def candidates(self) -> list[Candidate]:
        """The likeliest first. One of them always says that nothing was said."""
        likely = likely_spans(self.spans)
        if self.field.parameter.options:
            found = list(self._choices(likely))
        elif self.field.item is not None:
            found = self._list(self.field.item, likely)
        else:
            found = [self.at(span, p) for span, p in likely.items() if span and p >= MIN_CHANCE]
        if self.field.type == Type.INTEGER and not self.field.parameter.options:
            found, likely[None] = self._with_implied(found, likely[None])
        if self.field.type >= Type.DATE:
            found = [replace(c, chance=c.chance * A_MOMENT**c.is_understood) for c in found]
        merged: dict[tuple[str, str | None], Candidate] = {}
        for each in found:
            if each.value is not None or each.question:
                first = merged.setdefault(
                    (repr(each.value), each.question), replace(each, chance=0)
                )
                merged[repr(each.value), each.question] = replace(
                    first, chance=first.chance + each.chance
                )
        said = sum(each.chance for each in merged.values())
        # A long value may begin or end in many places, and none of them alone beats "not said".
        scale = said / max((each.chance for each in merged.values()), default=1)
        found = [replace(each, chance=each.chance * scale) for each in merged.values()]
        unsaid = 1 - said if self.field.parameter.options else likely[None]
        return sorted([*found, Candidate(max(unsaid, 1e-9))], key=lambda each: -each.chance)

    def at(self, span: Span, chance: float = 1, field: Field | None = None) -> Candidate:
        try:
            value = value_of(field or self.field, self.utterance, span, self.now)
        except Unclear as unclear:
            understood = not isinstance(unclear, NotUnderstood)
            return Candidate(chance, None, (span,), unclear.question, understood)
        return Candidate(chance, value, (span,), is_understood=value is not None)

    def listing(self, places: Sequence[Span], chance: float) -> Candidate:
        """The list whose items are said in these places."""
        items = [self.at(span, field=self.field.item) for span in places]
        question = next((each.question for each in items if each.question), None)
        values = [each.value for each in items if each.value is not None]
        return Candidate(chance, None if question else values or None, tuple(places), question)

    def _with_implied(self, found: list[Candidate], unsaid: float) -> tuple[list[Candidate], float]:
        """With a count that has no number of its own, unless one is said somewhere else."""
        field, said = self.field, self.utterance.said
        if party := find_party(said, label(field.name, field.schema)):
            question = None if party.size else "How many people is that in all?"
            implied = Candidate(0, party.size, (party.span,), question)
        elif field.is_needed and is_count(field) and (span := just_one(said, field.occasion)):
            implied = Candidate(0, 1, (span,))
        else:
            return found, unsaid
        others = [each for each in found if each.value and not each.words & implied.words]
        rest = 1 - sum(each.chance for each in others)
        return [replace(implied, chance=rest), *others], unsaid * (1 - IMPLIED)

    def _choices(self, likely: dict[Span | None, float]) -> Iterator[Candidate]:
        field, said = self.field, 1 - likely[None]
        *chances, unchosen = softmax(self.options).tolist()
        span = max((span for span in likely if span), key=lambda span: likely[span])
        words = self.utterance.quote(span)
        if field.type == Type.ENUM and said > 0.5:
            if not field.names and find_numbers(words):
                yield self.at(span, said)
                return
            try:
                exact = named(field, words)
            except Unclear as unclear:
                if field.is_strict:
                    yield Candidate(said, None, (span,), unclear.question)
                    return
                exact = None
            # "Not economy" names an option too, so only the name by itself outweighs the reader.
            if exact and (field.is_strict or len(words) <= len(exact) + 2 or unchosen > 0.5):
                yield Candidate(max(said, 1 - unchosen), exact, (span,))
                return
            is_proper = self.utterance.styles[span[0], CAPITAL_STYLE] and max(chances) < 0.9
            if (
                not exact
                and said > SURELY_SAID
                and (field.is_strict or is_proper or unchosen > 0.7)
            ):
                yield Candidate(said, None, (span,), unknown(field, words).question)
                return
        for option, chance in zip(field.parameter.options, chances, strict=True):
            if not field.is_strict:
                yield Candidate(
                    chance * min(1, said / SOME_WORDS), option, (span,) if said > 0.2 else ()
                )

    def _list(self, item: Field, likely: dict[Span | None, float]) -> list[Candidate]:
        return [
            self.listing(
                item_spans(self.utterance, self.claims, likely, item.type), 1 - likely[None]
            )
        ]
