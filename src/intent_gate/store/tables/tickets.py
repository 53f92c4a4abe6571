"""Tickets, what they have used of each limit, standing approvals, and the clock that all go by.

Times here are seconds on that clock, which never runs backwards (see approvals/clock.py).
"""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from intent_gate.store.schema import Json, UtcDateTime, metadata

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
    Column("asked_by", Text),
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
    # What the step took from a budget, in decimal digits. NULL for a rate limit.
    Column("amount", Text),
    Index(None, "counter", "used"),
)

# A row is deleted when its approval is revoked or has expired. The journal keeps its history.
standing = Table(
    "ig_standing_approvals",
    metadata,
    Column("id", Text, primary_key=True),
    # Of the person, the action's definition and the exact arguments.
    Column("fingerprint", Text, nullable=False, unique=True),
    Column("action", Text, nullable=False),
    # The arguments as the journal's privacy settings allow them to be kept.
    Column("kept", Json, nullable=False),
    Column("person", Text, nullable=False, index=True),
    Column("granted_by", Text, nullable=False),
    Column("ticket", Text, nullable=False),
    Column("granted_at", UtcDateTime, nullable=False),
    Column("created", Double, nullable=False),
    Column("deadline", Double, nullable=False, index=True),
    Column("uses", Integer, nullable=False),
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
