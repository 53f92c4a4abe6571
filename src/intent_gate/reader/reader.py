"""Runs the reader's three networks on ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from intent_gate.language.tokens import Span, Token, tokenize
from intent_gate.models.linear import softmax
from intent_gate.models.onnx import open_session
from intent_gate.reader import inputs, weights
from intent_gate.reader.inputs import Kind, State, Type

_NOTHING = ["-"]
"""Stands in for a text, a parameter or an option where there is none: no network takes zero."""


@dataclass(frozen=True, eq=False)
class Described:
    """An action, a parameter or an option, encoded."""

    words: np.ndarray
    vector: np.ndarray


@dataclass(frozen=True, eq=False)
class Utterance:
    """What a person said, and what the reader makes of it before it sees any catalog."""

    text: str
    tokens: list[Token]
    styles: np.ndarray
    words: np.ndarray
    vector: np.ndarray
    kinds: np.ndarray
    """The probability of each Kind."""
    replies: np.ndarray
    """Of each Reply."""
    joints: np.ndarray
    """For each word, of each Joint."""

    @property
    def said(self) -> list[str]:
        return [token.word for token in self.tokens]

    @property
    def meanings(self) -> np.ndarray:
        """A unit vector for each word, in its context."""
        return self.words[:, -len(self.vector) :]

    def quote(self, span: Span) -> str:
        return self.text[self.tokens[span[0]].start : self.tokens[span[1]].end]


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    type: Type
    options: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class Form:
    """An action's parameters, encoded."""

    arrays: dict[str, np.ndarray]
    option_counts: list[int]


@dataclass(frozen=True, eq=False)
class Scores:
    """Where the reader finds each parameter of a form."""

    spans: np.ndarray
    """By parameter and word: its score as a value's first word, its last, and any within it."""
    roles: np.ndarray
    """By word: the probability of each Role, then of each parameter."""
    options: list[np.ndarray]
    """By parameter: the score of each option, then of none."""


class Reader:
    """Threads and gates may share one."""

    def __init__(self, folder: Path) -> None:
        self.manifest = weights.Manifest.checked(folder)
        *networks, tokenizer = (folder / name for name in weights.FILES)
        self._encoder, self._fit, self._fill = map(open_session, networks)
        self._pieces = inputs.Pieces(tokenizer)
        self.read = lru_cache(maxsize=32)(self._read)
        """Routing and filling read the same text, one after the other."""
        self._describe = lru_cache(maxsize=256)(self._described)

    @staticmethod
    def load() -> "Reader":
        return _load(weights.FOLDER)

    def _read(self, text: str) -> Utterance:
        tokens = tokenize(text)
        styles = inputs.styles(text, tokens)
        words, joints, vector, whole = self._encode([token.word for token in tokens], styles)
        kinds, replies = map(softmax, np.split(whole.astype(float), [len(Kind)]))
        return Utterance(text, tokens, styles, words, vector, kinds, replies, softmax(joints))

    def describe(self, words: Sequence[str]) -> Described:
        return self._describe(tuple(words))

    def vector(self, words: Sequence[str]) -> np.ndarray:
        return self._encode(words)[2]

    def fit(self, utterance: Utterance, actions: Sequence[Described]) -> np.ndarray:
        """For each action, a score that is higher the better it serves the request."""
        said, said_real = _stack([utterance.words] * len(actions))
        action, real = _stack([action.words for action in actions])
        given = {"said": said, "said_real": said_real, "action": action, "real": real}
        return np.asarray(self._fit.run(None, given)[0])

    def form(self, action: Described, parameters: Sequence[Parameter]) -> Form:
        named = [inputs.parameter_words(p.name, p.description) for p in parameters] or [_NOTHING]
        options = [inputs.option_words(option) for p in parameters for option in p.options]
        counts = [len(parameter.options) for parameter in parameters]
        owners = np.zeros((len(named), len(options) + 1), np.float32)
        owners[np.repeat(np.arange(len(counts)), counts), np.arange(len(options))] = 1
        arrays = {
            "action": action.vector,
            "types": np.array(
                [parameter.type for parameter in parameters] or [Type.STRING], np.int64
            ),
            "present": np.ones((1, len(named)), np.float32),
            "owners": owners,
        }
        for key, texts in (("parameters", named), ("options", [*options, _NOTHING])):
            arrays[key], arrays[f"{key}_real"] = _stack([self.describe(t).words for t in texts])
        return Form(arrays, counts)

    def fill(self, utterance: Utterance, form: Form, states: Sequence[State]) -> Scores:
        """`utterance` has at least one word."""
        said, real = _stack([utterance.words])
        given = {"said": said, "real": real, "styles": utterance.styles[None]}
        given["states"] = np.array([states or [State.FRESH]], np.int64)
        spans, roles, chosen, unchosen = (
            output[0].astype(float) for output in self._fill.run(None, given | form.arrays)
        )
        owned = np.split(chosen, np.cumsum(form.option_counts, dtype=int))[:-1]
        return Scores(spans, softmax(roles), list(map(np.append, owned, unchosen)))

    def _described(self, words: tuple[str, ...]) -> Described:
        features, _, vector, _ = self._encode(words)
        return Described(features, vector)

    def _encode(self, words: Sequence[str], styles: np.ndarray | None = None) -> list[np.ndarray]:
        """One text at a time: the network scales its activations by what is in the batch, so a
        text would otherwise be encoded differently in different company."""
        ids, pooling = self._pieces(words or _NOTHING)
        if styles is None or not words:
            styles = np.zeros((len(pooling), inputs.STYLES), np.float32)
        given = {"ids": ids, "real": np.ones(len(ids), np.float32), "pooling": pooling}
        batch = {name: array[None] for name, array in (given | {"styles": styles}).items()}
        return [output[0] for output in self._encoder.run(None, batch)]


@cache
def _load(folder: Path) -> Reader:
    return Reader(folder)


def _stack(texts: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Texts' words padded to one length, and which of them are real."""
    lengths = np.array([len(text) for text in texts])
    real = np.arange(lengths.max()) < lengths[:, None]
    padded = np.zeros((*real.shape, texts[0].shape[1]), np.float32)
    padded[real] = np.concatenate(texts)
    return padded, real.astype(np.float32)
