"""Watching a planner, or a second policy, without a say in what happens."""

from intent_gate.shadow.shadow import Shadow

__all__ = ["Shadow"]
