"""The record of decisions. Only `reader`, `retention`, `rows` and `writer` import SQLAlchemy."""

from intent_gate.store.journal.entry import Agreement, Comparison, Entry, Event, Filter, Observation
from intent_gate.store.journal.journal import Journal
from intent_gate.store.journal.masking import Masker

__all__ = [
    "Agreement",
    "Comparison",
    "Entry",
    "Event",
    "Filter",
    "Journal",
    "Masker",
    "Observation",
]
