"""Issuing tickets and answering them. Each call is one transaction, committed before it returns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from time import monotonic
from typing import Any

from intent_gate.approvals.arguments import Key, label
from intent_gate.approvals.ledger import NO_TICKET, Ledger, Stored, by_key, unknown
from intent_gate.approvals.records import OPEN, State, Ticket
from intent_gate.catalog import Catalog
from intent_gate.config.approvals import ApprovalsConfig
from intent_gate.decision import Condition, Decision
from intent_gate.errors import StoreError, TicketError, UsageError
from intent_gate.records import Trace
from intent_gate.store.database import Database
from intent_gate.store.journal import Journal

_FIRST_STATE = {"allow": "allowed", "confirm": "pending", "clarify": "incomplete"}
_PRUNE_EVERY = 60


class Tickets:
    def __init__(
        self, database: Database, journal: Journal, config: ApprovalsConfig, catalog: Catalog
    ) -> None:
        self._database = database
        self._journal = journal
        self._config = config
        self._catalog = catalog
        self._next_prune = 0.0

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """A transaction. A refusal commits too, so that an expiry once seen is never unseen."""
        refusal = None
        with self._database.write() as connection:
            ledger = Ledger(connection, self._journal)
            if monotonic() >= self._next_prune and not ledger.prune(self._config.retention):
                self._next_prune = monotonic() + _PRUNE_EVERY
            try:
                yield ledger
            except TicketError as error:
                refusal = error
        if refusal is not None:
            raise refusal

    def load(self, ticket_id: str, states: Sequence[State] | None = None) -> Stored:
        with self.ledger() as ledger:
            return ledger.load(ticket_id, states)

    def recall(self, key: Key) -> Decision | None:
        """The decision that was made under this key, if there is one."""
        with self._database.read() as connection:
            return _same_input(by_key(connection, key.digest), key)

    def issue(self, trace: Trace, session: str | None, key: Key | None) -> Decision:
        """Record a decision, with a ticket if it may come to run."""
        decision = trace.decision
        if decision.verdict == "failed" and trace.parsed is None:
            key = None  # a part broke before there was any output, which is what retries are for
        if key is None and decision.verdict not in _FIRST_STATE:
            self._journal.record(trace)
            return decision
        with self.ledger() as ledger:
            # Another process may have decided under this key while this one was thinking.
            earlier = key and _same_input(by_key(ledger.connection, key.digest), key)
            return earlier or self.enter(ledger, trace, session, key)

    def enter(
        self, ledger: Ledger, trace: Trace, session: str | None, key: Key | None = None
    ) -> Decision:
        decision, request, expiry = trace.decision, trace.request, self._config.expiry
        state, exact = _FIRST_STATE.get(decision.verdict, NO_TICKET), None
        if state != NO_TICKET:
            expires_at = decision.created_at + timedelta(seconds=expiry)
            decision = decision.model_copy(update={"expires_at": expires_at})
            exact = {
                "decision": decision.model_dump(mode="json"),
                "text": request.text,
                "context": request.context,
                "definitions": {s.action: self._catalog[s.action].digest for s in decision.steps},
            }
            for older in ledger.waiting(session) if session else ():
                note = f"its session has moved on to {decision.id}"
                ledger.end(older.id, "stale", note=note)
                ledger.log(older.id, "superseded", decision=decision.id)
        if exact or key:
            ledger.add(
                expiry,
                id=decision.id,
                state=state,
                session=session,
                key_digest=key and key.digest,
                input_digest=key and key.input,
                # Redacted now, because whichever process ends the ticket may have another catalog.
                kept=self._journal.masker.decision(decision).model_dump(mode="json"),
                exact=exact,
            )
        self._journal.record(replace(trace, decision=decision), conn=ledger.connection)
        return decision

    def approve(self, ticket_id: str, by: str | None) -> Ticket:
        by = label("by", by)
        with self.ledger() as ledger:
            stored = ledger.load(ticket_id, ("pending", "allowed", "approved"))
            if stored.row.state != "approved":  # a repeated yes changes nothing
                ledger.change(ticket_id, state="approved", answered_by=by)
                ledger.log(ticket_id, "approved", by)
            return ledger.load(ticket_id).ticket()

    def reject(self, ticket_id: str, by: str | None) -> Ticket:
        by = label("by", by)
        with self.ledger() as ledger:
            if ledger.load(ticket_id, (*OPEN, "rejected")).row.state != "rejected":
                ledger.end(ticket_id, "rejected", answered_by=by)
                ledger.log(ticket_id, "rejected", by)
            return ledger.load(ticket_id).ticket()

    def resolve(self, ticket_id: str, ran: bool, step: int | None, by: str | None) -> Ticket:
        by = label("by", by)
        if not isinstance(ran, bool):
            raise UsageError("`ran` should be True or False")
        with self.ledger() as ledger:
            steps: list[dict[str, Any]] = ledger.load(ticket_id).row.progress or []
            chosen = [
                i for i, s in enumerate(steps) if s["status"] == "unknown" and step in (None, i)
            ]
            if not chosen:
                which = "no step" if step is None else f"no step {step!r:.20}"
                raise UsageError(f"ticket {ticket_id} has {which} whose outcome is unknown")
            for index in chosen:
                steps[index] = {"status": "done" if ran else "skipped"}
                ledger.log(ticket_id, "resolved", by, step=index, **steps[index])
            ledger.progress(ticket_id, steps)
            return ledger.load(ticket_id).ticket()

    def get(self, ticket_id: str) -> Decision:
        with self.ledger() as ledger:
            if (stored := ledger.find(ticket_id)) is not None:
                return stored.decision
        if entries := list(self._journal.entries(id=ticket_id, limit=1)):
            return entries[0].decision
        raise unknown(ticket_id)

    def condition(self) -> Condition:
        """Whether a ticket could be written now, and how many await an outcome."""
        try:
            with self.ledger() as ledger:
                claimed = len(ledger.claimed(None))
        except StoreError as error:
            return Condition(ok=False, detail=str(error))
        unsettled = f"; tickets whose outcome is unknown: {claimed}" if claimed else ""
        return Condition(ok=True, detail=self._database.label + unsettled)

    def pending(self, session: str | None) -> list[Ticket]:
        with self.ledger() as ledger:
            found = ledger.waiting(label("session", session))
        return [stored.ticket() for stored in found]

    def unresolved(self, session: str | None) -> list[Ticket]:
        with self.ledger() as ledger:
            found = ledger.claimed(label("session", session))
        return [stored.ticket() for stored in found]


def _same_input(stored: Stored | None, key: Key) -> Decision | None:
    if stored is not None and stored.row.input_digest != key.input:
        raise UsageError(f"this `key` was used for other input, in decision {stored.id}")
    return None if stored is None else stored.decision
