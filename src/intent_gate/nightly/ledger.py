"""What the schedulers on one store share: who has the run, its result, and alarms still to send."""

import os
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from intent_gate.approvals.clock import wall_time
from intent_gate.nightly.result import NightlyResult
from intent_gate.store.database import Database
from intent_gate.store.tables.nightly import nights

LEASE = 60.0
"""Seconds without renewal after which a claim's owner counts as dead."""
RESEND_INTERVAL = 15 * 60.0
"""Seconds between rounds of attempts to deliver an alarm."""
GIVE_UP_AFTER = 3 * 86400.0
"""Seconds after which an alarm is no longer sent."""
MAX_RUNS = 400

# A run that is stamped a little ahead counts, so that setting a clock back repeats nothing. One
# that a wildly wrong clock stamped must not hold up every run until that day comes.
_AHEAD = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class RunClaim:
    id: int
    mine: bool
    kills: int = 0
    """How many owners died with it."""


@dataclass(frozen=True, slots=True)
class LatestRuns:
    last: NightlyResult | None
    last_good: NightlyResult | None
    undelivered: int


class RunLedger:
    """One scheduler's view of the runs of one name."""

    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._name = name
        self._owner = os.urandom(12).hex()
        self._rows = select(nights).filter_by(name=name).order_by(nights.c.id.desc())

    def claim(self, due: datetime | None, awaited: RunClaim | None = None) -> RunClaim | None:
        """The run that is under way or that `due` calls for; None if that one has been done.

        With no `due`, a run is wanted now, and only the end of the `awaited` one will do instead.
        """
        scheduled, due = due is not None, due or datetime.now(UTC)
        with self._database.write() as connection:
            if awaited and self._newest(connection, nights.c.id == awaited.id):
                return None
            now = wall_time(connection)
            mine = {"owner": self._owner, "renewed": now}
            if row := connection.execute(self._rows.filter_by(status=None)).first():
                dead = row.owner is not None and abs(now - row.renewed) > LEASE
                if not (dead or row.owner in (None, self._owner)):
                    return RunClaim(row.id, mine=False)
                kills = row.kills + dead
                changes = {**mine, "kills": kills, "due_at": max(due, row.due_at)}
                connection.execute(update(nights).filter_by(id=row.id).values(changes))
                return RunClaim(row.id, mine=True, kills=kills)
            # What one scheduler had no memory for, another may well be able to run.
            counts = (nights.c.status != "skipped") | (nights.c.owner == self._owner)
            since = nights.c.due_at.between(due, max(due, datetime.now(UTC)) + _AHEAD)
            if scheduled and connection.execute(self._rows.where(since, counts).limit(1)).first():
                return None
            new = insert(nights).values(name=self._name, due_at=due, **mine)
            return RunClaim(connection.execute(new.returning(nights.c.id)).scalar_one(), mine=True)

    def renew(self, claim: RunClaim) -> bool:
        """False if another scheduler has taken it over."""
        with self._database.write() as connection:
            return self._change(connection, claim, renewed=wall_time(connection))

    def release(self, claim: RunClaim) -> None:
        with self._database.write() as connection:
            self._change(connection, claim, owner=None)

    def finish(self, claim: RunClaim, result: NightlyResult, *, send: bool) -> bool:
        """Store the result and queue its alarm together, so that a crash cannot part them."""
        outbox = {"delivered": False, "send_after": 0} if send else {}
        stored = result.model_dump(mode="json")
        with self._database.write() as connection:
            ids = self._rows.with_only_columns(nights.c.id)
            good = connection.scalar(ids.filter_by(status="healthy").limit(1))
            old = [id for id in connection.scalars(ids.offset(MAX_RUNS)) if id != good]
            connection.execute(delete(nights).where(nights.c.id.in_(old)))
            return self._change(connection, claim, status=result.status, result=stored, **outbox)

    def result(self, claim: RunClaim) -> NightlyResult | None:
        with self._database.read() as connection:
            return self._newest(connection, nights.c.id == claim.id)

    def next_alarm(self) -> tuple[int, NightlyResult] | None:
        """The oldest alarm that is due to be sent. No other scheduler gets it for a while."""
        with self._database.write() as connection:
            now = wall_time(connection)
            due = self._rows.where(*_unsent(), nights.c.send_after <= now)
            if not (rows := connection.execute(due).all()):
                return None
            row = rows[-1]
            connection.execute(
                update(nights).filter_by(id=row.id).values(send_after=now + RESEND_INTERVAL)
            )
        return row.id, NightlyResult(**row.result)

    def delivered(self, id: int) -> None:
        with self._database.write() as connection:
            connection.execute(update(nights).filter_by(id=id).values(delivered=True))

    def latest(self) -> LatestRuns:
        unsent = select(func.count()).where(nights.c.name == self._name, *_unsent())
        with self._database.read() as connection:
            return LatestRuns(
                last=self._newest(connection),
                last_good=self._newest(connection, nights.c.status == "healthy"),
                undelivered=connection.execute(unsent).scalar_one(),
            )

    def _newest(self, connection: Connection, *conditions: Any) -> NightlyResult | None:
        finished = self._rows.where(nights.c.status.is_not(None), *conditions)
        row = connection.execute(finished.limit(1)).first()
        return None if row is None else NightlyResult(**row.result)

    def _change(self, connection: Connection, claim: RunClaim, **values: Any) -> bool:
        held = update(nights).filter_by(id=claim.id, owner=self._owner, status=None)
        return connection.execute(held.values(values)).rowcount == 1


def _unsent() -> tuple[Any, ...]:
    return nights.c.delivered.is_(False), nights.c.renewed > time.time() - GIVE_UP_AFTER
