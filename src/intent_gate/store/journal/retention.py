"""Deleting the oldest entries. It touches only the journal's own tables."""

from datetime import UTC, datetime, timedelta
from time import monotonic

from sqlalchemy import Connection, or_, select

from intent_gate.config.recording import JournalConfig
from intent_gate.store.database import Database
from intent_gate.store.journal.rows import account
from intent_gate.store.tables.journal import decisions, events, usage

_BATCH = 500
"""Entries deleted in one transaction, which a ticket may have to wait for."""
_BATCHES = 20
"""After so many the rest waits for the next write, so that a backlog holds up no exit."""
_CENTURY = 100 * 365 * 86400


class Retention:
    """Runs on the back of writes: after the first, then as time passes or data is added."""

    def __init__(self, database: Database, config: JournalConfig) -> None:
        self._database = database
        self._age = min(config.retention or _CENTURY, _CENTURY)
        self._size = (config.max_size_mb or float("inf")) * 2**20
        self._next = 0.0
        self._added = 0

    @property
    def due(self) -> bool:
        return monotonic() >= self._next or self._added > self._size / 100

    def note(self, added: int) -> None:
        self._added += added

    def run(self) -> None:
        self._next, self._added = monotonic() + min(60, self._age / 10), 0
        for _ in range(_BATCHES):
            with self._database.write() as conn:
                if not self._prune(conn):
                    return
        self._next = 0

    def _prune(self, conn: Connection) -> bool:
        """Delete one batch, and say whether there was anything to delete."""
        now = datetime.now(UTC)
        cutoff = now - timedelta(seconds=self._age)
        excess = (conn.scalar(select(usage.c.size)) or 0) - self._size
        # The entry of a ticket that may still be live is spared with it.
        oldest = (
            select(decisions.c.id, decisions.c.created_at, decisions.c.size)
            .where(or_(decisions.c.expires_at.is_(None), decisions.c.expires_at < now))
            .order_by(decisions.c.created_at, decisions.c.seq)
            .limit(_BATCH)
        )
        if excess <= 0:
            oldest = oldest.where(decisions.c.created_at < cutoff)
        doomed, freed = [], 0
        for row in conn.execute(oldest).all():
            if row.created_at >= cutoff and freed >= excess:
                break
            doomed.append(row.id)
            freed += row.size
            cutoff = max(cutoff, row.created_at)

        conn.execute(decisions.delete().where(decisions.c.id.in_(doomed)))
        has_entry = select(decisions.c.seq).where(decisions.c.id == events.c.decision_id).exists()
        orphaned = (events.c.created_at < cutoff) & ~has_entry
        for which in (events.c.decision_id.in_(doomed), orphaned):
            freed += sum(conn.scalars(events.delete().where(which).returning(events.c.size)))
        if freed:
            account(conn, -freed)
        return bool(doomed)
