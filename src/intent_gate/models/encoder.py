"""The sentence encoder: MiniLM, quantized to 8 bits, on ONNX Runtime."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from intent_gate.errors import ModelError
from intent_gate.models import hub
from intent_gate.models.onnx import open_session
from intent_gate.progress import Progress, silent

REPO = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
WIDTH = 384
MAX_TOKENS = 512


def fetch_encoder(*, downloads: bool, progress: Progress = silent) -> tuple[Path, Path]:
    network, tokenizer = (hub.fetch(REPO, f, downloads=downloads, progress=progress) for f in FILES)
    return network, tokenizer


def encoder_is_cached() -> bool:
    return all(hub.cached(REPO, file) for file in FILES)


@cache
def _load(network: Path, tokenizer: Path) -> "Encoder":
    try:
        return Encoder(network, tokenizer)
    except Exception as error:  # neither library has a base class
        raise ModelError(f"cannot load the encoder {REPO}: {error}") from error


class Encoder:
    """Safe to share between threads, and between gates."""

    def __init__(self, network: Path, tokenizer: Path) -> None:
        from tokenizers import Tokenizer

        self._session = open_session(network)
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._marks = [self._tokenizer.token_to_id(mark) for mark in ("[CLS]", "[SEP]")]

    @staticmethod
    def load(*, downloads: bool, progress: Progress = silent) -> "Encoder":
        return _load(*fetch_encoder(downloads=downloads, progress=progress))

    def encode(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """A unit vector for the whole, and a vector in context for each word.

        One text at a time: the network scales its activations by what is in the batch, so a text
        would otherwise be encoded differently in different company.
        """
        ids, spans = [self._marks[0]], []
        for word in words:
            pieces = self._tokenizer.encode(
                word, add_special_tokens=False, padding=None, truncation=None
            ).ids
            spans.append((len(ids), len(ids) + len(pieces)))
            ids += pieces
        ids = [*ids[: MAX_TOKENS - 1], self._marks[1]]
        batch = np.array([ids], np.int64)
        inputs = {"input_ids": batch, "attention_mask": batch * 0 + 1, "token_type_ids": batch * 0}
        states = self._session.run(None, inputs)[0][0]
        each = np.zeros((len(words), WIDTH), np.float32)
        for index, (start, end) in enumerate(spans):
            if start < min(end, len(states)):
                each[index] = states[start:end].mean(axis=0)
        whole = states.mean(axis=0)
        return whole / np.linalg.norm(whole), each
