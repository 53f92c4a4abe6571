"""The records that a gate hands to its caller."""

import os
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from intent_gate.frozen import freeze

Verdict = Literal["no_action", "allow", "confirm", "clarify", "deny", "failed"]
Risk = Literal["read", "write", "destructive"]
Mode = Literal["enforce", "shadow", "replay", "batch"]

MODEL_SOURCE = "cognitive.intent"
"""The source of plans that a language model made up from an utterance."""

STANDING_REASON = "standing_approval"
"""The reason of an `allow` that would have been `confirm`, but for a standing approval."""

STRICTNESS: dict[Verdict, int] = {"allow": 0, "confirm": 1, "clarify": 2, "deny": 3, "failed": 4}


def new_id(now: datetime) -> str:
    """The time, then 96 random bits. Wholly random ids would scatter writes over a large index."""
    return f"{int(now.timestamp()):08x}{os.urandom(12).hex()}"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Step(Record):
    """One action of a plan, validated and judged."""

    action: str
    parameters: Annotated[dict[str, Any], AfterValidator(freeze)]
    """What the planner gave, and no more."""
    verdict: Verdict
    risk: Risk
    rule: str | None = None
    """The policy rule behind the verdict; None when the source's default held."""
    missing: tuple[str, ...] = ()
    """Required parameters that were not said."""
    ungrounded: tuple[str, ...] = ()
    """Parameters whose value does not occur in the utterance."""
    pasted: tuple[str, ...] = ()
    """Parameters that hold the whole utterance."""
    call_id: str | None = None
    arguments: Annotated[dict[str, Any], AfterValidator(freeze)] = Field(default_factory=dict)
    """What is judged, shown and run: `parameters`, after defaults and conversions."""
    questions: Annotated[dict[str, str], AfterValidator(freeze)] = Field(default_factory=dict)
    """For a parameter in `missing` whose words were unclear, the question that says why."""
    unclear: Annotated[dict[str, str], AfterValidator(freeze)] = Field(default_factory=dict)
    """Those words, which an answer may complete."""
    carried: tuple[str, ...] = ()
    """Parameters whose value was carried over from the session's last plan."""
    standing: str | None = None
    """The id of the standing approval that made this step `allow`."""

    def model_post_init(self, _: Any, /) -> None:
        if "arguments" not in self.model_fields_set:  # as in a record of store format 1
            self.__dict__["arguments"] = self.parameters


class Decision(Record):
    """What the gate made of one utterance, or of one output of a planner."""

    id: str
    verdict: Verdict
    reason: str
    """A stable code, for programs."""
    message: str
    """A sentence to show or speak. The gate writes it, never the model."""
    steps: tuple[Step, ...] = ()
    confidence: float | None = None
    """The calibrated probability that these actions, or none, are what was asked for."""
    source: str
    mode: Mode
    rule: str | None = None
    """The rule of the strictest step."""
    policy: str
    """The digest of the policy that was in force."""
    created_at: datetime
    expires_at: datetime | None = None
    """When the ticket lapses; None when there is no ticket."""
    repairs: tuple[str, ...] = ()
    timings: dict[str, float] = Field(default_factory=dict)
    """Milliseconds in each stage that ran, and their `total`."""
    unheeded: tuple[str, ...] = ()
    """Words that change the request, and that the steps do not honour."""


class Screening(Record):
    """What the screen makes of an utterance."""

    abstain: bool
    reason: Literal["request", "conversation", "unsupported", "other_language", "screen_off"]
    actions: tuple[str, ...] = ()
    """The actions most likely asked for, in order; empty when the screen cannot tell."""
    probabilities: dict[str, float] = Field(default_factory=dict)
    """For each action, and for `none`. They add up to 1."""
    confidence: float | None = None
    """The probability that `actions`, or the abstention, is right; None when not calibrated."""
    probed: bool = False
    """Whether the language model was consulted."""


class Condition(Record):
    """The state of one part of a gate."""

    ok: bool
    detail: str


class Health(Record):
    ok: bool
    parts: dict[str, Condition]
