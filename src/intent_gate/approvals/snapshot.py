"""The tickets as one transaction sees them. Nothing here writes, or needs the write lock."""

import heapq
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from time import monotonic
from typing import Any, get_args

from sqlalchemy import Connection, Row, bindparam, func, select, tuple_

from intent_gate import errors
from intent_gate.approvals.clock import Tick
from intent_gate.approvals.records import OPEN, State, StepOutcome, Ticket
from intent_gate.catalog import Catalog
from intent_gate.decision import Decision
from intent_gate.records import Call, Plan, ValidCall
from intent_gate.store import engines
from intent_gate.store.tables.tickets import tickets

NO_TICKET = "none"
"""The state of a row that is there only to answer a retry under its key."""

_BY_ID = select(tickets).where(tickets.c.id == bindparam("ticket"))
_BY_KEY = select(tickets).where(tickets.c.key_digest == bindparam("key"))
_OPEN = select(tickets.c.id).where(tickets.c.state.in_(OPEN)).limit(bindparam("most"))
_LAPSED = _OPEN.where(tickets.c.deadline <= bindparam("now"))
_FORGETTABLE = select(tickets.c.id).where(tickets.c.ended < bindparam("before")).limit(1)
_AGE = tickets.c.created, tickets.c.id

_REFUSALS: dict[str, tuple[type[errors.TicketError], str]] = {
    "incomplete": (errors.UnapprovedTicket, "lacks a required parameter: revise it first"),
    "pending": (errors.UnapprovedTicket, "has not been approved"),
    "allowed": (errors.UnclaimedTicket, "has not been claimed"),
    "approved": (errors.UnclaimedTicket, "has not been claimed"),
    "claimed": (errors.UsedTicket, "has been claimed already; its outcome is unknown so far"),
    "done": (errors.UsedTicket, "has run already"),
    "failed": (errors.UsedTicket, "has been used already, and not all of its steps succeeded"),
    "rejected": (errors.RejectedTicket, "was rejected"),
    "expired": (errors.ExpiredTicket, "has expired"),
    "stale": (errors.StaleTicket, "is stale"),
}


@dataclass(frozen=True)
class Stored:
    """A ticket's row. What comes from `exact` is there only while it is live."""

    row: Row[Any]
    lapsed: bool = False
    """It has expired, and the row does not say so yet."""

    @property
    def state(self) -> State:
        return "expired" if self.lapsed else self.row.state

    @property
    def id(self) -> str:
        return str(self.row.id)

    @cached_property
    def decision(self) -> Decision:
        exact = None if self.lapsed else self.row.exact
        return Decision.model_validate(exact["decision"] if exact else self.row.kept)

    @property
    def text(self) -> str | None:
        return self.row.exact["text"]  # type: ignore[no-any-return]

    @property
    def context(self) -> Mapping[str, Any]:
        return self.row.exact["context"]  # type: ignore[no-any-return]

    @property
    def replaced(self) -> tuple[Call, ...]:
        """The values that revisions have taken out of its steps."""
        return tuple(Call(*call) for call in self.row.exact.get("replaced", ()))

    @property
    def kept(self) -> Decision:
        return Decision.model_validate(self.row.kept)

    @property
    def askers(self) -> list[str | None]:
        """Who asked for it, and who has revised it since."""
        return [self.row.asked_by, *self.row.exact.get("revisers", ())]

    def plan(self) -> Plan:
        """What a policy would judge if it were asked now."""
        decision = self.decision
        return Plan(
            calls=tuple(map(ValidCall.of, decision.steps)),
            source=decision.source,
            at=datetime.now(UTC),
            confidence=decision.confidence,
            repairs=decision.repairs,
            context=self.context,
            grounded=self.text is not None,
        )

    def redefined(self, catalog: Catalog) -> str | None:
        """One of its actions that has changed in the catalog, or left it."""
        for action, definition in self.row.exact["definitions"].items():
            if action not in catalog or catalog[action].digest != definition:
                return str(action)
        return None

    def ticket(self) -> Ticket:
        row, decision = self.row, self.decision
        steps = tuple(
            StepOutcome(action=step.action, call_id=step.call_id, **progress)
            for step, progress in zip(decision.steps, row.progress or (), strict=False)
        )
        return Ticket(
            decision=decision,
            state=self.state,
            session=row.session,
            by=row.answered_by,
            note=row.note,
            replaced_by=row.replaced_by,
            steps=steps,
            asked_by=row.asked_by,
        )

    def refusal(self) -> errors.TicketError:
        kind, why = _REFUSALS[self.state]
        return kind(f"ticket {self.id} {why}" + (f": {self.row.note}" if self.row.note else ""))


