"""A model's own chat template, applied so that what the messages say stays text."""

import re
from collections.abc import Sequence
from typing import Any, NoReturn

import llama_cpp as lc
from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from intent_gate.errors import Failure
from intent_gate.models.backend import Message
from intent_gate.models.engine import Engine

_PLAIN = (
    "{% for message in messages %}{{ message.role | title }}: {{ message.content }}\n"
    "{% endfor %}Assistant:"
)
_SLOT = re.compile("\x00([0-9]+)\x00")


class Template:
    """Renders markers in place of the messages, then tokenizes frame and messages apart."""

    def __init__(self, engine: Engine, source: str | None) -> None:
        """Without a `source`, turns are written as a plain transcript."""
        self._engine = engine
        self._source = source or _PLAIN
        self.stop = None if source else "\nUser:"
        """A transcript has no token that ends a turn: the model goes on to write the next one."""
        self._jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        self._compiled: Any = None
        self._bos = lc.llama_vocab_bos(engine.vocab)

    def split(self, messages: Sequence[Message]) -> tuple[list[int], list[int], list[int]]:
        """The tokens before the last message, its own, and those that open the answer."""
        try:
            pieces = self._render(messages)
        except TemplateError:
            # Some templates have no system role: the instructions then open the first turn.
            if len(messages) < 2 or messages[0].role != "system":
                raise Failure("model_error", "the model's chat template does not render") from None
            opening = Message("user", f"{messages[0].content}\n\n{messages[1].content}")
            return self.split([opening, *messages[2:]])
        head = [token for piece in pieces[:-2] for token in piece]
        if lc.llama_vocab_get_add_bos(self._engine.vocab) and head[:1] != [self._bos]:
            head.insert(0, self._bos)
        return head, pieces[-2], pieces[-1]

    def _render(self, messages: Sequence[Message]) -> list[list[int]]:
        self._compiled = self._compiled or self._jinja.from_string(self._source)
        rendered = self._compiled.render(
            messages=[{"role": m.role, "content": f"\x00{i}\x00"} for i, m in enumerate(messages)],
            add_generation_prompt=True,
            bos_token=self._spelling(self._bos),
            eos_token=self._spelling(lc.llama_vocab_eos(self._engine.vocab)),
            raise_exception=_refuse,
        )
        parts = _SLOT.split(rendered)
        if len(parts) < 2 * len(messages) + 1:
            _refuse("the template drops a message")
        tokenize = self._engine.tokenize
        return [
            tokenize(messages[int(part)].content) if index % 2 else tokenize(part, control=True)
            for index, part in enumerate(parts)
        ]

    def _spelling(self, token: int) -> str:
        return lc.llama_vocab_get_text(self._engine.vocab, token).decode() if token >= 0 else ""


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
