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
    asked_at: float
    """On the monotonic clock, a moment no later than `now`."""
    lost: bool = False
    """The wall clock went back, and nothing can tell how much time has really passed."""


def tick(connection: Connection, *, advance: bool) -> Tick:
    """Read the clock. To `advance` it too, the caller holds the write lock."""
    last, asked_at = connection.execute(_READ).first(), time.monotonic()
    wall, uptime, boot = wall_time(connection), time.monotonic(), boot_id()
    lead, lost = 0.0, False
    if last is not None:
        # Within one boot, the monotonic clock is a witness that at least this much time has passed.
        witnessed = last.boot == boot
        setback = last.wall + (max(uptime - last.uptime, 0) if witnessed else 0) - wall
        went_back = setback > _JITTER
        lead, lost = last.lead + (setback if went_back else 0), went_back and not witnessed
    if advance:
        reading = {"wall": wall, "uptime": uptime, "boot": boot, "lead": lead}
        connection.execute(_START if last is None else _ADVANCE, reading)
    return Tick(wall + lead, asked_at, lost)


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
