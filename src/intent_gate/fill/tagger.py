"""What a catalog's labelled examples add to the reader's scores for each parameter."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from intent_gate.catalog import Case, Catalog
from intent_gate.fill.fields import Field, fields_of
from intent_gate.fill.spans import fit_spans, span_corrections, word_bags
from intent_gate.language.numbers import find_numbers
from intent_gate.language.tokens import Span, locate, tokenize
from intent_gate.models.arrays import ArrayCache, Arrays
from intent_gate.models.linear import Features, Linear, Vocabulary, fit_logistic, word_grams
from intent_gate.progress import Progress
from intent_gate.reader import Scores, Utterance
from intent_gate.text import digest

METHOD = 3
"""Raised whenever fitting changes, so that cached taggers are fitted again."""

OPTION_PENALTY = 0.1
READER_WEIGHT, HALF_WEIGHT = 0.4, 100
"""What the reader's scores count for beside very many examples, and how many bring them half way
there. Examples that the reader is sure of would otherwise teach nothing."""

Lesson = tuple[str, str, Any]
"""An action, an utterance, and one parameter's label: an option's index, a span, or None."""


@dataclass(frozen=True)
class _Example:
    """As much of a read example as fitting needs."""

    said: list[str]
    vector: np.ndarray
    meanings: np.ndarray
    scores: Scores


class Tagger:
    """Each model is held towards zero, so a few examples move the reader only a little."""

    def __init__(self, catalog: Catalog, cases: Sequence[Case], reader: str) -> None:
        """`reader` is the fingerprint of the scores that are corrected."""
        self._catalog = catalog
        self._reader = reader
        self._fields: dict[str, Field] = {}
        self._lessons = self._gather(cases)
        self._models: dict[str, Linear] = {}
        self.fingerprint = digest(METHOD, reader, self._lessons)

    def load(
        self,
        read: Callable[[str, str], tuple[Utterance, Scores]],
        cache: ArrayCache,
        progress: Progress,
    ) -> None:
        """Take each model from the cache, or fit it. An edit refits only those that it touches."""
        examples: dict[tuple[str, str], _Example] = {}

        def example(action: str, text: str) -> _Example:
            if (action, text) not in examples:
                utterance, scores = read(action, text)
                meanings = utterance.meanings.astype(np.float16)
                examples[action, text] = _Example(
                    utterance.said, utterance.vector, meanings, scores
                )
            return examples[action, text]

        for done, (subject, lessons) in enumerate(self._lessons.items(), 1):
            arrays = cache.get_or_make(
                f"tagger-{digest(METHOD, self._reader, subject, lessons)}",
                partial(self._fit, self._fields[subject], lessons, example),
            )
            self._models[subject] = Linear.from_arrays(arrays, "tagger")
            if examples:
                progress("learning parameters", done, len(self._lessons))

    def correct(
        self, action: str, fields: Sequence[Field], utterance: Utterance, scores: Scores
    ) -> None:
        """Changes `scores` in place."""
        for index, field in enumerate(fields):
            if (model := self._models.get(subject := _subject(action, field))) is None:
                continue
            weight = _reader_weight(self._lessons[subject])
            if field.parameter.options:
                scores.options[index] *= weight
                scores.options[index] += model.scores(utterance.vector, word_grams(utterance.said))
            else:
                scores.spans[index] *= weight
                scores.spans[index] += span_corrections(model, action, utterance)

    def _gather(self, cases: Sequence[Case]) -> dict[str, list[Lesson]]:
        subjects = {
            name: {
                f.name: (_subject(name, f), f)
                for f in fields_of(action)
                if not (f.is_written or f.item)
            }
            for name, action in self._catalog.items()
        }
        lessons: dict[str, list[Lesson]] = defaultdict(list)
        for case in cases:
            if len(case.expected) != 1 or not (tokens := tokenize(case.text)):
                continue
            (step,) = case.expected
            for name in subjects[step.action].keys() & step.parameters.keys():
                subject, field = subjects[step.action][name]
                value, options = step.parameters[name], field.parameter.options
                label: int | Span | None
                if options:
                    label = options.index(value) if value in options else None
                else:
                    label = (
                        locate(value, tokens)
                        if isinstance(value, str)
                        else _number(value, case.text)
                    )
                if label is not None or value is None:  # else the label rewords what was said
                    lessons[subject].append((step.action, case.text, label))
                    self._fields[subject] = field
        # From examples that never say it, a model could only learn that nobody ever does.
        return {
            s: lessons[s] for s in sorted(lessons) if any(at is not None for *_, at in lessons[s])
        }

    def _fit(
        self, field: Field, lessons: list[Lesson], example: Callable[[str, str], _Example]
    ) -> Arrays:
        actions, _, labels = zip(*lessons, strict=True)
        read = [example(action, text) for action, text, _ in lessons]
        places = [list(self._catalog[action].properties).index(field.name) for action in actions]
        weight = _reader_weight(lessons)
        if not (count := len(field.parameter.options)):
            bags = [
                word_bags(action, each.said) for action, each in zip(actions, read, strict=True)
            ]
            given = [weight * e.scores.spans[at] for e, at in zip(read, places, strict=True)]
            return fit_spans(bags, [each.meanings for each in read], given, labels).arrays("tagger")
        grams = [word_grams(each.said) for each in read]
        vocabulary = Vocabulary.fit(grams)
        features = Features(np.stack([each.vector for each in read]), vocabulary.matrix(grams))
        truth = np.array([count if label is None else label for label in labels])
        offset = weight * np.stack([each.scores.options[places[0]] for each in read])
        weights = fit_logistic(
            features, truth, count + 1, np.ones(len(read)), OPTION_PENALTY, offset
        )
        return Linear(vocabulary, weights).arrays("tagger")


def _reader_weight(lessons: Sequence[Lesson]) -> float:
    return 1 - (1 - READER_WEIGHT) * len(lessons) / (len(lessons) + HALF_WEIGHT)


def _subject(action: str, field: Field) -> str:
    """Parameters that are defined alike, such as each action's `date`, are learnt together."""
    owner = action if field.parameter.options or not field.parameter.description else ""
    return f"{owner} {field.parameter}"


def _number(value: Any, text: str) -> Span | None:
    found = next((number for number in find_numbers(text) if number.value == value), None)
    return found and locate(text[found.start : found.end], tokenize(text))
