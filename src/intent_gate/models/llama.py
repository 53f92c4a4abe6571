"""A language model that llama.cpp runs in this process."""

import ctypes
import hashlib
import json
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import llama_cpp as lc
import numpy as np

from intent_gate.config import Config, Decoding
from intent_gate.errors import Failure, ModelError
from intent_gate.models.answer import Answer
from intent_gate.models.arrays import ArrayCache
from intent_gate.models.backend import Completion, Message
from intent_gate.models.engine import Engine, usable_cores
from intent_gate.models.prefixes import Prefixes
from intent_gate.models.prepare import prepare
from intent_gate.models.questions import Question
from intent_gate.models.queue import CallBudget
from intent_gate.models.template import Template
from intent_gate.models.weights import check_writes_text, load_weights
from intent_gate.progress import Progress

if TYPE_CHECKING:
    from llguidance import LLTokenizer

_SAMPLE = [Message(role, "") for role in ("system", "user", "assistant", "user")]


class LlamaBackend:
    """In every prompt here, all that comes before the last message is a cached prefix."""

    def __init__(self, config: Config, weights: Any, file: Path, owned: ExitStack) -> None:
        """`owned` frees what the backend holds, when it is closed."""
        model, cache = config.model, config.cache
        assert model is not None
        check_writes_text(weights)
        self.fingerprint = _fingerprint(file)
        self.engine = Engine(weights, model.context, model.threads or usable_cores())
        owned.callback(self.engine.close)
        self.engine.try_out()
        source = lc.llama_model_chat_template(weights, None)
        self._chat = Template(self.engine, source.decode() if source else None)
        self._plain = Template(self.engine, None)
        self._prefixes = Prefixes(
            self.engine,
            f"{self.fingerprint} {lc.__version__}",
            ArrayCache(config.cache_dir / "prefixes", cache.prefix_disk_mb * 2**20),
            cache.prefix_memory_mb * 2**20,
        )
        self._split(_SAMPLE, config.decoding)  # a template that fails is refused now
        self._owned = owned.pop_all()

    @classmethod
    def open(cls, config: Config, host: Any, progress: Progress) -> Self:
        """Load the config's model, or share the weights of the host's `Llama`.

        The gate has a context of its own either way, so the host's state is never disturbed.
        """
        with ExitStack() as owned:
            if host is None:
                file = prepare(config, progress)
                weights = load_weights(file)
                owned.callback(lc.llama_model_free, weights)
            else:
                file, weights = Path(host.model_path), host.model
                config = config if config.model else config.replace(model=file)
                owned.callback(lambda: host)  # held, so that its weights outlive this backend
            try:
                return cls(config, weights, file, owned)
            except (ModelError, Failure) as error:
                cause = error.detail if isinstance(error, Failure) else error
                raise ModelError(f"{file} cannot be used: {cause}") from None

    def warm(self, messages: Sequence[Message], decoding: Decoding, budget: CallBudget) -> None:
        """Read a prompt's prefix now, so that no utterance pays for it."""
        self._answer(messages, decoding, budget)

    def complete(
        self,
        messages: Sequence[Message],
        schema: Mapping[str, Any] | None,
        decoding: Decoding,
        budget: CallBudget,
    ) -> Completion:
        answer = self._answer(messages, decoding, budget)
        grammar = None if schema is None else f"start: {json_rule(schema)}"
        text = answer.write(grammar, self._template(decoding).stop)
        return Completion(text, answer.cut_off, answer.generated)

    def score(self, question: Question, budget: CallBudget) -> list[float]:
        if question.image:
            raise Failure("model_error", "a model in this process takes no images")
        messages, answers = question.continuations or question.as_multiple_choice()
        return self._answer(messages, Decoding(), budget).score(answers)

    def hidden_states(
        self, messages: Sequence[Message], text: str, depth: float, budget: CallBudget
    ) -> np.ndarray:
        self._prefixes.start_from(self._split(messages, Decoding())[0], budget)
        layer = round(self.engine.layers * depth)
        return self.engine.hidden_states(self.engine.tokenize(text), layer, budget)

    @cached_property
    def grammar_tokenizer(self) -> "LLTokenizer":
        from llguidance.llamacpp import lltokenizer_from_vocab

        with warnings.catch_warnings(action="ignore"):  # one deprecation notice for each token
            return lltokenizer_from_vocab(self.engine.vocab)

    def ends_turn(self, token: int) -> bool:
        return bool(lc.llama_vocab_is_eog(self.engine.vocab, token))

    def spell(self, tokens: Sequence[int]) -> str:
        room, pieces = ctypes.create_string_buffer(1024), []
        for token in tokens:
            size = lc.llama_token_to_piece(self.engine.vocab, token, room, len(room), 0, True)
            pieces.append(room.raw[: max(size, 0)])
        return b"".join(pieces).decode(errors="replace")

    def close(self) -> None:
        self._owned.close()

    def _answer(
        self, messages: Sequence[Message], decoding: Decoding, budget: CallBudget
    ) -> Answer:
        prefix, closing = self._split([*messages[:-1], Message("user", "")], decoding)
        self._prefixes.start_from(prefix, budget)
        return Answer(self, self.engine.tokenize(messages[-1].content) + closing, decoding, budget)

    def _split(
        self, messages: Sequence[Message], decoding: Decoding
    ) -> tuple[list[int], list[int]]:
        before, last, closing = self._template(decoding).split(messages)
        return before + last, closing

    def _template(self, decoding: Decoding) -> Template:
        return self._plain if decoding.prompt == "raw" else self._chat


def json_rule(schema: Mapping[str, Any]) -> str:
    """A grammar rule for JSON that fits `schema`, spaced as `json.dumps` would."""
    layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
    return f"%json {json.dumps({**schema, 'x-guidance': {**layout, 'lenient': True}})}"


def _fingerprint(file: Path) -> str:
    """A hash of samples from all over the file: hashing a gigabyte would slow every start."""
    size = file.stat().st_size
    hashed = hashlib.sha256(str(size).encode())
    with file.open("rb") as stream:
        for offset in range(0, size, size // 256 + 1):
            stream.seek(offset)
            hashed.update(stream.read(4096))
    return hashed.hexdigest()[:16]
