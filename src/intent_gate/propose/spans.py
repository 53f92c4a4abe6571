"""A model of where in an utterance one parameter is said, if it is said at all.

A span scores its first word, its last word and every word within it; "not said" scores zero.
The scores add up along the utterance, so every span is weighed in linear time.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intent_gate.models.linear import Features, Linear, Vocabulary, minimize

Span = tuple[int, int]
"""The first token and the last."""

PENALTY = 0.03
_SHORTLIST = 6


@dataclass(frozen=True)
class Sentence:
    """An utterance for an action, encoded."""

    action: str
    words: list[str]
    whole: np.ndarray
    each: np.ndarray

    def vectors(self) -> np.ndarray:
        each = self.each.astype(np.float32)
        return np.asarray(each / (np.linalg.norm(each, axis=1, keepdims=True) + 1e-9))

    def bags(self) -> list[list[str]]:
        w = ["<", "<", *(re.sub(r"\d", "0", word) for word in self.words), ">", ">"]
        bags = []
        for i in range(2, len(w) - 2):
            near = ["*", f"0 {w[i]}", f"-1 {w[i - 1]}", f"+1 {w[i + 1]}"]
            pairs = [f"{k} {w[i + k]} {w[i + k + 1]}" for k in (-2, -1, 0, 1)]
            bags.append([*near, *pairs, f"~{w[i][-3:]}", *(f"{self.action} {f}" for f in near)])
        return bags


def fit_spans(sentences: Sequence[Sentence], spans: Sequence[Span | None]) -> Linear:
    bags = [bag for sentence in sentences for bag in sentence.bags()]
    grams = sorted({gram for bag in bags for gram in bag})
    vocabulary = Vocabulary(grams, np.ones(len(grams), np.float32))
    features = Features(np.vstack([s.vectors() for s in sentences]), vocabulary.matrix(bags))
    lengths = np.array([len(sentence.words) for sentence in sentences])
    real = np.arange(lengths.max()) < lengths[:, None]
    truth = np.zeros((*real.shape, 3), np.float32)
    for row, span in enumerate(spans):
        if span:
            truth[row, span[0], 0] = truth[row, span[1], 1] = 1
            truth[row, span[0] : span[1] + 1, 2] = 1

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.zeros(truth.shape)
        scores[real] = features.scores(weights)
        opens, closes = (np.where(real, side, -1e9) for side in _sides(scores))
        first, last, total = _marginals(opens, closes)
        within = first.cumsum(axis=1) - last.cumsum(axis=1) + last
        errors = (np.stack([first, last, within], axis=-1) - truth)[real].astype(np.float32)
        return float(total.sum() - (scores * truth).sum()), features.gradient(errors)

    return Linear(vocabulary, minimize(objective, (features.width, 3), PENALTY, steps=60))


def likely_spans(model: Linear, sentence: Sentence) -> dict[Span | None, float]:
    """The likeliest spans, and None for "not said", with their probabilities."""
    if not sentence.words:
        return {None: 1}
    pairs = zip(sentence.vectors(), sentence.bags(), strict=True)
    opens, closes = _sides(np.array([[model.scores(*pair) for pair in pairs]], float))
    first, last, (total,) = _marginals(opens, closes)
    starts, ends = (np.argsort(-side[0])[:_SHORTLIST].tolist() for side in (first, last))
    scores = {(i, j): opens[0, i] + closes[0, j] for i in starts for j in ends if i <= j}
    best = sorted(scores, key=lambda span: -scores[span])[:_SHORTLIST]
    return {None: float(np.exp(-total))} | {s: float(np.exp(scores[s] - total)) for s in best}


def _sides(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two arrays such that the span from i to j scores `opens[i] + closes[j]`."""
    running = scores[..., 2].cumsum(axis=1)
    return scores[..., 0] + scores[..., 2] - running, scores[..., 1] + running


def _marginals(opens: np.ndarray, closes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's probability of being the first and of being the last, and the log normaliser."""
    opened = np.logaddexp.accumulate(opens, axis=1)
    closing = np.logaddexp.accumulate(closes[:, ::-1], axis=1)[:, ::-1]
    total = np.logaddexp(np.logaddexp.reduce(opened + closes, axis=1), 0)
    return np.exp(opens + closing - total[:, None]), np.exp(opened + closes - total[:, None]), total
