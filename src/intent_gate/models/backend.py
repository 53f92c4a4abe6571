"""What the gate asks of a language model. Each use asks for an ability, wherever the model runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from intent_gate.config import Decoding
from intent_gate.models.queue import CallBudget

if TYPE_CHECKING:
    import numpy as np

    from intent_gate.models.questions import Question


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
    """Callers hold the model's queue, so it needs no lock of its own."""

    @property
    def fingerprint(self) -> str:
        """Changes when the weights do."""

    def close(self) -> None: ...


@runtime_checkable
class Completer(Protocol):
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


@runtime_checkable
class OptionScorer(Protocol):
    def score(self, question: "Question", budget: CallBudget) -> list[float]:
        """The probability of each of its options. They add up to 1."""


@runtime_checkable
class HiddenStates(Protocol):
    def hidden_states(
        self, messages: Sequence[Message], text: str, depth: float, budget: CallBudget
    ) -> "np.ndarray":
        """The state of each token of `text`, after this share of the model's layers."""