class Snapshot:
    def __init__(self, connection: Connection, tick: Tick) -> None:
        self.connection = connection
        self.now = tick.now
        self._asked_at = tick.asked_at
        self.clock_lost = tick.lost

    def find(self, ticket_id: str) -> Stored | None:
        if not isinstance(ticket_id, str):
            raise errors.UsageError(f"give a decision's `id`, not a {type(ticket_id).__name__}")
        if not ticket_id.isprintable():
            raise unknown(ticket_id)
        row = self.connection.execute(_BY_ID, {"ticket": ticket_id}).first()
        return None if row is None else self._stored(row)

    def by_key(self, key_digest: str) -> Stored | None:
        row = self.connection.execute(_BY_KEY, {"key": key_digest}).first()
        return None if row is None else self._stored(row)

    def load(self, ticket_id: str, states: Sequence[State] | None = None) -> Stored:
        """A ticket, if it is in one of `states`. Otherwise the error that says what it is."""
        stored = self.find(ticket_id)
        if stored is None or stored.row.state == NO_TICKET:
            raise unknown(ticket_id)
        if states is not None and stored.state not in states:
            raise stored.refusal()
        return stored

    def page(
        self,
        states: Collection[State],
        session: str | None,
        limit: int | None = None,
        after: str | None = None,
        asked_by: str | None = None,
    ) -> list[Stored]:
        """Tickets, oldest first. `after` is the id of one that may have any state by now."""
        query = select(tickets).order_by(*_AGE).limit(limit)
        if limit is not None:
            engines.prefer_index_order(self.connection)
        if session is not None:
            query = query.where(tickets.c.session == session)
        if asked_by is not None:  # not LIKE, which ignores case on SQLite
            start = func.substr(tickets.c.asked_by + "/", 1, len(asked_by) + 1)
            query = query.where(start == f"{asked_by}/")
        if after is not None:
            query = query.where(tuple_(*_AGE) > (self.load(after).row.created, after))
        # An index gives each state's rows in order. One query for several would sort them all.
        runs = []
        for state in set(states):
            own = query.where(tickets.c.state == state)
            if state in OPEN and self.clock_lost:
                continue
            if state in OPEN:
                own = own.where(tickets.c.deadline + 0 > self.now)  # `+ 0`: not by its own index
            runs.append(self.connection.execute(own).all())
        merged = heapq.merge(*runs, key=lambda row: (row.created, row.id))
        return [Stored(row) for row in islice(merged, limit)]

    def latest(self, session: str, within: float) -> Stored | None:
        """A session's newest ticket among those issued in the last so many seconds."""
        query = select(tickets).where(
            tickets.c.session == session,
            tickets.c.state.in_(get_args(State)),  # so that each state's index can be used
            tickets.c.created >= self.now - within,
        )
        row = self.connection.execute(query.order_by(tickets.c.created.desc()).limit(1)).first()
        return None if row is None else self._stored(row)

    def seconds_left(self, stored: Stored) -> float:
        return float(stored.row.deadline - self.now - (monotonic() - self._asked_at))

    def lapsed(self, most: int) -> Sequence[str]:
        """The ids of some tickets that have expired, and whose rows do not say so yet."""
        query = _OPEN if self.clock_lost else _LAPSED
        return self.connection.scalars(query, {"now": self.now, "most": most}).all()

    def has_ended_before(self, age: float) -> bool:
        return self.connection.scalar(_FORGETTABLE, {"before": self.now - age}) is not None

    def _stored(self, row: Row[Any]) -> Stored:
        return Stored(row, row.state in OPEN and (self.clock_lost or row.deadline <= self.now))


def unknown(ticket_id: str) -> errors.UnknownTicket:
    return errors.UnknownTicket(
        f"there is no ticket {ticket_id!r:.80} in this store; is that the whole id? Only "
        "`allow`, `confirm` and `clarify` decisions made in `mode: enforce` have one, and old "
        "ones are forgotten"
    )
