"""Reading parameters straight off an utterance, where the catalog has examples enough to learn."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from intent_gate.catalog import Case, Catalog
from intent_gate.config import Config
from intent_gate.models.arrays import ArrayCache, Arrays
from intent_gate.models.encoder import REPO, Encoder
from intent_gate.models.linear import (
    Features,
    Linear,
    Vocabulary,
    fit_logistic,
    softmax,
    word_grams,
)
from intent_gate.progress import Progress
from intent_gate.propose.fields import Field, Utterance, fields_of
from intent_gate.propose.spans import Sentence, Span, fit_spans, likely_spans
from intent_gate.text import digest

METHOD = 1
"""Raised whenever fitting changes, so that cached taggers are fitted again."""

MIN_SAID = 12
MIN_UNSAID = 3
"""A tagger that has never seen its parameter left out would always find one."""
_BEAM = 12

Lesson = tuple[str, str, Any]
"""An action, an utterance, and the value of one parameter in it."""


@dataclass(frozen=True)
class Guess:
    """One way to read an utterance. No word serves two parameters."""

    probability: float = 1
    values: dict[str, Any] = field(default_factory=dict)
    taken: frozenset[int] = frozenset()


class Tagger:
    def __init__(self, config: Config, catalog: Catalog, cases: Sequence[Case]) -> None:
        self._config = config
        self._catalog = catalog
        self._cases = cases
        self._cache = ArrayCache(config.cache_dir / "screen")
        self._models: dict[str, Linear] = {}

    @cached_property
    def fingerprint(self) -> str:
        return digest(METHOD, self._lessons)

    def load(self, progress: Progress) -> None:
        """Take each tagger from the cache, or fit it. An edit refits only those that it touches."""
        encoded: dict[tuple[str, str], Sentence] = {}
        wanted = {_subject(name, f): f for name in self._catalog for f in self._tagged(name)}
        if wanted:
            self._encoder = Encoder.load(downloads=self._config.downloads, progress=progress)
        for done, (subject, parameter) in enumerate(wanted.items(), 1):
            lessons = self._lessons[subject]
            arrays = self._cache.get_or_make(
                f"tagger-{digest(METHOD, REPO, subject, lessons)}",
                partial(self._fit, parameter, lessons, encoded),
            )
            self._models[subject] = Linear.from_arrays(arrays, "tagger")
            if encoded:
                progress("learning parameters", done, len(wanted))

    def guesses(self, action: str, utterance: Utterance) -> list[Guess]:
        """The likeliest readings of the parameters that have a tagger, best first."""
        guesses = [Guess()]
        if not (tagged := self._tagged(action)):
            return guesses
        sentence = self._encode(action, utterance)
        for parameter in tagged:
            options = list(self._options(parameter, sentence, utterance))
            guesses = [
                Guess(g.probability * chance, {**g.values, parameter.name: value}, g.taken | span)
                for g in guesses
                for value, span, chance in options
                if not g.taken & span
            ]
            guesses = sorted(guesses, key=lambda guess: -guess.probability)[:_BEAM]
        return guesses

    def _options(
        self, parameter: Field, sentence: Sentence, utterance: Utterance
    ) -> Iterator[tuple[Any, frozenset[int], float]]:
        model = self._models[_subject(sentence.action, parameter)]
        if parameter.kind == "option":
            chances = softmax(model.scores(sentence.whole, word_grams(sentence.words))).tolist()
            for value, chance in zip([*parameter.options, None], chances, strict=True):
                yield value, frozenset(), chance
            return
        numbers = utterance.numbers() if parameter.kind == "number" else None
        for span, chance in likely_spans(model, sentence).items():
            value = span and (utterance.quote(span) if numbers is None else numbers.get(span))
            said = range(span[0], span[1] + 1) if span and value is not None else ()
            yield value, frozenset(said), chance

    def _tagged(self, action: str) -> list[Field]:
        fields = fields_of(self._catalog[action])
        return [f for f in fields if action in self._learnt.get(_subject(action, f), ())]

    @cached_property
    def _lessons(self) -> dict[str, list[Lesson]]:
        fields = {name: fields_of(action) for name, action in self._catalog.items()}
        lessons = defaultdict(list)
        for case in self._cases:
            if len(case.expected) == 1:
                step = case.expected[0]
                for parameter in fields[step.action]:
                    if parameter.name in step.parameters:
                        lesson = step.action, case.text, step.parameters[parameter.name]
                        lessons[_subject(step.action, parameter)].append(lesson)
        return lessons

    @cached_property
    def _learnt(self) -> dict[str, set[str]]:
        """For each subject that has a tagger, the actions that it can be trusted on."""
        learnt = {}
        for action, definition in self._catalog.items():
            for parameter in fields_of(definition):
                subject = _subject(action, parameter)
                if subject not in learnt and parameter.kind not in ("composed", "json"):
                    lessons = self._lessons.get(subject, [])
                    counts = Counter(name for name, _, _ in lessons)
                    enough = _is_enough(parameter, [value for _, _, value in lessons])
                    learnt[subject] = {n for n in counts if enough and counts[n] >= MIN_SAID}
        return learnt

    def _fit(
        self, parameter: Field, lessons: list[Lesson], encoded: dict[tuple[str, str], Sentence]
    ) -> Arrays:
        sentences: list[Sentence] = []
        spans: list[Span | None] = []
        values = []
        for action, text, value in lessons:
            utterance = Utterance(text)
            if parameter.kind == "option":
                usable, span = value is None or value in parameter.options, None
            else:
                span = None if value is None else utterance.span_of(value)
                usable = value is None or span is not None  # else the label rewords what was said
            if usable and utterance.tokens:
                if (action, text) not in encoded:
                    encoded[action, text] = self._encode(action, utterance)
                sentences.append(encoded[action, text])
                spans.append(span)
                values.append(value)
        if parameter.kind == "option":
            return _fit_options([*parameter.options, None], sentences, values).arrays("tagger")
        return fit_spans(sentences, spans).arrays("tagger")

    def _encode(self, action: str, utterance: Utterance) -> Sentence:
        said = [token.word for token in utterance.tokens]
        whole, each = self._encoder.encode(said)
        return Sentence(action, said, whole, each.astype(np.float16))


def _subject(action: str, parameter: Field) -> str:
    """Parameters that are defined alike, such as each action's `date`, are learnt together."""
    owner = action if parameter.kind == "option" or "description" not in parameter.schema else ""
    return f"{owner} {parameter.name} {parameter.kind} {parameter.schema!r}"


def _is_enough(parameter: Field, values: list[Any]) -> bool:
    if parameter.kind == "option":
        return all(values.count(option) >= MIN_SAID / 2 for option in parameter.options)
    unsaid = values.count(None)
    return len(values) - unsaid >= MIN_SAID and unsaid >= MIN_UNSAID


def _fit_options(options: list[Any], sentences: list[Sentence], values: list[Any]) -> Linear:
    bags = [word_grams(sentence.words) for sentence in sentences]
    vocabulary = Vocabulary.fit(bags)
    features = Features(np.stack([s.whole for s in sentences]), vocabulary.matrix(bags))
    labels = np.array([options.index(value) for value in values])
    weights = fit_logistic(features, labels, len(options), np.ones(len(labels)), penalty=0.03)
    return Linear(vocabulary, weights)
