"""Replays, their figures, and drift.

    replay = run_replay(gate, Dataset.load(path, catalog))
    replay.report.action_accuracy       # from `replay.results` alone
    assess(gate, replay).status         # healthy, drift, broken or no_baseline
    History.of(gate).pin(replay.id)

The commands are built on these names. They are not part of the public API.
"""

from intent_gate.evaluation.assessment import assess
from intent_gate.evaluation.comparison import ACTION, NO_ACTION, Change, RunComparison, compare
from intent_gate.evaluation.dataset import Dataset
from intent_gate.evaluation.diagnosis import diagnose
from intent_gate.evaluation.drift import regressions
from intent_gate.evaluation.history import History
from intent_gate.evaluation.metrics import Figures, Report, measure
from intent_gate.evaluation.planner import Planner
from intent_gate.evaluation.records import Assessment, Replay, ReplaySummary
from intent_gate.evaluation.results import CaseResult
from intent_gate.evaluation.runner import job_name, run_replay
from intent_gate.evaluation.stats import Rate

__all__ = [
    "ACTION",
    "NO_ACTION",
    "Assessment",
    "CaseResult",
    "Change",
    "Dataset",
    "Figures",
    "History",
    "Planner",
    "Rate",
    "Replay",
    "ReplaySummary",
    "Report",
    "RunComparison",
    "assess",
    "compare",
    "diagnose",
    "job_name",
    "measure",
    "regressions",
    "run_replay",
]
