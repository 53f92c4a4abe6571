"""Noticing that an utterance is in a language that the screen has not learnt.

To a classifier of English, German looks like gibberish, and would be dropped as talk.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from intent_gate.catalog import read_rows
from intent_gate.models.arrays import Arrays
from intent_gate.models.linear import Features, Linear, Vocabulary, fit_logistic
from intent_gate.paths import BUNDLED
from intent_gate.screen.corpus import Row
from intent_gate.text import spoken

FILE = BUNDLED / "datasets" / "languages.jsonl"

_NO_VECTOR = np.empty(0, np.float32)


@dataclass(frozen=True)
class Languages:
    linear: Linear
    known: frozenset[str]
    """Every word that the screen was fitted on."""

    def is_foreign(self, words: Sequence[str]) -> bool:
        lettered = [word for word in words if not word.isdigit()]
        unknown = [word for word in lettered if word not in self.known]
        # A foreign title or place inside an English sentence leaves it English.
        if len(unknown) * 3 < len(lettered) or not unknown:
            return False
        if sum(map(_is_other_script, unknown)) * 2 > len(lettered):
            return True
        learnt, foreign = self.linear.scores(_NO_VECTOR, _letter_grams(lettered))
        return bool(foreign > learnt)

    @classmethod
    def fit(cls, rows: Sequence[Row]) -> Self:
        foreign = [spoken(row.data["text"]) for row in read_rows(FILE)]
        learnt = [
            row.text.split()
            for index, row in enumerate(rows)
            if index % 8 == 0 or row.topic == "gibberish" or row.origin == "catalog"
        ]
        texts, labels = learnt + foreign, np.repeat([0, 1], [len(learnt), len(foreign)])
        vocabulary = Vocabulary.fit(map(_letter_grams, texts), at_least=2)
        features = Features(
            np.empty((len(texts), 0), np.float32), vocabulary.matrix(map(_letter_grams, texts))
        )
        balance = np.where(labels, len(learnt) / len(foreign), 1)
        weights = fit_logistic(features, labels, 2, balance, penalty=0.5)
        known = frozenset(word for row in rows for word in row.text.split())
        return cls(Linear(vocabulary, weights), known)

    def arrays(self) -> Arrays:
        known = np.frombuffer(" ".join(sorted(self.known)).encode(), np.uint8)
        return {"known": known, **self.linear.arrays("languages")}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        known = frozenset(arrays["known"].tobytes().decode().split())
        return cls(Linear.from_arrays(arrays, "languages"), known)


def _is_other_script(word: str) -> bool:
    return word[0].isalpha() and not unicodedata.name(word[0], "").startswith("LATIN")


def _letter_grams(words: Sequence[str]) -> list[str]:
    padded = [f"<{word}>" for word in words]
    pieces = [w[i : i + n] for w in padded for n in (1, 2, 3) for i in range(len(w) - n + 1)]
    return padded + pieces
