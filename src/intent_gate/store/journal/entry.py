"""What goes into the journal beside a trace, and what comes out of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, TypedDict

from pydantic import Field

from intent_gate.decision import Decision, Record, Screening
from intent_gate.records import Call, Plan, Trace, ValidCall

Agreement = Literal[
    "agree",
    "planner_only",
    "gate_only",
    "different_actions",
    "different_parameters",
    "planner_failed",
    "gate_failed",
]
Part = Literal["text", "output", "parameters", "context"]


@dataclass(frozen=True, slots=True)
class Observation:
    """What a shadow learnt beyond the gate's verdict on the planner's plan."""

    planner_ms: float
    own: Trace | None = None
    agreement: Agreement | None = None
    dropped: int = 0


class Comparison(Record):
    """An observation as it is stored."""

    planner_ms: float
    own: Decision | None = None
    """The gate's decision on its own plan; None for a gate without a model."""
    agreement: Agreement | None = None
    dropped: int = 0
    """Calls that the shadow dropped since it wrote its previous entry."""


class Event(Record):
    """Something that befell a decision after it was made."""

    kind: str
    at: datetime
    by: str | None = None
    detail: dict[str, Any] = Field(default_factory=dict)


class Entry(Decision):
    """A decision with its evidence, as far as the privacy settings let it be kept."""

    seq: int = 0
    """Grows in the order in which entries were committed."""
    text: str | None = None
    output: str | None = None
    context: dict[str, Any] = Field(default_factory=dict)
    suppressed: tuple[Call, ...] = ()
    screening: Screening | None = None
    parsed: bool | None = None
    attempts: int = 0
    tokens: int = 0
    judged_at: datetime | None = None
    """The time that the policy saw; None when it was not asked."""
    grounded: bool = False
    """Whether there was an utterance, even if it was not kept."""
    redacted: tuple[Part, ...] = ()
    """The parts that differ from what the gate saw. Empty when the entry is exact."""
    asked_by: str | None = None
    shadow: Comparison | None = None
    events: tuple[Event, ...] = ()

    @property
    def decision(self) -> Decision:
        return Decision(**{name: getattr(self, name) for name in Decision.model_fields})

    @property
    def plan(self) -> Plan | None:
        """What the policy judged. Judge it again only if `plan_is_exact`."""
        if self.judged_at is None or not self.steps:
            return None
        return Plan(
            calls=tuple(map(ValidCall.of, self.steps)),
            source=self.source,
            at=self.judged_at,
            confidence=self.confidence,
            repairs=self.repairs,
            context=self.context,
            grounded=self.grounded,
        )

    @property
    def is_revision(self) -> bool:
        """Nobody parsed a revision's steps. Its text has the new values added to it."""
        return bool(self.steps) and self.parsed is None

    @property
    def plan_is_exact(self) -> bool:
        return "parameters" not in self.redacted and "context" not in self.redacted


class Filter(TypedDict, total=False):
    """Which entries to read. All that is given must hold; a list of values means any of them."""

    id: str | None
    since: datetime | None
    until: datetime | None
    """Exclusive."""
    mode: str | Sequence[str] | None
    source: str | Sequence[str] | None
    verdict: str | Sequence[str] | None
    reason: str | Sequence[str] | None
    rule: str | Sequence[str] | None
    action: str | Sequence[str] | None
    """Among the steps, or the steps that the screen suppressed."""
    agreement: str | Sequence[str] | None
    event: str | Sequence[str] | None
    """The kind of an event that the decision has, such as `rejected`."""
