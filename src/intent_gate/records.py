"""The records that pass between stages, none of which may import another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from math import prod
from typing import Any, Literal, Self

from intent_gate.decision import Decision, Risk, Screening, Step


@dataclass(frozen=True, slots=True)
class Call:
    """An action and its parameters as a planner wrote them. Nothing is checked yet."""

    action: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    call_id: str | None = None
    untyped: bool = False
    """The dialect has text alone, so the schema decides each value's type."""
    beside: tuple[str, ...] = ()
    """Other keys that stood next to the parameters."""


@dataclass(frozen=True, slots=True)
class Recovered:
    """The calls in an output. None at all is the planner's own choice to do nothing."""

    calls: tuple[Call, ...]
    repairs: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ValidCall:
    """A call that its schema accepts, apart from what is `missing`."""

    action: str
    parameters: Mapping[str, Any]
    risk: Risk
    missing: tuple[str, ...] = ()
    ungrounded: tuple[str, ...] = ()
    pasted: tuple[str, ...] = ()
    call_id: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """`parameters` after defaults and conversions. The policy judges these."""
    questions: Mapping[str, str] = field(default_factory=dict)
    unclear: Mapping[str, str] = field(default_factory=dict)
    carried: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.arguments:
            object.__setattr__(self, "arguments", self.parameters)

    @classmethod
    def of(cls, step: Step) -> Self:
        return cls(**{each.name: getattr(step, each.name) for each in fields(cls)})


@dataclass(frozen=True, slots=True)
class Plan:
    """All that a policy can see."""

    calls: tuple[ValidCall, ...]
    source: str
    at: datetime
    confidence: float | None = None
    repairs: tuple[str, ...] = ()
    context: Mapping[str, Any] = field(default_factory=dict)
    grounded: bool = False
    """Whether there was an utterance. Without one, `ungrounded` and `pasted` are unknown."""


@dataclass(frozen=True, slots=True)
class Quota:
    """A rate limit that a step counts against when it runs."""

    rule: str
    bucket: str
    """What is counted together: "" for everyone, or the value of the rule's context key."""
    count: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Spending:
    """What a step takes from a budget when it runs."""

    rule: str
    bucket: str
    parameter: str
    amount: float
    most: float
    seconds: float


@dataclass(frozen=True, slots=True)
class Ruling:
    """The policy's answer for one step."""

    verdict: Literal["allow", "confirm", "deny"]
    rule: str | None = None
    message: str | None = None
    quotas: tuple[Quota, ...] = ()
    spendings: tuple[Spending, ...] = ()


@dataclass(frozen=True, slots=True)
class Request:
    """One utterance or output on its way into the pipeline."""

    text: str | None
    source: str
    context: Mapping[str, Any] = field(default_factory=dict)
    background: bool = False
    """Background work waits for the model until no live call wants it."""
    holds_secret: bool = False
    """The text may hold a sensitive value that was edited away, so no mask could look for it."""
    replaced: tuple[Call, ...] = ()
    """Values that were edited away. They are as private as those that took their place."""
    by: str | None = None
    """Who is asking."""
    now: datetime | None = None
    """What "tomorrow" is counted from. None for the clock."""
    last: tuple[Step, ...] = ()
    """The session's last plan, if it is recent enough for a follow-up."""


@dataclass(frozen=True, slots=True)
class Route:
    """One request within an utterance, and the actions that it may be asking for."""

    text: str
    candidates: tuple[tuple[str, float], ...]
    """Actions with their probabilities, likeliest first."""
    follows: Step | None = None
    """The step that it continues, if it is a follow-up."""


@dataclass(frozen=True, slots=True)
class Heard:
    """A step as the reader made it of a person's words. Nothing is checked yet."""

    action: str
    parameters: Mapping[str, Any]
    questions: Mapping[str, str] = field(default_factory=dict)
    """For each parameter whose words gave no single value."""
    unclear: Mapping[str, str] = field(default_factory=dict)
    """Those words."""
    said: tuple[str, ...] = ()
    """Parameters whose value comes from the person's words, though it may be spelt otherwise."""
    carried: tuple[str, ...] = ()
    unheeded: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Reading:
    """A screening, with what the later stages need from it."""

    screening: Screening
    routes: tuple[Route, ...] = ()
    unsupported: tuple[str, ...] = ()
    """Requests beside the routes that no action serves."""
    follow_up: float = 0
    """The probability that it continues something, though there is no plan for it to continue."""

    def confidence_in(self, actions: Sequence[str]) -> float | None:
        """The probability that just these actions, in this order, were asked for."""
        screening = self.screening
        if screening.confidence is None:
            return None
        if len(actions) == len(self.routes):
            pairs = zip(self.routes, actions, strict=True)
            return prod(dict(route.candidates).get(action, 0) for route, action in pairs)
        # Another number of steps than the screen heard can be right only if the screen is wrong.
        chances = [screening.probabilities.get(action, 0) for action in actions or ["none"]]
        return min(1 - screening.confidence, *chances)


@dataclass(frozen=True, slots=True)
class Trace:
    """A decision with its evidence: what the journal records and a replay scores."""

    decision: Decision
    request: Request
    output: str | None = None
    """The raw output, as text; None when nothing was generated."""
    plan: Plan | None = None
    """What the policy judged; None when it was not asked."""
    suppressed: tuple[Call, ...] = ()
    """A planner's calls that the screen overruled."""
    screening: Screening | None = None
    parsed: bool | None = None
    """Whether calls, or an empty plan, could be read from the output; None without output."""
    attempts: int = 0
    tokens: int = 0
    """How many tokens the model generated."""
