"""A decision model behind `POST /v1/systemone`. It scores options, and writes no text."""

from math import isclose
from typing import Any, Self

from intent_gate.config import Config, ModelConfig
from intent_gate.errors import Failure
from intent_gate.models.control_tokens import defuse
from intent_gate.models.questions import Question
from intent_gate.models.queue import CallBudget
from intent_gate.models.server import ServerBackend
from intent_gate.models.transport import Transport, dig
from intent_gate.models.usage import count_tokens

MAX_LEVELS = 10
"""The longest scale that a `score` question may have. A longer one is asked as a `choice`."""

_ID = "decision"


class SystemOneBackend:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._transport = Transport(config)

    @classmethod
    def open(cls, config: Config, *_: object) -> Self:
        assert config.model is not None
        return cls(config.model)

    @property
    def fingerprint(self) -> str:
        return ServerBackend(self._config).fingerprint

    def score(self, question: Question, budget: CallBudget) -> list[float]:
        typed, keys = _typed(question)
        body: dict[str, Any] = {"state": defuse(question.state), "questions": {_ID: typed}}
        if self._config.name:
            body["model"] = self._config.name
        if question.image:
            body["images"] = [question.image]
        data = self._transport.post("systemone", body, budget)
        usage = dig(data, "usage")
        count_tokens(self._config.label, dig(usage, "input_tokens"), dig(usage, "output_tokens"))
        answer = dig(data, "answers", _ID)
        if question.kind == "yes_no":
            yes = _probability(dig(answer, "noul"))
            return [yes, 1 - yes]
        chances = [_probability(dig(answer, "probabilities", key)) for key in keys]
        if not isclose(total := sum(chances), 1, abs_tol=0.05):  # some servers round them
            raise Failure("model_error", f"the server's probabilities add up to {total:.2f}")
        return [chance / total for chance in chances]

    def close(self) -> None:
        """There is nothing to free."""


def _typed(question: Question) -> tuple[dict[str, Any], list[str]]:
    """The question as the protocol has it, and the key of each option in the answer."""
    asked = {"instructions": defuse(question.text)}
    if question.kind == "yes_no":
        return {"type": "noul", **asked}, []
    criteria = {defuse(name): about and defuse(about) for name, about in question.options.items()}
    if question.kind == "ordinal" and len(criteria) <= MAX_LEVELS:
        levels = [str(level) for level in range(len(criteria))]
        return {"type": "score", **asked, "criteria": list(criteria)}, levels
    return {"type": "choice", **asked, "criteria": criteria}, list(map(defuse, question.options))


def _probability(said: object) -> float:
    if isinstance(said, bool) or not isinstance(said, int | float) or not 0 <= said <= 1:
        raise Failure("model_error", "the server's answer lacks a probability for an option")
    return float(said)
