"""Who may call the HTTP service, and how far its webhook has come."""

from sqlalchemy import Boolean, Column, Table, Text

from intent_gate.store.schema import UtcDateTime, metadata

# A row is deleted when its token is revoked.
tokens = Table(
    "ig_tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("may_confirm", Boolean, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
)

# At most one row: the newest ticket that a worker has taken on to announce.
announced = Table("ig_announced", metadata, Column("ticket", Text, primary_key=True))
