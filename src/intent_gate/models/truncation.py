"""Noticing that a server cut a prompt to fit its context, and answered as if it had not."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from intent_gate.errors import Failure
from intent_gate.models.queue import CallBudget
from intent_gate.models.transport import Transport, dig

FEWEST_TOKENS = 128
"""A cut prompt still fills half a context. A lower count is a proxy's placeholder."""
TOKENS_AROUND_A_MESSAGE = 8


def refuse_if_cut(
    messages: Sequence[Mapping[str, Any]], answer: object, transport: Transport, budget: CallBudget
) -> None:
    read = dig(answer, "usage", "prompt_tokens")
    if not isinstance(read, int) or read < FEWEST_TOKENS:
        return
    texts = [message["content"] for message in messages if isinstance(message["content"], str)]
    if context := _ollama_context(answer, transport, budget):
        # It drops whole examples until the rest fit, so what is left may fall one example short
        # of the context. If the answer then outgrows it, more of the prompt goes.
        written = dig(answer, "usage", "completion_tokens")
        example = max((len(text.encode()) for text in texts[1:-1]), default=0)
        room = max(example + TOKENS_AROUND_A_MESSAGE, written if isinstance(written, int) else 0)
        if read + room > context:
            raise Failure(
                "context_exceeded",
                f"the prompt fills Ollama's context of {context} tokens, so Ollama cuts it; "
                "raise OLLAMA_CONTEXT_LENGTH, or the model's `num_ctx`",
            )
    # Whatever the tokenizer, a word takes at least one token.
    if read < (words := sum(len(re.findall(r"[^\W_]+", text)) for text in texts)):
        raise Failure(
            "context_exceeded",
            f"the server read only {read} tokens of a prompt of {words} words; "
            "give its model a longer context",
        )


def _ollama_context(answer: object, transport: Transport, budget: CallBudget) -> int | None:
    """The context that the model was loaded with, if it was Ollama that answered."""
    if dig(answer, "system_fingerprint") != "fp_ollama":
        return None
    loaded = dig(transport.request("../api/ps", None, budget).data, "models")
    name = str(dig(answer, "model")).lower()
    for model in loaded if isinstance(loaded, list) else []:
        if str(dig(model, "name")).lower() in (name, f"{name}:latest"):
            context = dig(model, "context_length")
            return context if isinstance(context, int) else None
    return None
