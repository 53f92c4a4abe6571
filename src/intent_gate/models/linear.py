"""Linear models over embeddings and n-grams: all the learning that the gate does itself.

They are fitted here in single precision, because scikit-learn's import and its double-precision
workspace alone would take most of the memory that `screen: light` is allowed.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


def word_grams(words: Sequence[str]) -> list[str]:
    """Each word and each pair of neighbours, the start and the end included."""
    return [*words, *(f"{left} {right}" for left, right in pairwise(["<", *words, ">"]))]


class Vocabulary:
    """Turns a bag of n-grams into a TF-IDF vector of unit length."""

    def __init__(self, grams: Iterable[str], weights: np.ndarray) -> None:
        self._columns = {gram: column for column, gram in enumerate(grams)}
        self._weights = weights

    @classmethod
    def fit(cls, bags: Iterable[Sequence[str]], at_least: int = 1) -> Self:
        seen_in: Counter[str] = Counter()
        total = 0
        for bag in bags:
            seen_in.update(set(bag))
            total += 1
        grams = sorted(gram for gram, count in seen_in.items() if count >= at_least)
        counts = np.array([seen_in[gram] for gram in grams], np.float32)
        return cls(grams, 1 + np.log((1 + total) / (1 + counts)))

    def vector(self, bag: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The columns that are not zero, and their values."""
        known = sorted({self._columns[gram] for gram in bag if gram in self._columns})
        columns = np.array(known, np.int32)
        values = self._weights[columns]
        return columns, values / (np.linalg.norm(values) or np.float32(1))

    def matrix(self, bags: Iterable[Sequence[str]]) -> "csr_array":
        from scipy.sparse import csr_array

        columns, values = zip(*map(self.vector, bags), strict=True)
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        shape = len(columns), len(self._columns)
        return csr_array((np.concatenate(values), np.concatenate(columns), starts), shape)


@dataclass(frozen=True)
class Linear:
    """Scores from a dense vector and a bag of n-grams."""

    vocabulary: Vocabulary
    weights: np.ndarray
    """A row for each dense feature, then for each n-gram, then the bias."""

    def scores(self, dense: np.ndarray, bag: Sequence[str]) -> np.ndarray:
        columns, values = self.vocabulary.vector(bag)
        weights, width = self.weights, len(dense)
        return np.asarray(dense @ weights[:width] + values @ weights[width + columns] + weights[-1])

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        grams = "\n".join(self.vocabulary._columns).encode()
        return {
            f"{name}.grams": np.frombuffer(grams, np.uint8),
            f"{name}.idf": self.vocabulary._weights,
            f"{name}.weights": self.weights,
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], name: str) -> Self:
        grams = arrays[f"{name}.grams"].tobytes().decode().split("\n")
        return cls(Vocabulary(grams, arrays[f"{name}.idf"]), arrays[f"{name}.weights"])


@dataclass(frozen=True)
class Features:
    """Many rows at once, for fitting. Its weights are laid out as Linear's."""

    dense: np.ndarray
    sparse: Any

    @property
    def width(self) -> int:
        return int(self.dense.shape[1] + self.sparse.shape[1] + 1)

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return Features(self.dense[rows], self.sparse[rows])

    def scores(self, weights: np.ndarray) -> np.ndarray:
        split = self.dense.shape[1]
        scores = self.dense @ weights[:split] + self.sparse @ weights[split:-1] + weights[-1]
        return np.asarray(scores)

    def gradient(self, errors: np.ndarray) -> np.ndarray:
        return np.vstack([self.dense.T @ errors, self.sparse.T @ errors, errors.sum(axis=0)])


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def fit_logistic(
    features: Features,
    labels: np.ndarray,
    classes: int,
    row_weights: np.ndarray,
    penalty: float,
    offset: np.ndarray | float = 0,
) -> np.ndarray:
    """Multinomial logistic regression with an L2 penalty, on top of the scores in `offset`."""
    rows, row_weights = np.arange(len(labels)), row_weights.astype(np.float32)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        errors = softmax(features.scores(weights) + offset)
        loss = -row_weights @ np.log(errors[rows, labels] + 1e-30)
        errors[rows, labels] -= 1
        return float(loss), features.gradient(errors * row_weights[:, None])

    return minimize(objective, (features.width, classes), penalty)


def minimize(
    objective: Objective, shape: tuple[int, ...], penalty: float, steps: int = 80
) -> np.ndarray:
    """The weights that minimize a smooth objective plus an L2 penalty, by L-BFGS from zero."""

    def evaluate(point: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(point.reshape(shape))
        slope = gradient.ravel().astype(np.float32, copy=False) + np.float32(penalty) * point
        return loss + penalty / 2 * float(point @ point), slope

    point = np.zeros(np.prod(shape), np.float32)
    loss, slope = evaluate(point)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=5)
    for _ in range(steps):
        step = _direction(slope, history)
        for _ in range(20):
            new_loss, new_slope = evaluate(point + step)
            if new_loss <= loss + 1e-4 * float(slope @ step):
                break
            step /= 2
        change = new_slope - slope
        if new_loss >= loss or (curvature := float(step @ change)) <= 0:
            break
        history.append((step, change, curvature))
        point, loss, slope = point + step, new_loss, new_slope
    return point.reshape(shape)


def _direction(
    slope: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray, float]]
) -> np.ndarray:
    direction: np.ndarray = -slope
    if not history:
        direction /= max(float(np.linalg.norm(slope)), 1)
        return direction
    shares = []
    for step, change, curvature in reversed(history):
        shares.append(float(step @ direction) / curvature)
        direction -= shares[-1] * change
    _, change, curvature = history[-1]
    direction *= curvature / float(change @ change)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(change @ direction) / curvature) * step
    return direction
