"""The replay and drift check on a schedule, with its alarms, metrics and report."""

from intent_gate.nightly.result import NightlyResult
from intent_gate.nightly.scheduler import Nightly

__all__ = ["Nightly", "NightlyResult"]
