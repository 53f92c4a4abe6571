"""What a catalog's examples add to the reader's opinion. The more, the more they count."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from intent_gate.models.arrays import ArrayCache, Arrays
from intent_gate.models.linear import softmax
from intent_gate.progress import Progress
from intent_gate.reader import Reader, Utterance
from intent_gate.reader.embeddings import embed
from intent_gate.reader.matching import dot
from intent_gate.route.classifier import MIX, Classifier, calibration_weights
from intent_gate.route.neighbours import command_share, fit_neighbours
from intent_gate.route.rows import Row
from intent_gate.text import digest

METHOD = 7
"""Raised whenever fitting changes, so that cached classifiers are fitted again."""

HALF_WEIGHT, BROAD_HALF_WEIGHT = 5, 60
"""The number of examples at which they count for half of what any number could: for an action, and
for talk or unsupported requests, which are far more varied."""
CLASSIFIER_WEIGHT, READER_WEIGHT = 0.85, 0.3
"""The powers to which each one's probabilities are raised, for a label with very many examples."""
ECHO = 12, 0.65
"""What a label's log-odds gain when an utterance is one of its examples, and the cosine from which
a like one gains some of that."""
CROWDING = 2
"""What the log-odds of an unsupported request lose, beside very many examples of them. Those are
written to lie close to commands, as real ones seldom do."""
MARGIN = 1.28
"""In standard errors: the share kept should reach `keep` nine times in ten."""


class Examples:
    def __init__(
        self,
        rows: Sequence[Row],
        labels: Sequence[str],
        reader: Reader,
        cache: ArrayCache,
        progress: Progress,
    ) -> None:
        """`labels` are TALK, UNSUPPORTED and the actions, in the order of all arrays here."""
        position = {label: index for index, label in enumerate(labels)}
        rows = sorted(rows, key=lambda row: position[row.label])
        counts = np.bincount([position[row.label] for row in rows], minlength=len(labels))
        self.fingerprint = digest(
            METHOD, reader.manifest.networks, [(r.text, r.label, r.is_traffic) for r in rows]
        )
        halves = [BROAD_HALF_WEIGHT if label in MIX else HALF_WEIGHT for label in labels]
        self.weights = counts / (counts + halves)
        self._taught = np.flatnonzero(counts)
        self._starts = np.cumsum([0, *counts])
        self._vectors = embed([row.text for row in rows], reader, cache, progress)
        self.by_label = np.split(self._vectors, self._starts[1:-1])
        self._texts = [row.text for row in rows]
        if rows:
            self._arrays = cache.get_or_make(
                f"examples-{self.fingerprint}", lambda: _fit(rows, self._vectors, progress)
            )
            self._classifier = Classifier.from_arrays(self._arrays)
            self._columns = [position[label] for label in self._classifier.labels]

    def nearest(self, utterance: Utterance, count: int) -> list[str]:
        order = np.argsort(-dot(self._vectors, utterance))
        return [self._texts[index] for index in order[:count]]

    def has(self, utterance: Utterance) -> bool:
        """Whether it is one of the examples, give or take a word."""
        return bool(dot(self._vectors, utterance).max(initial=0) > 0.9)

    def sharpen(self, chances: np.ndarray, utterance: Utterance) -> np.ndarray:
        """The reader's probabilities for each label, joined with the examples' own."""
        if not len(self._vectors):
            return chances
        similarities = dot(self._vectors, utterance)
        learnt, weights = self.chances(utterance, similarities), self.weights
        # The classifier knows only the labels that have examples, so it shares out only as much
        # probability as the reader gives to those.
        learnt *= min(1, (weights @ chances) / (weights @ learnt + 1e-12))
        scores = (1 - (1 - READER_WEIGHT) * weights) * np.log(chances + 1e-9)
        scores += CLASSIFIER_WEIGHT * weights * np.log(learnt + 1e-9)
        scores[1] -= CROWDING * weights[1]
        gain, floor = ECHO
        closest = np.maximum.reduceat(similarities, self._starts[self._taught])
        scores[self._taught] += gain * (np.maximum(closest - floor, 0) / (1 - floor)) ** 2
        return softmax(scores)

    def chances(self, utterance: Utterance, similarities: np.ndarray | None = None) -> np.ndarray:
        """Each label's probability by the examples alone."""
        chances = np.zeros(len(self.weights))
        chances[self._columns] = self._classifier.probabilities(utterance.vector, utterance.said)
        if similarities is not None and (command := chances[2:].sum()) > 0:
            others, commands = np.split(similarities, [self._starts[2]])
            request, calibration = command + chances[1], self._arrays["neighbours"]
            share = command_share(command, chances[1], (commands, others), calibration)
            chances[1] = request * (1 - share)
            chances[2:] *= request * share / command
        return chances

    def threshold(self, keep: float, otherwise: float) -> float:
        """The probability that keeps this share of commands. It moves from `otherwise` to the
        examples' own as far as there are examples of both commands and other things."""
        weight = min(self.weights[:2].min(), self.weights[2:].mean())
        if not weight:
            return otherwise
        command, weights = self._arrays["commands"].T.astype(float)
        # The fewer the commands, the less their quantile is known, so aim a margin above `keep`.
        count = weights.sum() ** 2 / (weights @ weights)
        lost = max(0, 1 - keep - MARGIN * sqrt(keep * (1 - keep) / count))
        own = np.quantile(command, lost, weights=weights, method="inverted_cdf")
        # Examples that are all alike would otherwise promise more than they can know.
        own = np.clip(own, 1e-3, 0.9 if keep < 0.9 else 0.5)
        return float(own**weight * otherwise ** (1 - weight))


def _fit(rows: Sequence[Row], vectors: np.ndarray, progress: Progress) -> Arrays:
    classifier = Classifier.fit(rows, vectors, progress)
    calibration, shares = fit_neighbours(rows, vectors, classifier.held_out)
    held_out = np.stack([(1 - classifier.held_out[:, 0]) * shares, calibration_weights(rows)], 1)
    commands = held_out[[row.label not in MIX for row in rows]]
    return {"commands": commands, "neighbours": calibration, **classifier.arrays()}
