"""Where in an utterance one parameter is said, if it is said at all.

A span scores its first word, its last word and every word within it; "not said" scores zero.
The scores add up along the utterance, so every span is weighed in linear time. The reader gives
them, and a catalog's examples teach a linear model what to add.
"""

import re
from collections.abc import Sequence

import numpy as np

from intent_gate.language.tokens import Span
from intent_gate.models.linear import Features, Linear, Vocabulary, minimize
from intent_gate.reader import Utterance

PENALTY = 0.3
_SHORTLIST = 8


def word_bags(action: str, words: Sequence[str]) -> list[list[str]]:
    w = ["<", "<", *(re.sub(r"\d", "0", word) for word in words), ">", ">"]
    bags = []
    for i in range(2, len(w) - 2):
        near = ["*", f"0 {w[i]}", f"-1 {w[i - 1]}", f"+1 {w[i + 1]}"]
        pairs = [f"{k} {w[i + k]} {w[i + k + 1]}" for k in (-2, -1, 0, 1)]
        bags.append([*near, *pairs, f"~{w[i][-3:]}", *(f"{action} {f}" for f in near)])
    return bags


def span_corrections(model: Linear, action: str, utterance: Utterance) -> np.ndarray:
    pairs = zip(utterance.meanings, word_bags(action, utterance.said), strict=True)
    return np.array([model.scores(*pair) for pair in pairs])


def fit_spans(
    bags: Sequence[list[list[str]]],
    meanings: Sequence[np.ndarray],
    given: Sequence[np.ndarray],
    spans: Sequence[Span | None],
) -> Linear:
    """For each example: its words' bags and vectors, the reader's scores, and the right span."""
    flat = [bag for sentence in bags for bag in sentence]
    grams = sorted({gram for bag in flat for gram in bag})
    vocabulary = Vocabulary(grams, np.ones(len(grams), np.float32))
    features = Features(np.vstack(meanings, dtype=np.float32), vocabulary.matrix(flat))
    lengths, offset = np.array([len(sentence) for sentence in bags]), np.vstack(given)
    real = np.arange(lengths.max()) < lengths[:, None]
    truth = np.zeros((*real.shape, 3), np.float32)
    for row, span in enumerate(spans):
        if span:
            truth[row, span[0], 0] = truth[row, span[1], 1] = 1
            truth[row, span[0] : span[1] + 1, 2] = 1

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.zeros(truth.shape)
        scores[real] = features.scores(weights) + offset
        opens, closes = (np.where(real, side, -1e9) for side in _sides(scores))
        first, last, total = _marginals(opens, closes)
        within = first.cumsum(axis=1) - last.cumsum(axis=1) + last
        errors = (np.stack([first, last, within], axis=-1) - truth)[real].astype(np.float32)
        return float(total.sum() - (scores * truth).sum()), features.gradient(errors)

    return Linear(vocabulary, minimize(objective, (features.width, 3), PENALTY, steps=60))


def likely_spans(scores: np.ndarray) -> dict[Span | None, float]:
    """The likeliest spans, and None for "not said", with their probabilities."""
    opens, closes = _sides(scores[None])
    first, last, (total,) = _marginals(opens, closes)
    starts, ends = (np.argsort(-side[0])[:_SHORTLIST].tolist() for side in (first, last))
    table = {(i, j): opens[0, i] + closes[0, j] for i in starts for j in (i, *ends) if i <= j}
    best = sorted(table, key=lambda span: -table[span])[:_SHORTLIST]
    return {None: float(np.exp(-total))} | {s: float(np.exp(table[s] - total)) for s in best}


def runs(flags: np.ndarray) -> list[Span]:
    """Each stretch of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [(first, end - 1) for first, end in zip(edges[::2], edges[1::2], strict=True)]


def sure_runs(chances: np.ndarray, level: float) -> list[Span]:
    """Each stretch in which some word is over `level`, and the others over half of it."""
    return [(a, b) for a, b in runs(chances > level / 2) if chances[a : b + 1].max() > level]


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
