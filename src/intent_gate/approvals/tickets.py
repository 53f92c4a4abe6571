"""Issuing, answering and reading tickets. A change is committed before its call returns."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from time import monotonic
from typing import Any, get_args

from intent_gate import cancellation
from intent_gate.approvals import clock
from intent_gate.approvals.arguments import Duration, Key, label, life
from intent_gate.approvals.ledger import Ledger
from intent_gate.approvals.records import OPEN, WAITING, StandingApproval, State, Ticket
from intent_gate.approvals.sessions import Sessions, supersede
from intent_gate.approvals.snapshot import NO_TICKET, Snapshot, Stored, unknown
from intent_gate.approvals.standing import StandingApprovals, longest_life
from intent_gate.components import Components
from intent_gate.decision import Condition, Decision
from intent_gate.errors import NotPermitted, StoreError, TicketError, UsageError
from intent_gate.records import Trace
from intent_gate.store.database import Database
from intent_gate.store.journal import Journal

_FIRST_STATE = {"allow": "allowed", "confirm": "pending", "clarify": "incomplete"}
_CANCELLED = "its call was cancelled"
_STATES = get_args(State)
_PRUNE_EVERY = 60


class Tickets:
    def __init__(self, database: Database, journal: Journal, components: Components) -> None:
        self._database = database
        self._journal = journal
        self._config = components.config.approvals
        self._catalog = components.catalog
        self._policy = components.policy
        self.standing = StandingApprovals(components.catalog, journal.masker)
        self.sessions = Sessions(self, components.catalog, journal)
        self._next_prune = 0.0

    @contextmanager
    def ledger(self, *, wait: bool = True) -> Iterator[Ledger]:
        """A transaction. A refusal commits too, so that an expiry once seen is never unseen."""
        refusal = None
        with ExitStack() as until_committed:
            with self._database.write(wait=wait) as connection:
                undo = until_committed.enter_context(cancellation.current().committing())
                ledger = Ledger(connection, self._journal)
                if monotonic() >= self._next_prune and not ledger.prune(self._config.retention):
                    self._next_prune = monotonic() + _PRUNE_EVERY
                try:
                    yield ledger
                except TicketError as error:
                    refusal = error
            undo += ledger.undo
        if refusal is not None:
            raise refusal

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """A read, which waits for no writer. If there is erasing to do and the lock is free, that
        is done first."""
        with self._read() as snapshot:
            prune = monotonic() >= self._next_prune
            if not (
                snapshot.lapsed(1) or (prune and snapshot.has_ended_before(self._config.retention))
            ):
                yield snapshot
                return
        with suppress(StoreError), self.ledger(wait=False):
            pass
        with self._read() as snapshot:
            yield snapshot

    def load(self, ticket_id: str, states: Sequence[State] | None = None) -> Stored:
        with self.snapshot() as snapshot:
            return snapshot.load(ticket_id, states)

    def recall(self, key: Key) -> Decision | None:
        """The decision that was made under this key, if there is one."""
        with self.snapshot() as snapshot:
            return _same_input(snapshot.by_key(key.digest), key)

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
            earlier = key and _same_input(ledger.by_key(key.digest), key)
            if earlier:
                return earlier
            if trace.request.by is not None:
                trace = self.standing.apply(ledger, trace, self._policy.current)
            return self.enter(ledger, trace, session, key)

    def enter(
        self,
        ledger: Ledger,
        trace: Trace,
        session: str | None,
        key: Key | None = None,
        revises: Stored | None = None,
        by: str | None = None,
    ) -> Decision:
        """`by` is who made the revision."""
        decision, request, expiry = trace.decision, trace.request, self._config.expiry
        state, exact = _FIRST_STATE.get(decision.verdict, NO_TICKET), None
        if decision.reason == "unheeded_words":
            state = "pending"  # nothing is missing, so the person may take the plan as it is
        if state != NO_TICKET:
            expires_at = decision.created_at + timedelta(seconds=expiry)
            # The wait for the lock came out of its time.
            expiry = min(expiry, (expires_at - datetime.now(UTC)).total_seconds())
            decision = decision.model_copy(update={"expires_at": expires_at})
            exact = {
                "decision": decision.model_dump(mode="json"),
                "text": request.text,
                "context": request.context,
                "definitions": {s.action: self._catalog[s.action].digest for s in decision.steps},
                "replaced": [(call.action, call.parameters) for call in request.replaced],
                "revisers": [*dict.fromkeys([*revises.askers[1:], by])] if revises else [],
            }
            retired = supersede(ledger, session, decision) if session else []
            if revises is not None and revises.state in WAITING:
                retired.append(revises)
            ledger.undo.append(partial(self._withdraw, decision.id, state, retired))
        if exact or key:
            # Redacted now, because whichever process ends the ticket may have another catalog.
            kept = self._journal.masker.decision(decision, request.replaced)
            ledger.add(
                expiry,
                id=decision.id,
                state=state,
                session=session,
                asked_by=request.by,
                key_digest=key and key.digest,
                input_digest=key and key.input,
                kept=kept.model_dump(mode="json"),
                exact=exact,
            )
        self._journal.record(replace(trace, decision=decision), conn=ledger.connection)
        return decision

    def approve(self, ticket_id: str, by: str | None, standing: Duration | None = None) -> Ticket:
        by, seconds = label("by", by), None if standing is None else life(standing)
        with self.ledger() as ledger:
            stored = ledger.load(ticket_id, ("pending", "allowed", "approved"))
            if refusal := self.objection(stored, by):
                raise refusal
            if standing is not None:
                self.standing.grant(ledger, stored, self._policy.current, by, seconds)
            if stored.row.state != "approved":  # a repeated yes changes nothing
                ledger.change(ticket_id, state="approved", answered_by=by)
                ledger.log(ticket_id, "approved", by)
            return ledger.load(ticket_id).ticket()

    def objection(self, stored: Stored, by: str | None) -> NotPermitted | None:
        """Why the policy does not let this person approve the ticket, if it does not."""
        every = self._policy.current.terms(stored.plan())
        return next(filter(None, (terms.refusal(by, stored.askers) for terms in every)), None)

    def why_not(self, ticket_id: str, by: str | None) -> str | None:
        """The objection as a sentence, while the ticket is pending."""
        with self.snapshot() as snapshot:
            stored = snapshot.load(ticket_id)
        objection = self.objection(stored, by) if stored.state == "pending" else None
        return objection.sentence if objection else None

    def caveats(self, ticket_id: str) -> list[str]:
        if (stored := self.load(ticket_id)).state not in WAITING:
            return []
        if action := stored.redefined(self._catalog):
            return [f"{action} has changed in the catalog since, so this will not run."]
        every = self._policy.current.terms(stored.plan())
        rules = dict.fromkeys(rule for terms in every for rule in terms.approvers)
        return [f"The rule {rule} limits who may approve it." for rule in rules]

    def standing_approvals(self, person: str | None) -> list[StandingApproval]:
        with self.snapshot() as snapshot:
            return self.standing.listed(snapshot, label("person", person))

    def longest_standing(self, ticket_id: str) -> float:
        stored = self.load(ticket_id)
        if stored.state not in ("pending", "approved"):
            return 0
        return longest_life(stored.plan(), self._policy.current)

    def revoke(self, approval_id: str, by: str | None) -> StandingApproval:
        by = label("by", by)
        with self.ledger() as ledger:
            return self.standing.revoke(ledger, approval_id, by)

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
        with self.snapshot() as snapshot:
            if (stored := snapshot.find(ticket_id)) is not None:
                return stored.decision
        if (decision := self._journal.find(ticket_id)) is None:
            raise unknown(ticket_id)
        return decision

    def condition(self) -> Condition:
        """Whether a ticket could be written now, and how many await an outcome."""
        try:
            with self.ledger() as ledger:
                claimed = len(ledger.page(["claimed"], None))
        except StoreError as error:
            return Condition(ok=False, detail=str(error))
        unsettled = f"; tickets whose outcome is unknown: {claimed}" if claimed else ""
        return Condition(ok=True, detail=self._database.label + unsettled)

    def page(
        self,
        states: Collection[State],
        session: str | None,
        limit: int | None,
        after: str | None,
        asked_by: str | None = None,
    ) -> list[Ticket]:
        if not isinstance(states, Collection) or any(s not in _STATES for s in states):
            raise UsageError(f"`states` should be a list of some of {', '.join(_STATES)}")
        if limit is not None and (type(limit) is not int or not 0 < limit < 2**31):
            raise UsageError("`limit` should be a whole number from 1 up, or None for no limit")
        with self.snapshot() as snapshot:
            found = snapshot.page(
                states, label("session", session), limit, after, label("asked_by", asked_by)
            )
        return [stored.ticket() for stored in found]

    @contextmanager
    def _read(self) -> Iterator[Snapshot]:
        with self._database.read() as connection:
            yield Snapshot(connection, clock.tick(connection, advance=False))

    def _withdraw(self, ticket_id: str, state: str, retired: Sequence[Stored]) -> None:
        """Take back a ticket that its caller never got, unless another has acted on it since."""
        with self.ledger() as ledger:
            stored = ledger.load(ticket_id)
            if stored.state not in (state, "stale") or stored.row.replaced_by:
                return
            # One that is stale already is marked too, so that its successor does not reopen it.
            ledger.end(ticket_id, "stale", note=_CANCELLED, key_digest=None)
            ledger.log(ticket_id, "withdrawn")
            for older in retired if stored.state == state else ():
                if ledger.load(older.id).row.note != _CANCELLED:
                    ledger.reopen(older)


def _same_input(stored: Stored | None, key: Key) -> Decision | None:
    if stored is not None and stored.row.input_digest != key.input:
        raise UsageError(f"this `key` was used for other input, in decision {stored.id}")
    return None if stored is None else stored.decision
