"""Replays, and the result of each of their cases."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from intent_gate.store.schema import Json, Serial, UtcDateTime, metadata

replays = Table(
    "ig_replays",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("job", Text, nullable=False),
    Column("dataset", Text, nullable=False),
    Column("fingerprints", Json, nullable=False),
    Column("cases", Integer, nullable=False),
    Column("notes", Json, nullable=False),
    Column("started_at", UtcDateTime, nullable=False),
    Column("finished_at", UtcDateTime),
    Column("pinned_at", UtcDateTime),
    Column("broken", Json),  # a sentence, but one that may quote a NUL, which TEXT refuses
    Column("figures", Json),
    Column("assessment", Json),
    sqlite_autoincrement=True,  # an alarm names a run by its id, so pruning must not free it
)

replay_cases = Table(
    "ig_replay_cases",
    metadata,
    Column("replay_id", Serial, ForeignKey(replays.c.id), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("result", Json, nullable=False),
)
