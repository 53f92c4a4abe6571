"""What differs between SQLite and PostgreSQL: connecting, and taking the write lock."""

import sqlite3
import stat
import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.pool import ConnectionPoolEntry

from intent_gate.errors import StoreError
from intent_gate.store.continuity import Files

LOCK_TIMEOUT = 20
"""Seconds to wait for the write lock."""

# The settings are local to the transaction, so they hold behind a pooler such as PgBouncer. The
# idle timeout frees the lock of a host that froze while it held it.
_POSTGRES_LOCK = (
    "SET LOCAL lock_timeout = '{wait}';"
    f"SET LOCAL idle_in_transaction_session_timeout = '{LOCK_TIMEOUT // 2}s';"
    "SET LOCAL synchronous_commit = on;"
    f"SELECT pg_advisory_xact_lock({int.from_bytes(b'ig_write')})"
)
_POSTGRES_DEFAULTS = {"connect_timeout": "5", "tcp_user_timeout": "30000", "keepalives_idle": "10"}
_NO_FILES = Files()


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


def begin(connection: Connection, *, write: bool, wait: bool = True) -> None:
    """Start a transaction: a reader sees one snapshot, and writers go one at a time."""
    run = connection.exec_driver_sql
    if connection.dialect.name != "sqlite":
        lock = _POSTGRES_LOCK.format(wait=f"{LOCK_TIMEOUT}s" if wait else "1ms")
        run(lock if write else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    elif wait:
        run("BEGIN IMMEDIATE" if write else "BEGIN")
    else:
        run("PRAGMA busy_timeout = 0")
        try:
            run("BEGIN IMMEDIATE")
        finally:
            run(f"PRAGMA busy_timeout = {LOCK_TIMEOUT * 1000:.0f}")


def prefer_index_order(connection: Connection) -> None:
    """Until its statistics catch up with a burst, PostgreSQL would sort all rows for each page."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql("SET LOCAL enable_sort = off")


def watched_files(connection: Connection) -> Files:
    """The files that this connection has open. PostgreSQL looks after its own."""
    files: Files = connection.info.get("files", _NO_FILES)
    return files


def _sqlite(url: URL) -> Engine:
    path = Path(url.database or "").resolve()
    _create(path)
    engine = create_engine(url, max_overflow=-1, hide_parameters=True)
    opened: Files | None = None

    @event.listens_for(engine, "do_connect")
    def connect(_: object, record: ConnectionPoolEntry, *__: object) -> sqlite3.Connection:
        nonlocal opened
        if opened is not None:
            opened.check()
        connection = sqlite3.connect(
            f"{path.as_uri()}?mode=rw",  # never an empty store in the place of a deleted one
            uri=True,
            timeout=LOCK_TIMEOUT,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            _set_up_sqlite(connection)
        except BaseException:
            connection.close()
            raise
        opened = opened or Files(path)
        # The side files come and go, but never while a connection is open.
        record.info["files"] = Files(path, Path(f"{path}-wal"), Path(f"{path}-shm"))
        return connection

    return engine


def _create(path: Path) -> None:
    """Make the file for its owner alone. SQLite gives its side files the same mode."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Never opened if it exists: closing a file drops every lock that this process has on it.
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    found = path.stat()
    if path.is_file() and not found.st_size and found.st_mode & stat.S_IROTH:  # made by `touch`
        with suppress(PermissionError):
            path.chmod(0o600)


def _set_up_sqlite(connection: sqlite3.Connection) -> None:
    deadline = time.monotonic() + LOCK_TIMEOUT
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
    connection.execute("PRAGMA schema_version")  # the first read opens the side files


def _postgres(url: URL) -> Engine:
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query}),
            # Poolers lose prepared statements, and the lock is several statements in one trip.
            connect_args={"prepare_threshold": None},
            isolation_level="READ COMMITTED",  # a writer must see what it waited for
            pool_pre_ping=True,
            pool_timeout=LOCK_TIMEOUT,
            hide_parameters=True,
        )
    except ImportError:
        raise StoreError(
            'a PostgreSQL store needs its driver: pip install ".[postgres]" in the checkout'
        ) from None
