"""Telling "don't book a cab" from "don't forget to book a cab".

To the classifier, the many words that name an action outweigh the one that refuses it. This model
is asked only when there is such a word, and is fitted only on utterances that have one. It reads
word order and no sentence vector, which says more about the subject than about the stance.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from intent_gate.catalog import read_rows
from intent_gate.models.arrays import Arrays
from intent_gate.models.linear import (
    Features,
    Linear,
    Vocabulary,
    fit_logistic,
    softmax,
    word_grams,
)
from intent_gate.paths import BUNDLED
from intent_gate.screen.classifier import WEIGHTS
from intent_gate.screen.corpus import TALK, Row
from intent_gate.text import spoken

FILE = BUNDLED / "datasets" / "refusals.jsonl"
PENALTY = 0.03

_NEGATIVE = re.compile(
    r"no|not|never|neither|nor|nothing|none|avoid|refrain|hold"
    r"|(?:do|does|did|wo|ca|is|are|must|need|should|would)n'?t"
)


@dataclass(frozen=True)
class Refusals:
    linear: Linear

    def chance(self, words: Sequence[str]) -> float:
        """The probability that an utterance only says what not to do."""
        grams = _grams(words)
        return float(softmax(self.linear.scores(np.empty(0), grams))[1]) if grams else 0

    @classmethod
    def fit(cls, rows: Sequence[Row]) -> Self:
        """Refusals against requests. Other talk is the classifier's business."""
        written = [document.data for document in read_rows(FILE)]
        examples = [(_grams(spoken(row["text"])), row["refuses"], 1) for row in written]
        examples += [
            (_grams(row.text.split()), row.label == TALK, WEIGHTS[row.origin])
            for row in rows
            if row.label != TALK or row.topic == "negated"
        ]
        bags, refuses, weights = zip(*(example for example in examples if example[0]), strict=True)
        vocabulary = Vocabulary.fit(bags)
        features = Features(np.empty((len(bags), 0), np.float32), vocabulary.matrix(bags))
        fitted = fit_logistic(features, np.array(refuses, int), 2, np.array(weights), PENALTY)
        return cls(Linear(vocabulary, fitted))

    def arrays(self) -> Arrays:
        return self.linear.arrays("refusals")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Linear.from_arrays(arrays, "refusals"))


def _grams(words: Sequence[str]) -> list[str]:
    """The n-grams, and each word's place beside the first negative one. Without one, nothing."""
    words = [word.replace("'", "") for word in words]
    first = next((index for index, word in enumerate(words) if _NEGATIVE.fullmatch(word)), None)
    if first is None:
        return []
    placed = [f"{max(-3, min(index - first, 3))}:{word}" for index, word in enumerate(words)]
    return [*word_grams(words), *placed, f"at:{min(first, 4)}"]
