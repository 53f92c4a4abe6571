"""A choice among fixed options, and how it is put to a language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from string import ascii_uppercase
from typing import Literal, NamedTuple

from intent_gate.models.backend import Message

INSTRUCTIONS = files(__package__).joinpath("multiple_choice.txt").read_text("utf-8").strip()

Kind = Literal["choice", "yes_no", "ordinal"]


class Continuations(NamedTuple):
    """A prompt, and for each option the assistant message that would choose it."""

    messages: Sequence[Message]
    answers: Sequence[str]


@dataclass(frozen=True)
class Question:
    state: str
    """What the question is about. It is data, and may hold a user's words."""
    text: str
    options: Mapping[str, str | None]
    """Each with its description, if it has one. Yes comes before no, and low before high."""
    kind: Kind = "choice"
    image: str | None = None
    """A data URL. Only a server's model can be shown one."""
    continuations: Continuations | None = None
    """A better prompt than multiple choice, for a backend that can score any text."""

    @property
    def labels(self) -> list[str]:
        """A single token for each option."""
        if self.kind == "yes_no":
            return ["Yes", "No"]
        return list(ascii_uppercase[: len(self.options)])

    def as_multiple_choice(self) -> Continuations:
        lines = [f"State: {self.state}", f"Question: {self.text}"]
        if self.kind == "yes_no":
            lines.append("Yes or No?")
        else:
            for label, (option, about) in zip(self.labels, self.options.items(), strict=True):
                lines.append(f"{label}. {option}: {about}" if about else f"{label}. {option}")
        messages = [Message("system", INSTRUCTIONS), Message("user", "\n".join(lines))]
        return Continuations(messages, [f"Answer: {label}" for label in self.labels])
