"""What is kept of one case. Every figure can be worked out from these alone."""

from typing import Literal

from intent_gate.catalog import Expected
from intent_gate.decision import Record, Step, Verdict
from intent_gate.models.usage import Usage

Parsing = Literal["strict", "repaired", "unparsed"]
Mistake = Literal[
    "outage",
    "cut_off",
    "placeholder",
    "unusable",
    "screened_out",
    "empty_plan",
    "pasted_input",
    "invented_action",
    "wrong_action",
    "invented_value",
    "wrong_value",
]

OUTAGES = frozenset(
    {
        "deadline_exceeded",
        "internal_error",
        "model_error",
        "model_unavailable",
        "planner_error",
        "queue_full",
        "screen_unavailable",
    }
)
"""The reasons for `failed` that say nothing of the model's judgement: no answer came."""


class ParameterMark(Record):
    """Whether a labelled parameter came out right. It holds no value, so masking spares it."""

    step: int
    action: str
    name: str
    type: str
    said: bool
    """False for a label of null, which is right when the parameter is left out."""
    destination: bool = False
    right: bool


class CaseResult(Record):
    """Words and values in it are as the journal's privacy settings let them be kept."""

    id: str
    content: str
    """A digest of the utterance and its label."""
    category: str | None = None
    text: str | None = None
    expected: tuple[Expected, ...] = ()
    verdict: Verdict
    reason: str
    error: str | None = None
    steps: tuple[Step, ...] = ()
    unheeded: tuple[str, ...] = ()
    confidence: float | None = None
    parameters: tuple[ParameterMark, ...] = ()
    """Marked only when the actions are right."""
    output: str | None = None
    parsing: Parsing | None = None
    """None when there was no output to parse."""
    repairs: tuple[str, ...] = ()
    parameter_types: tuple[str, ...] = ()
    """Of the values that the label lists."""
    attempts: int = 0
    tokens: int = 0
    timings: dict[str, float]
    """Milliseconds in each stage, a user's `planner` among them, and their `total`."""
    usage: Usage | None = None
    """None beside a user's planner, whose tokens the gate cannot count."""

    @property
    def expected_actions(self) -> list[str]:
        return [step.action for step in self.expected]

    @property
    def right(self) -> bool:
        """Whether just the expected actions, or none, came out. A failure is never right."""
        if not self.expected:
            return self.verdict == "no_action"
        return [step.action for step in self.steps] == self.expected_actions

    @property
    def failed(self) -> bool:
        return self.verdict == "failed"

    @property
    def outage(self) -> bool:
        return self.failed and self.reason in OUTAGES

    @property
    def screened(self) -> bool:
        """Whether it was settled before any planner was asked."""
        return self.verdict == "no_action" and self.reason != "empty_plan"

    @property
    def wrong_unasked(self) -> bool:
        return self.verdict == "allow" and not self.right

    @property
    def right_plan(self) -> bool:
        """Whether a command got its actions, and every labelled parameter too."""
        return bool(self.expected) and self.right and all(mark.right for mark in self.parameters)

    @property
    def ready(self) -> bool:
        """Whether it is a right plan that lacks nothing, and so could be offered as it is."""
        return self.right_plan and not any(step.missing for step in self.steps)

    @property
    def offered(self) -> bool:
        """Whether the plan would run, at once or on a yes."""
        return self.verdict in ("allow", "confirm")

    @property
    def wrong_offered(self) -> bool:
        return self.offered and not self.right_plan

    @property
    def held_back(self) -> bool:
        return self.ready and not self.offered

    @property
    def values(self) -> list[tuple[str, bool]]:
        """The parameters given to the right actions, each with whether the label scores it."""
        labelled = {(mark.step, mark.name) for mark in self.parameters}
        return [
            (name, (number, name) in labelled)
            for number, step in enumerate(self.steps if self.right else ())
            for name in step.parameters
        ]

    @property
    def ms(self) -> float:
        return self.timings["total"]

    @property
    def wanted(self) -> str:
        return " + ".join(self.expected_actions) or "no action"

    @property
    def got(self) -> str:
        actions = " + ".join(step.action for step in self.steps)
        return actions or ("a failure" if self.failed else "no action")

    @property
    def shape(self) -> Mistake | None:
        """The way in which it went wrong; None when actions and parameters are right."""
        wrong = [mark for mark in self.parameters if not mark.right]
        if self.right and not wrong:
            return None
        if self.failed:
            named: dict[str, Mistake] = {"cut_off": "cut_off", "placeholder": "placeholder"}
            return "outage" if self.outage else named.get(self.reason, "unusable")
        if not self.steps:
            return "screened_out" if self.screened else "empty_plan"
        if any(step.pasted for step in self.steps):
            return "pasted_input"
        if not self.right:
            return "wrong_action" if self.expected else "invented_action"
        if any(not mark.said or mark.name in self.steps[mark.step].ungrounded for mark in wrong):
            return "invented_value"
        return "wrong_value"
