"""Tickets, what they have used of each rate limit, and the clock that both go by.

Times here are seconds on that clock, which never runs backwards (see approvals/clock.py).
"""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from intent_gate.store.schema import Json, metadata

tickets = Table(
    "ig_tickets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("state", Text, nullable=False),
    Column("session", Text),
    Column("key_digest", Text, unique=True),
    Column("input_digest", Text),
    # The decision as the journal's privacy settings allow it to be kept.
    Column("kept", Json, nullable=False),
    # The exact decision, utterance and context. Erased when the ticket ends.
    Column("exact", Json),
    # Each step's status and error, from the claim on.
    Column("progress", Json),
    Column("answered_by", Text),
    Column("note", Text),
    Column("replaced_by", Text),
    Column("created", Double, nullable=False),
    Column("deadline", Double, nullable=False),
    Column("ended", Double, index=True),
    Index(None, "state", "deadline"),
    Index(None, "state", "created", "id"),
    Index(None, "session", "state", "created", "id"),
)

uses = Table(
    "ig_quota_uses",
    metadata,
    Column("ticket", Text, primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("counter", Text, primary_key=True),
    Column("used", Double, nullable=False),
    Column("spent", Double, nullable=False, index=True),
    Index(None, "counter", "used"),
)

clock = Table(
    "ig_clock",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("wall", Double, nullable=False),
    Column("lead", Double, nullable=False),
    Column("boot", Text, nullable=False),
    Column("uptime", Double, nullable=False),
)
