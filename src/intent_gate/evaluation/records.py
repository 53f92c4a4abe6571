"""A replay, and what was made of it."""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Literal

from intent_gate.decision import Record
from intent_gate.evaluation.comparison import Change, TimeChange
from intent_gate.evaluation.metrics import Figures, Report, measure
from intent_gate.evaluation.results import CaseResult

Status = Literal["healthy", "drift", "broken", "no_baseline"]
Diagnosis = Literal[Status, "worse", "too_few_cases", "below_floor"]
"""Finer than a status: `healthy` may be `worse` or `too_few_cases`, and `drift` `below_floor`."""


class Finding(Record):
    """One reason for an alarm."""

    kind: Literal["fall", "zero", "floor", "traffic"]
    name: str
    """The figure or the slice."""
    detail: str


class Assessment(Record):
    status: Status
    """Whether there is an alarm. Exit codes, webhooks and log levels follow it."""
    diagnosis: Diagnosis | None = None
    """None if an earlier version stored it. `diagnose` works it out for any assessment."""
    text: str
    """For a person to read: the alarm, or what stands in its place. Every line is printable."""
    findings: tuple[Finding, ...] = ()
    """Floors and live traffic need no baseline, so `no_baseline` may have findings too."""
    baseline: int | None = None
    cases: int = 0
    common: int = 0
    """How many cases were compared."""
    changes: tuple[Change, ...] = ()
    """Both accuracies, and whatever else moved."""
    times: tuple[TimeChange, ...] = ()
    unasked: tuple[str, ...] = ()
    """The ids of cases in which a wrong action would run unasked, and would not have before."""
    flipped: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    """The names of the fingerprints that differ from the baseline's."""


class ReplaySummary(Record):
    """A replay without its cases."""

    id: int | None = None
    """None when it is not stored."""
    job: str
    dataset: str
    fingerprints: dict[str, str]
    cases: int
    """In the dataset. A replay that was stopped or broken may have fewer results."""
    notes: tuple[str, ...] = ()
    started_at: datetime
    finished_at: datetime | None = None
    pinned_at: datetime | None = None
    broken: str | None = None
    """Why the figures say nothing about quality."""
    figures: Figures | None = None
    """As they were when it finished. `Replay.report` works them out anew."""
    assessment: Assessment | None = None

    @property
    def unusable(self) -> str | None:
        """Why it can be neither judged nor pinned."""
        return self.broken or (None if self.finished_at else "it has not finished")

    def superseded_by(self, runs: Iterable["ReplaySummary"]) -> "ReplaySummary | None":
        """The last to finish of the runs of its job on its dataset, unless it is that run."""
        ends = {
            run.finished_at: run
            for run in runs
            if run.finished_at and (run.job, run.dataset) == (self.job, self.dataset)
        }
        last = ends[max(ends)] if ends else self
        return None if last.id == self.id else last


class Replay(ReplaySummary):
    results: tuple[CaseResult, ...] = ()

    @cached_property
    def report(self) -> Report:
        return measure(self.results)
