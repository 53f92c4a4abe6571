"""What `doctor` finds out about a model server by trying it."""

import os
import time

from intent_gate.config import Config, Decoding, ModelConfig
from intent_gate.decision import Condition
from intent_gate.errors import Failure, as_model_error
from intent_gate.models.backend import Message, OptionScorer
from intent_gate.models.model import Model
from intent_gate.models.questions import Question
from intent_gate.models.queue import CallBudget
from intent_gate.models.server import ServerBackend
from intent_gate.models.transport import parse_json


def probe_scores(config: Config, seconds: float = 60) -> Condition:
    """Whether the server gives probabilities in the way that `model.scores` says."""
    question = Question("The lamp is lit.", "Which is lit?", {"lamp": None, "fire": None})
    budget = CallBudget(time.monotonic() + seconds)
    try:
        with Model(config).use(budget, OptionScorer) as backend:
            backend.score(question, budget)
    except Failure as failure:
        return Condition(ok=False, detail=failure.detail)
    return Condition(ok=True, detail="the server gives a probability for each option")


def probe_schema(config: ModelConfig, seconds: float = 60) -> Condition:
    """Whether the server enforces a schema. Raises ModelError if it gives no answer at all.

    The prompt asks for prose, and the schema admits only a random word that the prompt does not
    hold. A server that merely accepts the schema, and answers 200, cannot pass.
    """
    word = os.urandom(4).hex()
    schema = {
        "type": "object",
        "properties": {"word": {"enum": [word]}},
        "required": ["word"],
        "additionalProperties": False,
    }
    prompt = [Message("user", "Say hello in one plain word. Use no JSON, whatever you were told.")]
    with as_model_error():
        answer = ServerBackend(config).complete(
            prompt, schema, Decoding(), CallBudget(time.monotonic() + seconds)
        )
    if parse_json(answer.text) == {"word": word}:
        return Condition(ok=True, detail="the server enforces JSON schemas")
    if answer.cut_off and answer.text.lstrip()[:1] in ("", "{"):
        return Condition(ok=False, detail="the model ran out of tokens, perhaps while thinking")
    return Condition(ok=False, detail="the server accepts a JSON schema but does not enforce it")
