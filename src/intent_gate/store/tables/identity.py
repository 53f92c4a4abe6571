"""The store's id and count of writes, which show that it was replaced or restored."""

from sqlalchemy import BigInteger, Column, Table, Text

from intent_gate.store.schema import metadata

# One row, which the migration adds.
identity = Table(
    "ig_identity",
    metadata,
    Column("id", Text, primary_key=True),
    Column("writes", BigInteger, nullable=False),
)
