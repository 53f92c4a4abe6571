"""Scoring options on a chat server, by the probability that it gives each option's label."""

from collections.abc import Sequence
from math import exp

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from intent_gate.config import Decoding
from intent_gate.errors import Failure
from intent_gate.models.questions import Question
from intent_gate.models.queue import CallBudget
from intent_gate.models.server import ServerBackend
from intent_gate.models.transport import dig

TOP = 20
"""The most alternatives to a token that OpenAI, Ollama and vLLM will list."""

# A server's model cannot be made to begin with the label, and many write "Answer:" first.
_BRIEF = Decoding(max_tokens=3)


class _Alternative(BaseModel):
    token: str
    logprob: float | None = Field(le=1e-3)
    """llama-server writes null for the logarithm of 0."""


class _Position(BaseModel):
    top_logprobs: list[_Alternative] = Field(min_length=1)


_POSITIONS = TypeAdapter(list[_Position])


class LogprobsBackend(ServerBackend):
    def score(self, question: Question, budget: CallBudget) -> list[float]:
        """A label that is not among the likeliest tokens gets 0."""
        body = self._body(question.as_multiple_choice().messages, _BRIEF)
        if question.image:
            last = body["messages"][-1]
            image = {"type": "image_url", "image_url": {"url": question.image}}
            last["content"] = [image, {"type": "text", "text": last["content"]}]
        data = self._chat(body | {"logprobs": True, "top_logprobs": TOP}, budget)
        try:
            positions = _POSITIONS.validate_python(dig(data, "choices", 0, "logprobs", "content"))
        except ValidationError:
            raise Failure("model_error", "the server's answer holds no logprobs") from None
        weights = max((_weights(p, question.labels) for p in positions), key=sum, default=[])
        if not (total := sum(weights)):
            detail = f"no option is among the model's {TOP} likeliest tokens; is thinking on?"
            raise Failure("model_error", detail)
        return [weight / total for weight in weights]


def _weights(position: _Position, labels: Sequence[str]) -> list[float]:
    listed = [(a.token.strip(), a.logprob) for a in position.top_logprobs if a.logprob is not None]
    return [sum(exp(logprob) for token, logprob in listed if token == label) for label in labels]
