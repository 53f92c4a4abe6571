"""Servers that speak the same chat API still differ in the fields that a request may have."""

import json
import re
from collections.abc import Mapping
from typing import Any

from intent_gate import log
from intent_gate.errors import Failure
from intent_gate.models.queue import CallBudget
from intent_gate.models.transport import Reply, Transport, dig

NO_THINKING = {
    "reasoning_effort": "none",  # Ollama, OpenAI
    "chat_template_kwargs": {"enable_thinking": False},  # llama-server, vLLM
}

_DISPENSABLE = (*NO_THINKING, "seed", "temperature")
_TOO_LONG = ("exceed_context_size_error", "context_length_exceeded")  # llama-server, OpenAI


class Dialect:
    """Posts chat requests, and learns from a server's refusals which fields to do without."""

    def __init__(self, transport: Transport, extra_body: Mapping[str, Any]) -> None:
        self._transport = transport
        self._extra_body = extra_body
        self._refused: frozenset[str] = frozenset()

    def post(self, body: Mapping[str, Any], budget: CallBudget) -> object:
        """The JSON of a 200 answer. Any other answer raises Failure."""
        refused = self._refused
        while True:
            reply = self._transport.request("chat/completions", self._fit(body, refused), budget)
            if reply.status == 200:
                break
            if any(dig(reply.data, "error", key) in _TOO_LONG for key in ("type", "code")):
                raise Failure("context_exceeded", self._transport.complaint(reply))
            if not (named := _refused_fields(reply) - refused - self._extra_body.keys()):
                raise Failure("model_error", self._transport.complaint(reply))
            refused |= named
        # Only now is it known that these fields were the trouble.
        if learnt := refused - self._refused:
            log.event("server_refused_fields", fields=sorted(learnt))
            self._refused |= learnt
        return reply.data

    def _fit(self, body: Mapping[str, Any], refused: frozenset[str]) -> dict[str, Any]:
        fitted = {key: value for key, value in body.items() if key not in refused}
        if "max_tokens" in refused:
            fitted["max_completion_tokens"] = body["max_tokens"]
        fitted |= self._extra_body
        return {key: value for key, value in fitted.items() if value is not None}


def _refused_fields(reply: Reply) -> set[str]:
    """The fields that an error names, of those that a request can do without."""
    if reply.status not in (400, 422):
        return set()
    words = set(re.findall(r"\w+", json.dumps(reply.data)))
    renamed = ["max_tokens"] if "max_completion_tokens" in words else []
    return words.intersection([*_DISPENSABLE, *renamed])
