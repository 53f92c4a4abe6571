"""The keys of replays and drift alarms."""

from pathlib import Path

from pydantic import Field, JsonValue

from intent_gate.config.document import FilePath, Seconds, Section
from intent_gate.decision import MODEL_SOURCE


class Floors(Section):
    """Shares that a replay must reach, whatever its baseline scored. 0 turns one off."""

    no_action_accuracy: float = Field(0.7, ge=0, le=1)
    action_accuracy: float = Field(0.5, ge=0, le=1)
    right_parameters: float = Field(0, ge=0, le=1)
    right_destination: float = Field(0, ge=0, le=1)


class TrafficConfig(Section):
    """How recent live traffic is compared with what came before it."""

    recent: Seconds = 7 * 86400
    earlier: Seconds = 28 * 86400
    """The window that ends where the recent one starts."""
    shift: float = Field(0.05, gt=0, le=1)
    """The smallest change in a share, or in mean confidence, that is worth an alarm."""
    at_least: int = Field(100, ge=2)
    """How many decisions each window needs before the two are compared."""


class ReplayConfig(Section):
    dataset: FilePath | None = None
    """What to replay when no dataset is named. By default, the curated set."""
    labels: FilePath = Path("labels.jsonl")
    """The dataset that `review` and the inbox add to."""
    source: str = Field(MODEL_SOURCE, min_length=1)
    """The source of your own planner's plans, as it is live."""
    context: dict[str, JsonValue] = Field(default_factory=dict)
    """What the policy is given as `context` for every case."""
    false_alarms: float = Field(0.01, gt=0, le=0.5)
    """The share of unchanged runs in which the paired tests may raise an alarm by chance."""
    floors: Floors = Floors()
    traffic: TrafficConfig | None = TrafficConfig()
    """null leaves live traffic out of the drift check."""
    max_runs: int = Field(30, ge=1)
    """How many runs to keep of each job on each dataset, beside the pinned one."""
