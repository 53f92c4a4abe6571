"""The journal: a row for each decision, and a row for each of its later events."""

from sqlalchemy import BigInteger, Column, Float, Index, Integer, Table, Text

from intent_gate.store.schema import Json, Serial, UtcDateTime, metadata

# `record` holds the whole entry. The other columns repeat what queries filter and count by, and
# never hold private text.
decisions = Table(
    "ig_journal",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("created_at", UtcDateTime, nullable=False),
    Column("expires_at", UtcDateTime),
    Column("mode", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("rule", Text),
    Column("actions", Text, nullable=False),  # each name with a space on both sides
    Column("confidence", Float),
    Column("suppressed", Integer, nullable=False),
    Column("gate_ms", Float, nullable=False),
    Column("agreement", Text),
    Column("own_verdict", Text),
    Column("own_ms", Float),
    Column("planner_ms", Float),
    Column("dropped", Integer, nullable=False),
    Column("size", Integer, nullable=False),
    Column("record", Json, nullable=False),
    Index(None, "created_at", "seq"),
    sqlite_autoincrement=True,  # a follower's place must stay valid when the last row is pruned
)

# No foreign key: another process may answer a decision whose row retention has taken.
events = Table(
    "ig_journal_events",
    metadata,
    Column("seq", Serial, primary_key=True),
    Column("decision_id", Text, nullable=False, index=True),
    Column("created_at", UtcDateTime, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("actor", Text),
    Column("size", Integer, nullable=False),
    Column("detail", Json, nullable=False),
)

# One row with the sum of both tables' `size`, so that retention never has to scan them.
usage = Table(
    "ig_journal_usage",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("size", BigInteger, nullable=False),
)
