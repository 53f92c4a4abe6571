"""Everything that the library raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches

from intent_gate.text import printable

__all__ = [
    "ConfigError",
    "ExpiredTicket",
    "GateError",
    "ModelError",
    "NotPermitted",
    "Problem",
    "RateLimited",
    "RejectedTicket",
    "StaleTicket",
    "StandingNotPermitted",
    "StoreError",
    "TicketError",
    "UnapprovedTicket",
    "UnclaimedTicket",
    "UnknownApproval",
    "UnknownTicket",
    "UsageError",
    "UsedTicket",
]


class GateError(Exception):
    """The base of every error that intent-gate raises."""


class UsageError(GateError):
    """A call that cannot work as it was made."""


class ModelError(GateError):
    """A model could not be fetched, prepared or loaded."""


class StoreError(GateError):
    """The store could not be opened, read or written."""


class TicketError(GateError):
    """A ticket cannot be answered or run. The subclass says why."""


class UnknownTicket(TicketError):
    """The decision has no ticket in this store."""


class UnapprovedTicket(TicketError):
    """It still waits for a person's approval, or for a missing parameter."""


class UnclaimedTicket(TicketError):
    """It has no outcome to record, because nobody has claimed it."""


class ExpiredTicket(TicketError):
    """Its time ran out. Nobody said no."""


class RejectedTicket(TicketError):
    """A person said no."""


class StaleTicket(TicketError):
    """A newer ticket has replaced it, or the catalog or policy no longer lets it run."""


class UsedTicket(TicketError):
    """It has been claimed for execution already."""


class RateLimited(TicketError):
    """Running it now would exceed a rate limit or a budget. The ticket stays as it was."""

    def __init__(self, message: str, rule: str, retry_after: float | None) -> None:
        super().__init__(message, rule, retry_after)
        self.rule = rule
        self.retry_after = retry_after
        """Seconds until there is room; None when the plan alone is over the limit."""

    def __str__(self) -> str:
        return str(self.args[0])


class NotPermitted(TicketError):
    """The policy does not let this person approve it. The ticket stays as it was."""

    def __init__(self, sentence: str, rule: str | None) -> None:
        super().__init__(sentence, rule)
        self.sentence = sentence
        """What to tell the person."""
        self.rule = rule

    def __str__(self) -> str:
        return f"{self.sentence} (rule `{self.rule}`)" if self.rule else self.sentence


class StandingNotPermitted(NotPermitted):
    """The approval may not stand, or not for so long. A plain one would be taken."""

    def __str__(self) -> str:
        return super().__str__() + ("" if self.rule else " (no rule permits `standing` here)")


class UnknownApproval(TicketError):
    """No standing approval with this id is in force."""


@dataclass(frozen=True)
class Problem:
    """One fault in a file, where its author can find it."""

    where: str
    message: str
    hint: str | None = None

    def __str__(self) -> str:
        line = printable(f"{self.where}: {self.message}")
        return f"{line}\n  help: {printable(self.hint)}" if self.hint else line


class ConfigError(GateError):
    """A config, catalog, policy or dataset that cannot be used."""

    _SHOWN = 20

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[: self._SHOWN]]
        if len(self.problems) > self._SHOWN:
            lines.append(f"and {len(self.problems) - self._SHOWN} more")
        return "\n".join(lines)


class Failure(Exception):
    """How a stage gives up. It never reaches a caller: the pipeline turns it into `failed`."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


@contextmanager
def as_model_error() -> Iterator[None]:
    """For use of a model outside a decision, where no pipeline would catch a `Failure`."""
    try:
        yield
    except Failure as failure:
        raise ModelError(failure.detail) from None


def suggest(word: object, known: Iterable[str], closeness: float = 0.6) -> str | None:
    """A hint for a misspelt name: the nearest known one, or all of them if they are few."""
    names = {name.lower(): name for name in known}
    if near := get_close_matches(str(word).lower()[:100], names, n=1, cutoff=closeness):
        return f"did you mean `{names[near[0]]}`?"
    if 0 < len(names) <= 12:
        return "expected one of " + ", ".join(f"`{name}`" for name in names.values())
    return None
