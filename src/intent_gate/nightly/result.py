"""The result of a run of the nightly job."""

import os
from datetime import UTC, datetime

from pydantic import Field

from intent_gate.config.nightly import NightlyStatus
from intent_gate.decision import Record
from intent_gate.evaluation.records import Diagnosis


class NightlyResult(Record):
    """The same fields go to the log, to the webhook and to `--json`."""

    id: str = Field(default_factory=lambda: os.urandom(12).hex())
    """The same in every delivery, so that a receiver can drop a repeat."""
    name: str
    status: NightlyStatus
    diagnosis: Diagnosis | None = None
    """Finer than the status, for a run that came to a replay."""
    text: str
    """For a person to read: the alarm, or what stands in its place."""
    run: int | None = None
    """The stored replay, if it came to one."""
    started_at: datetime
    finished_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    no_action_accuracy: float | None = None
    action_accuracy: float | None = None
    wrong_unasked: int | None = None
    """Cases in which a wrong action would run without a question."""
    wrong_plan_offered: float | None = None
    right_plan_held_back: float | None = None
