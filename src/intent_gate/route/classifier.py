"""What examples teach: logistic regression on a sentence vector and word n-grams."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Self

import numpy as np

from intent_gate.models.arrays import Arrays
from intent_gate.models.linear import (
    Features,
    Linear,
    Vocabulary,
    fit_logistic,
    minimize,
    softmax,
    word_grams,
)
from intent_gate.progress import Progress
from intent_gate.route.rows import TALK, UNSUPPORTED, Row

FOLDS = 3
PENALTY = 0.2
MIX = {TALK: 0.35, UNSUPPORTED: 0.15}
"""The traffic that probabilities are calibrated for. The rest is commands."""
TRAFFIC_WEIGHT = 3
"""Of a row of real traffic, beside 1 for a written example."""
MANY_ROWS = 2000
ENOUGH_TRAFFIC = 100
"""With this many commands and as many other rows of real traffic, they alone calibrate."""


@dataclass(frozen=True)
class Classifier:
    labels: list[str]
    """TALK, UNSUPPORTED, then the actions that have examples."""
    linear: Linear
    held_out: np.ndarray
    """For each row: the probabilities of TALK and UNSUPPORTED from a model that had not seen it."""

    def probabilities(self, vector: np.ndarray, words: Sequence[str]) -> np.ndarray:
        return softmax(self.linear.scores(vector, word_grams(words)).astype(float))

    @classmethod
    def fit(cls, rows: Sequence[Row], vectors: np.ndarray, progress: Progress) -> Self:
        labels = [TALK, UNSUPPORTED, *sorted({row.label for row in rows} - MIX.keys())]
        position = {label: index for index, label in enumerate(labels)}
        truth = np.array([position[row.label] for row in rows])
        # Among many rows, a word that is seen once is left out, unless a real person said it.
        repeats = [1 + (row.is_traffic or len(rows) < MANY_ROWS) for row in rows]
        grams = (
            word_grams(r.text.split()) for r, n in zip(rows, repeats, strict=True) for _ in range(n)
        )
        vocabulary = Vocabulary.fit(grams, at_least=2)
        features = Features(vectors, vocabulary.matrix(word_grams(r.text.split()) for r in rows))
        weights, folds = row_weights(rows), assign_folds(rows)
        scores = np.zeros((len(rows), len(labels)), np.float32)
        for fold in range(FOLDS):
            progress("fitting the screen", fold, FOLDS + 1)
            seen = folds != fold
            fitted = fit_logistic(features[seen], truth[seen], len(labels), weights[seen], PENALTY)
            scores[~seen] = features[~seen].scores(fitted)
        progress("fitting the screen", FOLDS, FOLDS + 1)
        fitted = fit_logistic(features, truth, len(labels), weights, PENALTY)
        scale, shift = _calibrate(scores, truth, calibration_weights(rows))
        fitted *= scale
        fitted[-1] += shift
        progress("fitting the screen", FOLDS + 1, FOLDS + 1)
        return cls(labels, Linear(vocabulary, fitted), softmax(scores * scale + shift)[:, :2])

    def arrays(self) -> Arrays:
        labels = np.array(self.labels)
        return {"labels": labels, "held_out": self.held_out, **self.linear.arrays("classifier")}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        linear = Linear.from_arrays(arrays, "classifier")
        return cls(arrays["labels"].tolist(), linear, arrays["held_out"])


def row_weights(rows: Sequence[Row]) -> np.ndarray:
    """Weights that give the rows the proportions of MIX, however few examples a catalog has."""
    weights = np.array([TRAFFIC_WEIGHT if row.is_traffic else 1 for row in rows], np.float32)
    totals: Counter[str] = Counter()
    for row, weight in zip(rows, weights.tolist(), strict=True):
        totals[row.label] += weight
    # An action with four times the examples is taken to be twice as common.
    actions = {label: total**0.5 for label, total in totals.items() if label not in MIX}
    per_unit = (1 - sum(MIX.values())) / (sum(actions.values()) or 1)
    shares = MIX | {label: size * per_unit for label, size in actions.items()}
    weights *= np.array([len(rows) * shares[r.label] / totals[r.label] for r in rows], "f4")
    return weights


def calibration_weights(rows: Sequence[Row]) -> np.ndarray:
    """How much each row's held-out result says about the traffic to come."""
    is_command = Counter(row.label not in MIX for row in rows if row.is_traffic)
    if min(is_command[True], is_command[False]) < ENOUGH_TRAFFIC:
        return row_weights(rows)
    return np.array([row.is_traffic for row in rows], np.float32)


def assign_folds(rows: Sequence[Row]) -> np.ndarray:
    """Each label's rows, dealt out in turn, so that no fold lacks an action."""
    dealt: dict[str, Iterator[int]] = defaultdict(lambda: cycle(range(FOLDS)))
    return np.array([next(dealt[row.label]) for row in rows])


def _calibrate(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The temperature, and the shifts of TALK and UNSUPPORTED, that fit held-out scores best."""
    rows = np.arange(len(truth))

    def unpack(point: np.ndarray) -> tuple[float, np.ndarray]:
        return 1 + float(point[0]), np.pad(point[1:], (0, scores.shape[1] - 2))

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        scale, shift = unpack(point)
        errors = softmax(scores * scale + shift)
        loss = -weights @ np.log(errors[rows, truth] + 1e-30)
        errors[rows, truth] -= 1
        errors *= weights[:, None]
        return float(loss), np.array([(errors * scores).sum(), *errors[:, :2].sum(axis=0)])

    scale, shift = unpack(minimize(objective, (3,), penalty=1))
    # An action's only example is always missed when it is held out, which says nothing.
    return max(scale, 0.5), shift
