"""A gate between a planner and a small model: silent on talk, strict about what may run."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from intent_gate.errors import (
    ConfigError,
    GateError,
    ModelError,
    StoreError,
    TicketError,
    UsageError,
)

if TYPE_CHECKING:
    from intent_gate.approvals.records import (
        Answer,
        Handout,
        Outcome,
        StandingApproval,
        StepOutcome,
        Ticket,
    )
    from intent_gate.catalog import Catalog
    from intent_gate.conversation import Exchange
    from intent_gate.decision import Decision, Health, Screening, Step
    from intent_gate.gate import Gate

__all__ = [
    "Answer",
    "Catalog",
    "ConfigError",
    "Decision",
    "Exchange",
    "Gate",
    "GateError",
    "Handout",
    "Health",
    "ModelError",
    "Outcome",
    "Screening",
    "StandingApproval",
    "Step",
    "StepOutcome",
    "StoreError",
    "Ticket",
    "TicketError",
    "UsageError",
]

_HOMES = {
    "Answer": "approvals.records",
    "Catalog": "catalog",
    "Exchange": "conversation",
    "Gate": "gate",
    "Handout": "approvals.records",
    "Outcome": "approvals.records",
    "StandingApproval": "approvals.records",
    "StepOutcome": "approvals.records",
    "Ticket": "approvals.records",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `import intent_gate` and `--help` are instant.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'decision')}"), name)
