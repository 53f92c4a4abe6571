"""A model's own chat template, applied so that what the messages say stays text."""

from collections.abc import Sequence
from functools import cached_property

import llama_cpp as lc
from jinja2 import TemplateError

from intent_gate.errors import Failure
from intent_gate.models.backend import Message
from intent_gate.models.chat_format import ChatFormat
from intent_gate.models.engine import Engine
from intent_gate.text import printable

_PLAIN = (
    "{% for message in messages %}{{ message.role | title }}: {{ message.content }}\n"
    "{% endfor %}Assistant:"
)


class Template:
    """Tokenizes the template's text and the messages apart."""

    def __init__(self, engine: Engine, source: str | None) -> None:
        """Without a `source`, turns are written as a plain transcript."""
        self._engine = engine
        self._source = source or _PLAIN
        self.stop = None if source else "\nUser:"
        """A transcript has no token that ends a turn: the model goes on to write the next one."""
        self._bos = lc.llama_vocab_bos(engine.vocab)

    def split(self, messages: Sequence[Message]) -> tuple[list[int], list[int], list[int]]:
        """The tokens before the last message, its own, and those that open the answer."""
        try:
            frame = self._format.frame([message.role for message in messages])
        except TemplateError as error:
            if len(messages) < 2 or messages[0].role != "system":
                cause = printable(str(error)[:200])
                raise Failure("model_error", f"its chat template fails: {cause}") from None
            # Some templates have no system role: the instructions then open the first turn.
            opening = Message("user", f"{messages[0].content}\n\n{messages[1].content}")
            return self.split([opening, *messages[2:]])
        tokenize = self._engine.tokenize
        *before, last, closing = (
            tokenize(part, control=True)
            if isinstance(part, str)
            else tokenize(messages[part].content)
            for part in frame
        )
        head = [token for piece in before for token in piece]
        if lc.llama_vocab_get_add_bos(self._engine.vocab) and head[:1] != [self._bos]:
            head.insert(0, self._bos)
        return head, last, closing

    @cached_property
    def _format(self) -> ChatFormat:
        eos = lc.llama_vocab_eos(self._engine.vocab)
        return ChatFormat(
            self._source, self._engine.spelling(self._bos), self._engine.spelling(eos)
        )
