"""Finding the parts of a caller's context that repeat an utterance or a plan."""

import re
from collections.abc import Iterable

from intent_gate.text import words

_MAX_CHARS = 200_000
"""More is not read, and then anything may be a repetition of it."""
_NAME = re.compile(r"[\w.-]*", re.ASCII)


class RepeatedText:
    def __init__(self, texts: Iterable[str], *, incomplete: bool = False) -> None:
        """With `incomplete`, more was said than these texts hold."""
        texts = list(texts)
        self._all = incomplete or sum(map(len, texts)) > _MAX_CHARS
        self._texts = set() if self._all else {text.strip().casefold() for text in texts} - {""}
        self._words = set(words(" ".join(self._texts)))
        # Some scripts put no spaces between words, so one that is not ASCII may lie in another.
        self._runs = [word for word in self._words if not word.isascii()]
        self._wordless = [text for text in self._texts if not words(text)]

    def in_value(self, value: str) -> bool:
        """Whether it shares so much as a word with them."""
        return (
            self._all
            or any(map(self._has, words(value)))
            or any(text in value for text in self._wordless)
        )

    def in_key(self, key: str) -> bool:
        """A name such as `room` is the program's, even if the word was said too."""
        return key.casefold() in self._texts if _NAME.fullmatch(key) else self.in_value(key)

    def _has(self, word: str) -> bool:
        return word in self._words or (
            not word.isascii() and any(word in run or run in word for run in self._runs)
        )
