"""The bodies and queries of requests. They mirror the arguments of the gate's methods."""

from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StrictFloat, StrictInt

from intent_gate.approvals.arguments import MAX_LABEL
from intent_gate.approvals.records import State, Status
from intent_gate.decision import MODEL_SOURCE
from intent_gate.service.tokens import MAX_NAME

Label = Annotated[str, Field(min_length=1, max_length=MAX_LABEL - MAX_NAME - 1)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class _Asking(Body):
    context: dict[str, Any] | None = None
    """Facts that the client vouches for, which the policy can test."""
    by: Label | None = None
    """The person who asks. It is recorded under the token's name, as `tablet/ana`."""
    now: AwareDatetime | None = None
    """The time against which "tomorrow" is read. By default, the server's."""


class _Deciding(_Asking):
    session: Label | None = None
    """A new ticket closes the open question of its session."""
    key: Label | None = None
    """A retry with the same key gets the same decision."""


class PlanBody(_Deciding):
    text: str
    """What the person said."""


class CheckBody(_Deciding):
    output: Any
    """What your planner wrote: raw text, an object or a list."""
    text: str | None = None
    """What the person said."""
    source: Label = MODEL_SOURCE
    """Where the plan came from, as the policy names it."""


class ConverseBody(_Asking):
    text: str
    """What the person said."""
    session: Label
    """The conversation that it belongs to."""


class Answering(Body):
    by: str | None = None
    """Has no effect: the token's name is recorded."""


class ApproveBody(Answering):
    standing: str | StrictFloat | None = None
    """`always`, or a length of time such as `7d`, to cover the same request in future."""


class ReviseBody(Answering):
    parameters: dict[str, Any]
    """The new values. null removes one."""
    step: StrictInt = 0
    """Which step, counted from 0."""


class StepReport(BaseModel):
    """Other keys, such as a result or an error's text, are not kept."""

    status: Status


class OutcomeBody(Body):
    steps: list[StepReport]
    """One for each step of the claim, in order."""


class WaitQuery(Body):
    wait: float = Field(0, ge=0, le=60)
    """Seconds to wait for a change."""


class TicketsQuery(WaitQuery):
    states: list[State] | None = None
    """By default, those that have not ended."""
    session: Label | None = None
    """Only this session's."""
    limit: int = Field(100, ge=1, le=500)
    """The size of a page."""
    after: str | None = None
    """The last id of the page before."""


class StandingQuery(Body):
    person: str | None = None
    """Only this asker's."""
