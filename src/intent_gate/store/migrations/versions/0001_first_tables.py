"""Format 1. A released migration is never edited: a change to the tables is a new one."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INSTANT = sa.DateTime(timezone=True)
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "ig_clock",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("wall", sa.Double(), nullable=False),
        sa.Column("lead", sa.Double(), nullable=False),
        sa.Column("boot", sa.Text(), nullable=False),
        sa.Column("uptime", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("ig_clock_pk")),
    )
    op.create_table(
        "ig_journal",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("expires_at", INSTANT),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text()),
        sa.Column("actions", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Float()),
        sa.Column("suppressed", sa.Integer(), nullable=False),
        sa.Column("gate_ms", sa.Float(), nullable=False),
        sa.Column("agreement", sa.Text()),
        sa.Column("own_verdict", sa.Text()),
        sa.Column("own_ms", sa.Float()),
        sa.Column("planner_ms", sa.Float()),
        sa.Column("dropped", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("record", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("ig_journal_pk")),
        sa.UniqueConstraint("id", name=op.f("ig_journal_id_uq")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ig_journal_created_at_seq_ix"), "ig_journal", ["created_at", "seq"])
    op.create_table(
        "ig_journal_events",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("decision_id", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text()),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("ig_journal_events_pk")),
    )
    op.create_index(op.f("ig_journal_events_created_at_ix"), "ig_journal_events", ["created_at"])
    op.create_index(op.f("ig_journal_events_decision_id_ix"), "ig_journal_events", ["decision_id"])
    op.create_table(
        "ig_journal_usage",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("ig_journal_usage_pk")),
    )
    op.create_table(
        "ig_nightly",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("due_at", INSTANT, nullable=False),
        sa.Column("owner", sa.Text()),
        sa.Column("renewed", sa.Double(), nullable=False),
        sa.Column("kills", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text()),
        sa.Column("result", sa.Text()),
        sa.Column("delivered", sa.Boolean()),
        sa.Column("send_after", sa.Double()),
        sa.PrimaryKeyConstraint("id", name=op.f("ig_nightly_pk")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ig_nightly_name_ix"), "ig_nightly", ["name"])
    op.create_table(
        "ig_quota_uses",
        sa.Column("ticket", sa.Text(), nullable=False),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("counter", sa.Text(), nullable=False),
        sa.Column("used", sa.Double(), nullable=False),
        sa.Column("spent", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("ticket", "step", "counter", name=op.f("ig_quota_uses_pk")),
    )
    op.create_index(op.f("ig_quota_uses_counter_used_ix"), "ig_quota_uses", ["counter", "used"])
    op.create_index(op.f("ig_quota_uses_spent_ix"), "ig_quota_uses", ["spent"])
    op.create_table(
        "ig_replays",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("dataset", sa.Text(), nullable=False),
        sa.Column("fingerprints", sa.Text(), nullable=False),
        sa.Column("cases", sa.Integer(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("started_at", INSTANT, nullable=False),
        sa.Column("finished_at", INSTANT),
        sa.Column("pinned_at", INSTANT),
        sa.Column("broken", sa.Text()),
        sa.Column("figures", sa.Text()),
        sa.Column("assessment", sa.Text()),
        sa.PrimaryKeyConstraint("id", name=op.f("ig_replays_pk")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ig_tickets",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("session", sa.Text()),
        sa.Column("key_digest", sa.Text()),
        sa.Column("input_digest", sa.Text()),
        sa.Column("kept", sa.Text(), nullable=False),
        sa.Column("exact", sa.Text()),
        sa.Column("progress", sa.Text()),
        sa.Column("answered_by", sa.Text()),
        sa.Column("note", sa.Text()),
        sa.Column("replaced_by", sa.Text()),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("deadline", sa.Double(), nullable=False),
        sa.Column("ended", sa.Double()),
        sa.PrimaryKeyConstraint("id", name=op.f("ig_tickets_pk")),
        sa.UniqueConstraint("key_digest", name=op.f("ig_tickets_key_digest_uq")),
    )
    op.create_index(op.f("ig_tickets_ended_ix"), "ig_tickets", ["ended"])
    op.create_index(op.f("ig_tickets_session_state_ix"), "ig_tickets", ["session", "state"])
    op.create_index(op.f("ig_tickets_state_deadline_ix"), "ig_tickets", ["state", "deadline"])
    op.create_table(
        "ig_replay_cases",
        sa.Column("replay_id", SERIAL, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["replay_id"], ["ig_replays.id"], name=op.f("ig_replay_cases_replay_id_fk")
        ),
        sa.PrimaryKeyConstraint("replay_id", "position", name=op.f("ig_replay_cases_pk")),
    )
