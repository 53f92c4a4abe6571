"""The runs of the nightly job. An unfinished row is a claim, and a finished one its result."""

from sqlalchemy import Boolean, Column, Double, Integer, Table, Text

from intent_gate.store.schema import Json, Serial, UtcDateTime, metadata

nights = Table(
    "ig_nightly",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("name", Text, nullable=False, index=True),
    Column("due_at", UtcDateTime, nullable=False),
    Column("owner", Text),  # null once a scheduler has handed an unfinished run back
    Column("renewed", Double, nullable=False),  # this and `send_after` are on the store's clock
    Column("kills", Integer, nullable=False, default=0),
    Column("status", Text),  # null until it has finished
    Column("result", Json),
    Column("delivered", Boolean),  # null when there is nothing to deliver
    Column("send_after", Double),
    sqlite_autoincrement=True,
)
