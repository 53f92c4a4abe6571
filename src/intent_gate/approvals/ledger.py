"""The tickets as one transaction sees them. Every change of state is made here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from intent_gate import errors
from intent_gate.approvals import clock, limits
from intent_gate.approvals.records import OPEN, WAITING, State, StepOutcome, Ticket
from intent_gate.decision import Decision
from intent_gate.records import Ruling
from intent_gate.store.journal import Journal
from intent_gate.store.tables.tickets import tickets

NO_TICKET = "none"
"""The state of a row that is there only to answer a retry under its key."""

_BATCH = 200  # housekeeping is bounded, because a caller is waiting
_BY_ID = select(tickets).where(tickets.c.id == bindparam("ticket"))
_CHANGE = update(tickets).where(tickets.c.id == bindparam("ticket"))
_LAPSED = (
    select(tickets.c.id)
    .where(tickets.c.state.in_(OPEN), tickets.c.deadline <= bindparam("now"))
    .limit(_BATCH)
)

_REFUSALS: dict[str, tuple[type[errors.TicketError], str]] = {
    "incomplete": (errors.UnapprovedTicket, "lacks a required parameter: revise it first"),
    "pending": (errors.UnapprovedTicket, "has not been approved"),
    "claimed": (errors.UsedTicket, "has been claimed already; its outcome is unknown so far"),
    "done": (errors.UsedTicket, "has run already"),
    "failed": (errors.UsedTicket, "has been used already, and not all of its steps succeeded"),
    "rejected": (errors.RejectedTicket, "was rejected"),
    "expired": (errors.ExpiredTicket, "has expired"),
    "stale": (errors.StaleTicket, "is stale"),
}


@dataclass(frozen=True)
class Stored:
    """A ticket's row. `text`, `context` and `definitions` are there only while it is live."""

    row: Row[Any]

    @property
    def id(self) -> str:
        return str(self.row.id)

    @cached_property
    def decision(self) -> Decision:
        exact = self.row.exact
        return Decision.model_validate(exact["decision"] if exact else self.row.kept)

    @property
    def text(self) -> str | None:
        return self.row.exact["text"]  # type: ignore[no-any-return]

    @property
    def context(self) -> Mapping[str, Any]:
        return self.row.exact["context"]  # type: ignore[no-any-return]

    @property
    def definitions(self) -> Mapping[str, str]:
        return self.row.exact["definitions"]  # type: ignore[no-any-return]

    def ticket(self) -> Ticket:
        row, decision = self.row, self.decision
        steps = tuple(
            StepOutcome(action=step.action, call_id=step.call_id, **progress)
            for step, progress in zip(decision.steps, row.progress or (), strict=False)
        )
        return Ticket(
            decision=decision,
            state=row.state,
            session=row.session,
            by=row.answered_by,
            note=row.note,
            replaced_by=row.replaced_by,
            steps=steps,
        )

    def refusal(self) -> errors.TicketError:
        kind, why = _REFUSALS[self.row.state]
        return kind(f"ticket {self.id} {why}" + (f": {self.row.note}" if self.row.note else ""))


class Ledger:
    def __init__(self, connection: Connection, journal: Journal) -> None:
        self.connection = connection
        self._journal = journal
        tick = clock.tick(connection)
        self.now = tick.now
        if tick.lost:
            everything = update(tickets).where(tickets.c.state.in_(OPEN))
            connection.execute(everything.values(deadline=self.now))
        for lapsed in connection.scalars(_LAPSED, {"now": self.now}).all():
            self._expire(lapsed)

    def find(self, ticket_id: str) -> Stored | None:
        if not isinstance(ticket_id, str):
            raise errors.UsageError(f"give a decision's `id`, not a {type(ticket_id).__name__}")
        if not ticket_id.isprintable():
            raise unknown(ticket_id)
        row = self.connection.execute(_BY_ID, {"ticket": ticket_id}).first()
        if row is not None and row.state in OPEN and row.deadline <= self.now:
            self._expire(ticket_id)
            return self.find(ticket_id)
        return None if row is None else Stored(row)

    def load(self, ticket_id: str, states: Sequence[State] | None = None) -> Stored:
        """A ticket, if it is in one of `states`. Otherwise the error that says what it is."""
        stored = self.find(ticket_id)
        if stored is None or stored.row.state == NO_TICKET:
            raise unknown(ticket_id)
        if states is not None and stored.row.state not in states:
            raise stored.refusal()
        return stored

    def waiting(self, session: str | None) -> list[Stored]:
        return self._listed(session, tickets.c.state.in_(WAITING), tickets.c.deadline > self.now)

    def claimed(self, session: str | None) -> list[Stored]:
        return self._listed(session, tickets.c.state == "claimed")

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

    def claim(self, ticket_id: str, rulings: Sequence[Ruling]) -> None:
        limits.charge(self.connection, ticket_id, rulings, self.now)
        self.change(ticket_id, state="claimed", progress=[{"status": "unknown"}] * len(rulings))
        self.log(ticket_id, "claimed")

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
        old = select(tickets.c.id).where(tickets.c.ended < self.now - retention).limit(_BATCH)
        gone = self.connection.execute(delete(tickets).where(tickets.c.id.in_(old))).rowcount
        return max(gone, limits.prune(self.connection, self.now, _BATCH)) >= _BATCH

    def _expire(self, ticket_id: str) -> None:
        self.end(ticket_id, "expired")
        self.log(ticket_id, "expired")

    def _listed(self, session: str | None, *conditions: ColumnElement[bool]) -> list[Stored]:
        query = select(tickets).where(*conditions).order_by(tickets.c.created)
        if session is not None:
            query = query.where(tickets.c.session == session)
        return [Stored(row) for row in self.connection.execute(query)]


def by_key(connection: Connection, key_digest: str) -> Stored | None:
    row = connection.execute(select(tickets).where(tickets.c.key_digest == key_digest)).first()
    return None if row is None else Stored(row)


def unknown(ticket_id: str) -> errors.UnknownTicket:
    return errors.UnknownTicket(
        f"there is no ticket {ticket_id!r:.80} in this store; is that the whole id? Only "
        "`allow`, `confirm` and `clarify` decisions made in `mode: enforce` have one, and old "
        "ones are forgotten"
    )
