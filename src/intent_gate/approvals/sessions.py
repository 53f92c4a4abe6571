"""What a session's tickets say of it: its open question, its last plan, and what waits aside."""

from __future__ import annotations

from typing import TYPE_CHECKING

from intent_gate.approvals.ledger import Ledger
from intent_gate.approvals.records import OPEN, WAITING, Ticket
from intent_gate.approvals.snapshot import Stored
from intent_gate.catalog import Catalog
from intent_gate.decision import Decision, Step
from intent_gate.store.journal import Journal

if TYPE_CHECKING:
    from intent_gate.approvals.tickets import Tickets


class Sessions:
    def __init__(self, tickets: Tickets, catalog: Catalog, journal: Journal) -> None:
        self._tickets = tickets
        self._catalog = catalog
        self._masker = journal.masker

    def open_question(self, session: str, within: float) -> Ticket | None:
        """The ticket that a reply meets. One that is set aside is that until another is issued."""
        with self._tickets.snapshot() as snapshot:
            if not (waiting := snapshot.page(WAITING, session)):
                return None
            if waiting[-1].row.exact.get("set_aside"):
                latest = snapshot.latest(session, within)
                if latest is None or latest.id != waiting[-1].id:
                    return None
        return waiting[-1].ticket()

    def set_aside(self, ticket_id: str) -> None:
        """Let a ticket go on waiting for its approver, whatever else its session asks for."""
        self._mark(ticket_id, "set_aside")

    def repeat(self, ticket_id: str) -> bool:
        """Note that a ticket's question is put again. False if it has been, or has ended."""
        return self._mark(ticket_id, "repeated")

    def move_on(self, session: str, decision: Decision) -> None:
        """Close a session's open question, in favour of a decision that has no ticket."""
        with self._tickets.ledger() as ledger:
            supersede(ledger, session, decision)

    def latest(self, session: str, within: float) -> Ticket | None:
        with self._tickets.snapshot() as snapshot:
            stored = snapshot.latest(session, within)
        return None if stored is None else stored.ticket()

    def last_plan(self, session: str, within: float) -> tuple[Step, ...]:
        """The steps of a session's latest ticket, unless it is too old or the person said no.

        A value that the journal's privacy settings have erased counts as missing.
        """
        with self._tickets.snapshot() as snapshot:
            stored = snapshot.latest(session, within)
        if stored is None or stored.state not in (*OPEN, "claimed", "done", "failed"):
            return ()
        steps = [step for step in stored.decision.steps if step.action in self._catalog]
        return tuple(steps if stored.row.exact else map(self._masker.legible, steps))

    def _mark(self, ticket_id: str, mark: str) -> bool:
        with self._tickets.ledger() as ledger:
            stored = ledger.load(ticket_id)
            if stored.state not in WAITING or stored.row.exact.get(mark):
                return False
            ledger.change(ticket_id, exact={**stored.row.exact, mark: True})
            return True


def supersede(ledger: Ledger, session: str, decision: Decision) -> list[Stored]:
    """One that is set aside gives way only to the same request, which must not run twice."""
    retired = [
        older
        for older in ledger.page(WAITING, session)
        if not older.row.exact.get("set_aside") or _calls(older.decision) == _calls(decision)
    ]
    for older in retired:
        ledger.end(older.id, "stale", note=f"its session has moved on to {decision.id}")
        ledger.log(older.id, "superseded", decision=decision.id)
    return retired


def _calls(decision: Decision) -> list[tuple[str, object]]:
    return [(step.action, step.arguments) for step in decision.steps]
