"""Format 2. After an edit, remake its test store: `python tests/store/make_fixture.py`."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _identify_the_store()
    _index_tickets_by_age()
    _add_askers_and_amounts()
    _add_standing_approvals()
    _add_the_service()


def _identify_the_store() -> None:
    identity = op.create_table(
        "ig_identity",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("writes", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("ig_identity_pk")),
    )
    op.bulk_insert(identity, [{"id": uuid4().hex, "writes": 0}])


def _index_tickets_by_age() -> None:
    op.drop_index(op.f("ig_tickets_session_state_ix"), "ig_tickets")
    for columns in (["state", "created", "id"], ["session", "state", "created", "id"]):
        op.create_index(op.f(f"ig_tickets_{'_'.join(columns)}_ix"), "ig_tickets", columns)


def _add_askers_and_amounts() -> None:
    op.add_column("ig_tickets", sa.Column("asked_by", sa.Text()))
    op.add_column("ig_quota_uses", sa.Column("amount", sa.Text()))


def _add_standing_approvals() -> None:
    name = "ig_standing_approvals"
    texts = "id", "fingerprint", "action", "kept", "person", "granted_by", "ticket"
    op.create_table(
        name,
        *(sa.Column(column, sa.Text(), nullable=False) for column in texts),
        sa.Column("granted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("deadline", sa.Double(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f(f"{name}_pk")),
        sa.UniqueConstraint("fingerprint", name=op.f(f"{name}_fingerprint_uq")),
    )
    for column in ("person", "deadline"):
        op.create_index(op.f(f"{name}_{column}_ix"), name, [column])


def _add_the_service() -> None:
    op.create_table(
        "ig_tokens",
        *(sa.Column(column, sa.Text(), nullable=False) for column in ("name", "role", "digest")),
        sa.Column("may_confirm", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("ig_tokens_pk")),
        sa.UniqueConstraint("digest", name=op.f("ig_tokens_digest_uq")),
    )
    op.create_table(
        "ig_announced",
        sa.Column("ticket", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("ticket", name=op.f("ig_announced_pk")),
    )
