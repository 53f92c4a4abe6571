"""An action's values, from what a person said: for a request, a reply and a follow-up alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from intent_gate.catalog import Case, Catalog
from intent_gate.config import Config
from intent_gate.decision import Step
from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.fill.compounds import with_whole_names
from intent_gate.fill.dictation import with_whole_message
from intent_gate.fill.fields import Field, Names, fields_of
from intent_gate.fill.moments import widened
from intent_gate.fill.priors import UNUSUAL, add_priors
from intent_gate.fill.ranges import ranged
from intent_gate.fill.series import with_series
from intent_gate.fill.spans import runs
from intent_gate.fill.tagger import Tagger
from intent_gate.fill.unheeded import unheeded_spans
from intent_gate.models.arrays import ArrayCache
from intent_gate.progress import Progress
from intent_gate.reader import Form, Reader, Scores, Utterance
from intent_gate.reader.inputs import Role, State
from intent_gate.reader.schemas import words_of

_BEAM = 12


@dataclass(frozen=True)
class Filling:
    """What one utterance says of one action."""

    utterance: Utterance
    fields: Mapping[str, Field]
    said: Mapping[str, Candidate]
    """The parameters that have a value, or words that need a question."""
    rivals: Mapping[str, Sequence[Candidate]]
    """Every parameter's candidates."""
    unheeded: tuple[str, ...] = ()
    overruled: tuple[str, ...] = ()
    """The words that the person took back."""

    @property
    def values(self) -> dict[str, Any]:
        """Without those that have a structure, for which a run of words cannot stand."""
        said = self.said.items()
        return {
            n: each.value
            for n, each in said
            if each.value is not None and not self.fields[n].is_nested
        }

    @property
    def questions(self) -> dict[str, str]:
        return {name: each.question for name, each in self.said.items() if each.question}

    @property
    def unclear(self) -> dict[str, str]:
        return {name: self.words(name) for name in self.questions}

    def words(self, name: str) -> str:
        spans = self.said[name].spans
        return self.utterance.quote((spans[0][0], spans[-1][1]))

    def share(self, name: str) -> float:
        """How much of a parameter's probability lies on what was chosen."""
        rivals = self.rivals[name]
        chosen = self.said.get(name) or next(
            c for c in rivals if c.value is None and not c.question
        )
        return chosen.chance / sum(each.chance for each in rivals)

    def is_sure(self, name: str) -> bool:
        """Whether it is likelier than not that the parameter was said at all."""
        rivals = self.rivals[name]
        return 2 * sum(c.chance for c in rivals if c.value is not None or c.question) > sum(
            c.chance for c in rivals
        )

    def alternatives(self, name: str) -> list[Candidate]:
        """A parameter's candidates, without those whose words another parameter has."""
        taken = {i for other, each in self.said.items() if other != name for i in each.words}
        return [each for each in self.rivals[name] if not taken & each.words]

    def to_write(self) -> list[str]:
        """The parameters that only a language model can fill, if they are needed or were said."""
        return [
            n for n, f in self.fields.items() if f.is_written and (f.is_needed or n in self.said)
        ]


class Filler:
    def __init__(
        self,
        config: Config,
        catalog: Catalog,
        traffic: Sequence[Case],
        names: Mapping[str, Mapping[str, Names]],
        progress: Progress,
    ) -> None:
        """`names` holds the application's names by action and parameter, and may change."""
        self.reader = Reader.load()
        self._catalog = catalog
        self._names = names
        self._form = lru_cache(maxsize=128)(self._encode)
        cases = () if config.screen.level == "off" else (*catalog.cases, *traffic)
        self._tagger = Tagger(catalog, cases, self.reader.manifest.networks)
        self._tagger.load(self._read, ArrayCache(config.cache_dir / "screen"), progress)
        self.fingerprint = self._tagger.fingerprint

    def fields(self, action: str) -> dict[str, Field]:
        return {f.name: f for f in fields_of(self._catalog[action], self._names.get(action))}

    def fill(self, action: str, text: str, now: datetime, before: Step | None = None) -> Filling:
        """`before` is the step that the text continues, if it asks for no new one."""
        by_name = self.fields(action)
        fields = list(by_name.values())
        if not (utterance := self.reader.read(text)).tokens:
            return Filling(utterance, by_name, {}, {name: [Candidate(1)] for name in by_name})
        _, scores = self._read(action, text, before)
        # Examples are whole, plain requests. They say little about replies or second thoughts.
        if before is None and scores.roles[:, [Role.UNHEEDED, Role.OVERRULED]].max() < UNUSUAL:
            self._tagger.correct(action, fields, utterance, scores)
        add_priors(scores, fields, utterance, before)
        finders = [
            Finder(
                field,
                utterance,
                now,
                scores.spans[i],
                scores.options[i],
                scores.roles[:, len(Role) + i],
            )
            for i, field in enumerate(fields)
        ]
        rivals = {finder.field.name: finder.candidates() for finder in finders}
        overruled = scores.roles[:, Role.OVERRULED] > 0.5
        assigned = _assign(fields, list(rivals.values()))
        chosen = widened(finders, assigned, np.flatnonzero(overruled).tolist())
        if not overruled.any():
            chosen = with_whole_message(finders, with_series(finders, ranged(finders, chosen)))
            chosen = with_whole_names(finders, list(rivals.values()), chosen)
        about = self._catalog[action].description
        unheeded = unheeded_spans(utterance.said, about, scores.roles, finders, chosen)
        return Filling(
            utterance,
            by_name,
            {
                n: c
                for n, c in zip(rivals, chosen, strict=True)
                if c.value is not None or c.question
            },
            rivals,
            tuple(map(utterance.quote, unheeded)),
            tuple(map(utterance.quote, runs(overruled))),
        )

    def _read(self, action: str, text: str, before: Step | None = None) -> tuple[Utterance, Scores]:
        utterance, names = self.reader.read(text), self._catalog[action].properties
        states = [_state(name, before) for name in names]
        return utterance, self.reader.fill(utterance, self._form(action), states)

    def _encode(self, name: str) -> Form:
        action = self._catalog[name]
        described = self.reader.describe(words_of(name, action))
        return self.reader.form(described, [field.parameter for field in fields_of(action)])


def _state(name: str, before: Step | None) -> State:
    if before is None:
        return State.FRESH
    if name in before.missing:
        return State.ASKED
    return State.FILLED if name in before.parameters else State.EMPTY


def _assign(
    fields: Sequence[Field], rivals: Sequence[Sequence[Candidate]]
) -> tuple[Candidate, ...]:
    """The likeliest candidate for each parameter, such that no word is two parameters' value.

    The words that show a choice may serve again: "red" both sets a colour and is one.
    """
    beam: list[tuple[tuple[Candidate, ...], frozenset[int]]] = [((), frozenset())]
    for field, candidates in zip(fields, rivals, strict=True):
        shares = field.parameter.options and not field.is_strict
        beam = [
            ((*chosen, each), taken if shares else taken | each.words)
            for chosen, taken in beam
            for each in candidates
            if shares or not taken & each.words
        ]
        beam = sorted(beam, key=lambda entry: -prod(each.chance for each in entry[0]))[:_BEAM]
    return beam[0][0]
