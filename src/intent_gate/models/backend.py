"""What the gate asks of a language model, wherever it runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

from intent_gate.config import Decoding
from intent_gate.models.queue import CallBudget


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    """Always text: a control token spelt out in it stays a row of ordinary characters."""


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    cut_off: bool = False
    """The model was stopped before it had finished."""
    tokens: int = 0


@runtime_checkable
class Backend(Protocol):
    """Callers hold the model's queue, so a backend needs no lock of its own."""

    @property
    def fingerprint(self) -> str:
        """Changes when the weights do."""

    def complete(
        self,
        messages: Sequence[Message],
        schema: Mapping[str, Any] | None,
        decoding: Decoding,
        budget: CallBudget,
    ) -> Completion:
        """The next assistant message, as JSON that fits `schema` if there is one.

        Raises Failure when the deadline passes or the model cannot answer.
        """

    def close(self) -> None: ...
