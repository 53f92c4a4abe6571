"""An answer as it is being written, partly by the gate and partly by the model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from intent_gate.config import Decoding
from intent_gate.errors import Failure
from intent_gate.models.linear import softmax
from intent_gate.models.queue import CallBudget

if TYPE_CHECKING:
    from intent_gate.models.llama import LlamaBackend


class Answer:
    """Tokens that are not in doubt wait in a list, and reach the model in one batch when the next
    real choice comes up. Those after the last choice never reach it at all."""

    def __init__(
        self,
        backend: "LlamaBackend",
        opening: Sequence[int],
        decoding: Decoding,
        budget: CallBudget,
    ) -> None:
        self.generated = 0
        """How many tokens the model has picked."""
        self.cut_off = False
        self._backend = backend
        self._waiting = list(opening)
        self._logits = np.empty(0)
        self._decoding = decoding
        self._budget = budget
        self._random = np.random.default_rng([decoding.seed, *opening])

    def score(self, options: Sequence[str]) -> list[float]:
        """Each option's share of the probability. None of them may begin another.

        Where they part, only the likeliest way is followed, so that nothing is taken back. Options
        that leave it together share their probability evenly.
        """
        live = {index: self._backend.engine.tokenize(text) for index, text in enumerate(options)}
        chances, reached = [0.0] * len(options), 1.0
        while len(live) > 1 and all(live.values()):
            firsts = list(dict.fromkeys(tokens[0] for tokens in live.values()))
            shares = softmax(self._next()[firsts].astype(float)) if firsts[1:] else np.ones(1)
            for token, share in zip(firsts, shares.tolist(), strict=True):
                together = [index for index, tokens in live.items() if tokens[0] == token]
                for index in together:
                    chances[index] = reached * share / len(together)
            taken, reached = firsts[shares.argmax()], reached * float(shares.max())
            self._waiting.append(taken)
            live = {index: tokens[1:] for index, tokens in live.items() if tokens[0] == taken}
        return chances if len(options) > 1 else [1.0]

    def write(self, grammar: str | None, stop: str | None = None) -> str:
        """Let the model write until it meets `grammar`, in llguidance's form, or ends its turn.

        `stop` is text that ends the turn too, and is left out of it.
        """
        from llguidance import LLMatcher

        backend = self._backend
        written: list[int] = []
        matcher = LLMatcher(backend.grammar_tokenizer, grammar, log_level=0) if grammar else None
        while not (matcher and matcher.is_stopped()):
            if not (tokens := matcher.compute_ff_tokens() if matcher else []):
                full = backend.engine.length + len(self._waiting) >= backend.engine.capacity
                if self.generated >= self._decoding.max_tokens or (full and written):
                    self.cut_off = True
                    break
                scores = self._next()
                if matcher:
                    allowed = np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: len(scores)]
                    scores = np.where(allowed, scores, -np.inf)
                tokens = [self._pick(scores)]
                if backend.ends_turn(tokens[0]):
                    break
            if matcher:
                matcher.consume_tokens(tokens)
            written += tokens
            self._waiting += tokens
            if stop and stop in (text := backend.spell(written)):
                return text.partition(stop)[0]
        if matcher and matcher.is_error():
            raise Failure("model_error", f"the grammar failed: {matcher.get_error():.200}")
        return backend.spell(written)

    def _next(self) -> np.ndarray:
        if self._waiting:
            self._logits = self._backend.engine.advance(self._waiting, self._budget)
            self._waiting = []
        return self._logits

    def _pick(self, scores: np.ndarray) -> int:
        self.generated += 1
        if temperature := self._decoding.temperature:
            scores = scores / temperature + self._random.gumbel(size=len(scores))
        return int(np.argmax(scores))
