"""What a caller is told about tickets, answers and executions."""

from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field, computed_field

from intent_gate.decision import Decision, Record, Step

State = Literal[
    "incomplete",
    "pending",
    "allowed",
    "approved",
    "claimed",
    "done",
    "failed",
    "rejected",
    "expired",
    "stale",
]
Status = Literal["done", "failed", "skipped", "unknown"]

WAITING: tuple[State, ...] = ("incomplete", "pending")
"""A person's answer is needed."""
OPEN: tuple[State, ...] = (*WAITING, "allowed", "approved")
"""It may yet run."""


class StepOutcome(Record):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    action: str
    status: Status
    """`unknown` from the claim until the outcome is recorded, or a person resolves it."""
    result: Any = None
    """What the handler returned. It is never stored."""
    error: str | None = None
    """What the handler raised, or why the step was skipped."""
    exception: BaseException | None = Field(None, exclude=True, repr=False)
    call_id: str | None = None


class Outcome(Record):
    """What came of executing a ticket."""

    id: str
    steps: tuple[StepOutcome, ...]
    recorded: bool
    """False when the store failed after the claim. It then shows these steps as `unknown`."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(step.status == "done" for step in self.steps)


class Handout(Record):
    """The steps of a claimed ticket, for a caller that runs them itself."""

    id: str
    steps: tuple[Step, ...]
    """Run each `action` with its `arguments`, in order, and stop at the first that fails."""
    seconds_left: float
    """Begin no step later than this."""


class Ticket(Record):
    """A decision, and what has become of it."""

    decision: Decision
    state: State
    session: str | None = None
    by: str | None = None
    """Who approved, rejected or revised it."""
    note: str | None = None
    """Why it is stale."""
    replaced_by: str | None = None
    """The id of the decision that a revision made of it."""
    steps: tuple[StepOutcome, ...] = ()
    """Empty until it is claimed."""
    asked_by: str | None = None
    """Who asked for it. A revision keeps this."""


class StandingApproval(Record):
    """Leave for one person to have one action run with the same values, without being asked."""

    id: str
    action: str
    arguments: dict[str, Any]
    """As the journal's privacy settings allow them to be kept."""
    person: str
    """Whose requests it covers."""
    by: str
    """Who granted it."""
    ticket: str
    """The id of the decision with whose approval it was granted, or last renewed."""
    granted_at: datetime
    expires_at: datetime
    uses: int
    """How many times a step was claimed under it."""


class Answer(Record):
    """What a person's reply did to a ticket."""

    kind: Literal["approved", "rejected", "revised", "unclear", "unrelated"]
    decision: Decision
    """The new decision after `revised`; otherwise the one that was answered."""
    message: str
    """A sentence to show or speak."""
