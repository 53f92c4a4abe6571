"""An answer as it is being written, partly by the gate and partly by the model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from intent_gate.config import Decoding
from intent_gate.errors import Failure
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

    def say(self, text: str) -> None:
        """Put words in the model's mouth."""
        self._waiting += self._backend.engine.tokenize(text)

    def chance_of(self, text: str) -> float:
        """The model's probability that `text`'s first token comes next."""
        logits = self._next()
        token = self._backend.engine.tokenize(text)[0]
        return float(np.exp(logits[token] - np.logaddexp.reduce(logits)))

    def choose(self, options: Mapping[str, float], trust: float = 1) -> str:
        """One of `options`, none of which may begin another. Each has a prior probability.

        Where they part, the prior is multiplied by the model's probability raised to `trust`.
        """
        live = {text: self._backend.engine.tokenize(text) for text in options}
        while len(live) > 1:
            priors: dict[int, float] = {}
            for text, tokens in live.items():
                priors[tokens[0]] = priors.get(tokens[0], 0) + options[text]
            token, *rivals = priors
            if rivals:
                scores = trust * self._next()[list(priors)] + np.log(list(priors.values()))
                token = list(priors)[self._pick(scores)]
            self._waiting.append(token)
            live = {text: tokens[1:] for text, tokens in live.items() if tokens[0] == token}
        ((chosen, rest),) = live.items()
        self._waiting += rest
        return chosen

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
