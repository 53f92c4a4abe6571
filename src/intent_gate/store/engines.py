"""What differs between SQLite and PostgreSQL: connecting, and taking the write lock."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from intent_gate.errors import StoreError

PATIENCE = 20
"""Seconds to wait for the write lock."""

# The settings are local to the transaction, so they hold behind a pooler such as PgBouncer. The
# idle timeout frees the lock of a host that froze while it held it.
_POSTGRES_LOCK = (
    f"SET LOCAL lock_timeout = '{PATIENCE}s';"
    f"SET LOCAL idle_in_transaction_session_timeout = '{PATIENCE // 2}s';"
    "SET LOCAL synchronous_commit = on;"
    f"SELECT pg_advisory_xact_lock({int.from_bytes(b'ig_write')})"
)
_POSTGRES_DEFAULTS = {"connect_timeout": "5", "tcp_user_timeout": "30000", "keepalives_idle": "10"}


def parse(text: str) -> URL:
    """A store's URL. No error quotes it, because it may hold a password."""
    if text.startswith("sqlite:///"):
        return URL.create("sqlite", database=text.removeprefix("sqlite:///"))
    with suppress(ArgumentError, ValueError):
        url = make_url(text)
        # A bare @ in the password would make the rest of it pass for the host's name.
        misread = "@" in f"{url.host}{url.database}"
        if url.get_backend_name() in ("postgresql", "postgres") and not misread:
            return url.set(drivername="postgresql")
    raise StoreError(
        "the store's URL cannot be read: write sqlite:///FILE or "
        "postgresql://USER:PASSWORD@HOST:PORT/NAME, with any @ in the password as %40"
    )


def open_engine(url: URL) -> Engine:
    return _sqlite(url) if url.drivername == "sqlite" else _postgres(url)


def begin(connection: Connection, *, write: bool) -> None:
    """Start a transaction: a reader sees one snapshot, and writers go one at a time."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
    elif write:
        connection.exec_driver_sql(_POSTGRES_LOCK)
    else:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def _sqlite(url: URL) -> Engine:
    path = Path(url.database or "")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Never opened if it exists: closing a file drops every lock that this process has on it.
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)  # SQLite gives its side files the same mode
    engine = create_engine(
        url,
        connect_args={"timeout": PATIENCE, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )
    event.listen(engine, "connect", _set_up_sqlite)
    return engine


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # The switch to WAL does not wait for a lock as other statements do.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.execute("PRAGMA synchronous = FULL")  # NORMAL may lose a claim with the power
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA foreign_keys = ON")


def _postgres(url: URL) -> Engine:
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query}),
            # Poolers lose prepared statements, and the lock is several statements in one trip.
            connect_args={"prepare_threshold": None},
            isolation_level="READ COMMITTED",  # a writer must see what it waited for
            pool_pre_ping=True,
            pool_timeout=PATIENCE,
            hide_parameters=True,
        )
    except ImportError:
        raise StoreError(
            'a PostgreSQL store needs its driver: pip install ".[postgres]" in the checkout'
        ) from None
