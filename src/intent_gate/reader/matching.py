"""How well each action serves a request, by its description and by the examples that it has."""

from collections.abc import Sequence

import numpy as np

from intent_gate.models.linear import softmax
from intent_gate.reader.reader import Reader, Utterance

SHORTLIST = 6
"""How many actions are compared word by word. The others' vectors are too far away to matter."""
FEATURES, _BY_DESCRIPTION = 9, 3
HALF_WEIGHT = 2
"""The number of examples at which they count for half of what any number could."""


class Matcher:
    """An action's score depends on no other action, nor on whether the others have examples."""

    def __init__(
        self,
        reader: Reader,
        actions: Sequence[Sequence[str]],
        vectors: np.ndarray,
        examples: Sequence[np.ndarray],
    ) -> None:
        """For each action: its words, their vector, and its examples' vectors."""
        self._reader = reader
        self._actions = actions
        self._vectors = vectors
        self._examples = examples
        counts = np.array([len(each) for each in examples])
        self._weights = counts / (counts + HALF_WEIGHT)
        sums = np.stack([each.sum(axis=0, dtype=np.float32) for each in examples])
        self._centres = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9)

    def chances(self, utterance: Utterance, with_examples: bool = True) -> np.ndarray:
        """Given that it is a request: the probability of each action, then of none."""
        shortlist, evidence = self.evidence(utterance)
        if not with_examples:
            evidence[:, _BY_DESCRIPTION:] = 0
        scores = np.append(np.full(len(self._actions), -30.0), 0)
        scores[shortlist] = evidence @ self._reader.manifest.weights
        return softmax(scores)

    def threshold(self, keep: float) -> float:
        """The probability of a command that keeps this share of them, on catalogs like this one."""
        kept, *columns = np.array(self._reader.manifest.thresholds).T
        alone, taught = (np.interp(keep, kept, column) for column in columns)
        return float(np.interp(self._weights.mean(), [0, 5 / (5 + HALF_WEIGHT)], [alone, taught]))

    def evidence(self, utterance: Utterance) -> tuple[np.ndarray, np.ndarray]:
        """The nearest actions, and FEATURES numbers for each."""
        described, centred = (dot(rows, utterance) for rows in (self._vectors, self._centres))
        nearest = np.maximum(described, centred * (self._weights > 0))
        shortlist = np.argsort(-nearest, kind="stable")[:SHORTLIST]
        actions = [self._reader.describe(self._actions[index]) for index in shortlist]
        alone = [self._reader.fit(utterance, actions), described[shortlist], np.ones(len(actions))]
        closest = np.array([dot(self._examples[i], utterance).max(initial=0) for i in shortlist])
        taught = np.array([*alone, centred[shortlist], closest, closest**4])
        return shortlist, np.vstack([alone, taught * self._weights[shortlist]]).T


def dot(vectors: np.ndarray, utterance: Utterance) -> np.ndarray:
    # Not `@`: BLAS would wake threads, which then spin on the language model's cores.
    return np.asarray(np.einsum("ij,j->i", vectors, utterance.vector))
