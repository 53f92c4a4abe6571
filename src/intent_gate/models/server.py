"""A language model behind an OpenAI-compatible server: llama-server, Ollama, vLLM, a service."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Self

from intent_gate.config import Config, Decoding, ModelConfig
from intent_gate.errors import Failure, as_model_error
from intent_gate.models.backend import Completion, Message
from intent_gate.models.control_tokens import defuse, restore
from intent_gate.models.dialect import NO_THINKING, Dialect
from intent_gate.models.queue import CallBudget
from intent_gate.models.transport import Transport, dig, parse_json
from intent_gate.models.truncation import refuse_if_cut
from intent_gate.models.usage import count_tokens
from intent_gate.text import digest

_FINISHED = ("stop", "eos", "eos_token", "stop_sequence", "end_turn")


class ServerBackend:
    """Keeps no connection and no thread between calls, so threads and forks may share it."""

    def __init__(self, config: ModelConfig) -> None:
        self._name, self._label = config.name, config.label
        self._settings = [config.extra_body] if config.extra_body else []
        self._transport = Transport(config)
        self._dialect = Dialect(self._transport, config.extra_body)

    @classmethod
    def open(cls, config: Config, *_: object) -> Self:
        assert config.model is not None
        return cls(config.model)

    @property
    def fingerprint(self) -> str:
        """As much as the server tells of its weights. It is asked each time: they can change."""
        with as_model_error():
            reply = self._transport.request("models", None, CallBudget(time.monotonic() + 30))
        listed = dig(reply.data, "data")
        models = listed if isinstance(listed, list) else []
        named = [m for m in models if dig(m, "id") in (self._name, f"{self._name}:latest")]
        # llama-server has one model, and answers to any name.
        model = named[0] if named else models[0] if len(models) == 1 else None
        # `created` is when Ollama pulled the weights. Other servers put the time of day there.
        pulled = dig(model, "created") if dig(model, "owned_by") == "library" else None
        facts = [("id",), ("root",), ("meta", "size"), ("meta", "n_params")]
        return digest(self._name, pulled, [dig(model, *path) for path in facts], *self._settings)

    def complete(
        self,
        messages: Sequence[Message],
        schema: Mapping[str, Any] | None,
        decoding: Decoding,
        budget: CallBudget,
    ) -> Completion:
        if decoding.prompt == "raw":
            raise Failure("model_error", "a server applies its chat template, so `raw` cannot work")
        body = self._body(messages, decoding)
        if schema is not None:
            # Not `strict`: services then want every parameter required, and the model invents them.
            spec = {"name": "answer", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": spec}
        return self._completion(self._chat(body, budget), constrained=schema is not None)

    def close(self) -> None:
        """There is nothing to free."""

    def _body(self, messages: Sequence[Message], decoding: Decoding) -> dict[str, Any]:
        return {
            "model": self._name or None,
            "messages": [{"role": m.role, "content": defuse(m.content)} for m in messages],
            "temperature": decoding.temperature,
            "seed": decoding.seed,
            "max_tokens": decoding.max_tokens,
            **NO_THINKING,
        }

    def _chat(self, body: Mapping[str, Any], budget: CallBudget) -> object:
        data = self._dialect.post(body, budget)
        usage = dig(data, "usage")
        count_tokens(self._label, dig(usage, "prompt_tokens"), dig(usage, "completion_tokens"))
        refuse_if_cut(body["messages"], data, self._transport, budget)
        return data

    def _completion(self, data: object, *, constrained: bool) -> Completion:
        text = dig(data, "choices", 0, "message", "content")
        ending = dig(data, "choices", 0, "finish_reason")
        if constrained and not text and ending in _FINISHED:
            # LM Studio holds a model's thinking to the schema, and files the answer there. Only
            # one whole object is taken: among prose, it would be a draft.
            thought = dig(data, "choices", 0, "message", "reasoning_content")
            if isinstance(thought, str) and isinstance(parse_json(thought), dict):
                text = thought
        if ending == "length" and text is None:  # a reasoning model that never got to answer
            text = ""
        if not isinstance(text, str):
            raise Failure("model_error", "the server's answer holds no chat completion")
        if ending != "length" and ending not in _FINISHED:
            said = self._transport.quote(ending)
            raise Failure("model_error", f"the server did not finish (finish_reason: {said})")
        tokens = dig(data, "usage", "completion_tokens")
        return Completion(
            restore(text),
            cut_off=ending == "length",
            tokens=tokens if isinstance(tokens, int) else 0,
        )
