"""The tickets under the write lock. Every change of state is made here."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from intent_gate.approvals import clock, limits
from intent_gate.approvals.records import State
from intent_gate.approvals.snapshot import NO_TICKET, Snapshot, Stored
from intent_gate.records import Ruling
from intent_gate.store.journal import Journal
from intent_gate.store.tables.tickets import standing, tickets

_BATCH = 500
_CHANGE = update(tickets).where(tickets.c.id == bindparam("ticket"))


class Ledger(Snapshot):
    """Opening one expires and erases every ticket whose time is up."""

    def __init__(self, connection: Connection, journal: Journal) -> None:
        super().__init__(connection, clock.tick(connection, advance=True))
        self._journal = journal
        self.undo: list[Callable[[], None]] = []
        """What takes this transaction back, should an async caller never learn of it."""
        while lapsed := self.lapsed(_BATCH):
            ending = update(tickets).values(state="expired", exact=None, ended=self.now)
            connection.execute(ending.where(tickets.c.id.in_(lapsed)))
            journal.record_events(lapsed, "expired", connection)
        if self.clock_lost:
            connection.execute(delete(standing))
        self.clock_lost = False  # tickets that are added from here on have a time again

    def add(self, lifetime: float, **columns: Any) -> None:
        times = {"created": self.now, "deadline": self.now + lifetime}
        if columns["state"] == NO_TICKET:
            times["ended"] = self.now
        self.connection.execute(insert(tickets), {**columns, **times})

    def change(self, ticket_id: str, **columns: Any) -> None:
        self.connection.execute(_CHANGE, {"ticket": ticket_id, **columns})

    def log(self, ticket_id: str, kind: str, by: str | None = None, **codes: Any) -> None:
        self._journal.record_event(ticket_id, kind, by=by, detail=codes, conn=self.connection)

    def end(self, ticket_id: str, state: State, **columns: Any) -> None:
        """Close a ticket for good, and erase what only a live one may hold."""
        self.change(ticket_id, state=state, exact=None, ended=self.now, **columns)

    def claim(self, ticket_id: str, rulings: Sequence[Ruling], **marks: bool) -> None:
        limits.charge(self.connection, ticket_id, rulings, self.now)
        progress = [{"status": "unknown", **marks}] * len(rulings)
        self.change(ticket_id, state="claimed", progress=progress)
        self.log(ticket_id, "claimed")

    def release(self, before: Stored) -> None:
        """Give up a claim under which no step began."""
        limits.refund(self.connection, before.id, range(len(before.decision.steps)))
        self.change(before.id, state=before.state, progress=None)
        self.log(before.id, "released")

    def reopen(self, before: Stored) -> None:
        """Put a retired ticket back as it was."""
        columns = "state", "exact", "ended", "note", "answered_by", "replaced_by"
        self.change(before.id, **{name: getattr(before.row, name) for name in columns})
        self.log(before.id, "reopened")

    def progress(self, ticket_id: str, steps: Sequence[Mapping[str, Any]]) -> None:
        """Note how far a claimed ticket has come. It ends when no step is unknown any more."""
        statuses = [step["status"] for step in steps]
        self.change(ticket_id, progress=steps)
        if skipped := [index for index, status in enumerate(statuses) if status == "skipped"]:
            limits.refund(self.connection, ticket_id, skipped)
        if "unknown" not in statuses:
            self.end(ticket_id, "done" if set(statuses) == {"done"} else "failed")
            self.log(ticket_id, "executed", status=statuses)

    def prune(self, retention: float) -> bool:
        """Forget some old tickets and spent uses, never a live one. True if more may be left."""
        self.connection.execute(delete(standing).where(standing.c.deadline <= self.now))
        old = select(tickets.c.id).where(tickets.c.ended < self.now - retention).limit(_BATCH)
        gone = self.connection.execute(delete(tickets).where(tickets.c.id.in_(old))).rowcount
        return max(gone, limits.prune(self.connection, self.now, _BATCH)) >= _BATCH
