"""The time that tickets and rate limits go by. Setting a clock back does not move it back.

It is the wall clock plus a `lead`, which grows by every setback that the store sees. On PostgreSQL
the wall clock is the server's, so hosts need not agree with each other.
"""

import os
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, insert, select, text, update

from intent_gate.store.tables.tickets import clock

_JITTER = 0.25
_SERVER_TIME = text("SELECT date_part('epoch', clock_timestamp())")
_READ, _START, _ADVANCE = select(clock), insert(clock).values(id=1), update(clock)


@dataclass(frozen=True, slots=True)
class Tick:
    now: float
    lost: bool = False
    """The wall clock went back, and nothing can tell how much time has really passed."""


def tick(connection: Connection) -> Tick:
    """Read the clock and move it on. The caller holds the write lock."""
    wall, uptime, boot = wall_time(connection), time.monotonic(), boot_id()
    reading = {"wall": wall, "uptime": uptime, "boot": boot}
    if (last := connection.execute(_READ).first()) is None:
        connection.execute(_START, {**reading, "lead": 0})
        return Tick(wall)
    # Within one boot, the monotonic clock is a witness that at least this much time has passed.
    witnessed = last.boot == boot
    setback = last.wall + (max(uptime - last.uptime, 0) if witnessed else 0) - wall
    went_back = setback > _JITTER
    lead = last.lead + (setback if went_back else 0)
    connection.execute(_ADVANCE, {**reading, "lead": lead})
    return Tick(wall + lead, lost=went_back and not witnessed)


def wall_time(connection: Connection) -> float:
    if connection.dialect.name == "sqlite":
        return time.time()
    return float(connection.execute(_SERVER_TIME).scalar_one())


@cache
def boot_id() -> str:
    """Shared by the processes whose monotonic clocks can be compared."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return os.urandom(16).hex()
