"""Understanding a person's reply to a ticket: by rule, in English, and with no model."""

from intent_gate.approvals.spoken.hearing import hear
from intent_gate.approvals.spoken.slots import Changes

__all__ = ["Changes", "hear"]
