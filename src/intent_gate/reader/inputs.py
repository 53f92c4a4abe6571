"""What the reader's networks are given. Training and the gate both build it here."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from intent_gate.language.tokens import QUOTED, Token, tokenize
from intent_gate.text import spoken_name

MAX_PIECES = 6
"""Of one word. The rest of a long address or identifier says nothing about its role."""
MAX_POSITIONS = 512
STYLES = 6
CAPITAL_STYLE, COMMA_STYLE, QUOTED_STYLE = 0, 1, 4


class Kind(IntEnum):
    """What an utterance is, whatever the catalog."""

    REQUEST = 0
    FOLLOW_UP = 1
    TALK = 2
    FOREIGN = 3
    WITHDRAWN = 4
    """A request that is taken back, or that only says what not to do."""


class Reply(IntEnum):
    """What an utterance is as the answer to a question."""

    YES = 0
    NO = 1
    UNSURE = 2
    LEAVE = 3
    VALUES = 4
    UNRELATED = 5


class Type(IntEnum):
    STRING = 0
    INTEGER = 1
    NUMBER = 2
    BOOLEAN = 3
    ENUM = 4
    LIST = 5
    DATE = 6
    TIME = 7
    DATETIME = 8
    DURATION = 9


class State(IntEnum):
    """Where a parameter stands when the utterance comes."""

    FRESH = 0
    """The utterance is a request of its own. In the other states it continues one."""
    EMPTY = 1
    FILLED = 2
    ASKED = 3


class Role(IntEnum):
    """What a word does if it is no parameter's value. The parameters are numbered after these."""

    NONE = 0
    UNHEEDED = 1
    OVERRULED = 2


class Joint(IntEnum):
    """A word's place in an utterance that holds several requests."""

    INSIDE = 0
    LINK = 1
    FIRST = 2


def action_words(name: str, description: str, fields: Sequence[str]) -> list[str]:
    """`fields` are the parameters' names and their first options."""
    listed = _words(" ".join(map(spoken_name, fields)))[:16]
    return [*_words(spoken_name(name))[:8], ":", *_words(description)[:32], ";", *listed]


def parameter_words(name: str, description: str) -> list[str]:
    return [*_words(spoken_name(name))[:6], ":", *_words(description)[:20]]


def option_words(option: object) -> list[str]:
    if isinstance(option, bool):
        return ["yes" if option else "no"]
    return _words(spoken_name(str(option)))[:6] or ["-"]


def _words(text: str) -> list[str]:
    return [token.word for token in tokenize(text[:2000])]


def styles(text: str, tokens: Sequence[Token]) -> np.ndarray:
    """How each word was typed. The encoder never sees this, so that routing cannot lean on it."""
    quoted = [match.span() for match in QUOTED.finditer(text)]
    rows = np.zeros((len(tokens), STYLES), np.float32)
    for index, token in enumerate(tokens):
        typed = text[token.start : token.end]
        gap = text[token.end : tokens[index + 1].start if index + 1 < len(tokens) else None]
        rows[index] = (
            index > 0 and typed[0].isupper() and typed.split("'")[0] != "I",
            any(mark in gap for mark in ",;—"),
            any(mark in gap for mark in ".!?…"),
            ":" in gap,
            any(start < token.start < end for start, end in quoted),
            any(character.isdigit() for character in typed),
        )
    return rows


class Pieces:
    """Cuts words into the encoder's word pieces."""

    def __init__(self, tokenizer: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        marks: list[Any] = [self._tokenizer.token_to_id(f"[{m}]") for m in ("CLS", "SEP", "UNK")]
        self._open, self._close, self._unknown = marks
        self._of = lru_cache(maxsize=50_000)(self._cut)

    def __call__(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The pieces' ids, and the matrix that averages them into words.

        A word that lies past the encoder's last position gets a row of zeros.
        """
        ids, spans = [self._open], []
        for word in words:
            pieces = self._of(word)[: MAX_POSITIONS - 1 - len(ids)]
            spans.append((len(ids), len(pieces)))
            ids += pieces
        ids.append(self._close)
        pooling = np.zeros((len(words), len(ids)), np.float32)
        for row, (start, count) in enumerate(spans):
            pooling[row, start : start + count] = 1 / max(count, 1)
        return np.array(ids, np.int64), pooling

    def _cut(self, word: str) -> list[int]:
        # Spelt out in an utterance, "[SEP]" arrives in lower case, and so stays ordinary text.
        encoded = self._tokenizer.encode(
            word, add_special_tokens=False, padding=None, truncation=None
        )
        return list(encoded.ids[:MAX_PIECES]) or [self._unknown]
