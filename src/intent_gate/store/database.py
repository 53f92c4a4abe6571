"""The connection to a store: opened and migrated on first use, shared by threads, safe to fork."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import SQLAlchemyError

from intent_gate.decision import Condition
from intent_gate.errors import StoreError
from intent_gate.store import engines, migrations
from intent_gate.store.continuity import Continuity, StoreChanged
from intent_gate.store.forking import GUARD
from intent_gate.text import printable

_FAULTS = (SQLAlchemyError, sqlite3.Error)


class Database:
    def __init__(self, url: str) -> None:
        self._url = engines.parse(url)
        self.label = self._url.set(query={}).render_as_string(hide_password=True)
        """The URL without its secrets."""
        self._engine: Engine | None = None
        self._migrated = False
        self._continuity = Continuity()
        self._changed: str | None = None
        self._opening = threading.Lock()
        self._writing = threading.Lock()
        self._write_fault: str | None = None
        self._forked_in_use = False

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[Connection]:
        """One durable transaction, which no other writer in any process overlaps.

        Without `wait`, it fails at once if another is under way.
        """
        try:
            with GUARD.hold(self), self._lock(wait), self._transaction(True, wait) as connection:
                yield connection
        except StoreError as error:
            if wait:
                self._write_fault = str(error)
            raise
        self._write_fault = None

    def read(self) -> AbstractContextManager[Connection]:
        """One snapshot. It neither waits for writers nor holds them up."""
        return self._transaction(write=False)

    def condition(self) -> Condition:
        try:
            # A full disk still reads, so a failed write counts until one has succeeded.
            with self.read() as connection:
                migrations.is_current(connection)
        except StoreError as error:
            return Condition(ok=False, detail=str(error))
        return Condition(ok=self._write_fault is None, detail=self._write_fault or self.label)

    def close(self) -> None:
        """Close the idle connections. Further use opens new ones."""
        if self._engine is not None and not self._forked_in_use:
            self._engine.dispose()

    def before_fork(self) -> None:
        self.close()

    def in_child(self) -> None:
        self._opening, self._writing = threading.Lock(), threading.Lock()
        self._forked_in_use |= GUARD.is_held_by(self) and self._url.drivername == "sqlite"

    @contextmanager
    def _lock(self, wait: bool) -> Iterator[None]:
        # Threads queue here, where they are woken at once; SQLite would have them poll.
        lock = self._writing
        if not lock.acquire(timeout=engines.LOCK_TIMEOUT if wait else 0):
            raise self._fault("another thread is holding it")
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _transaction(self, write: bool, wait: bool = True) -> Iterator[Connection]:
        try:
            with GUARD.hold(self), self._open().begin() as connection:
                files = engines.watched_files(connection)
                files.check()
                engines.begin(connection, write=write, wait=wait)
                writes = self._continuity.check(connection, write=write)
                yield connection
            if write:
                files.check()  # or what was just committed is lost
            self._continuity.committed(writes)
        except StoreChanged as error:
            self._changed = f"{error} while in use; restart to use what is there now"
            self.close()  # the old files must not stay locked against a new store
            raise self._fault(self._changed) from None
        except _FAULTS as error:
            raise self._fault(getattr(error, "orig", None) or error) from None

    def _open(self) -> Engine:
        if self._changed is not None:
            raise self._fault(self._changed)
        if self._forked_in_use:
            raise self._fault("this process was forked in the middle of a transaction")
        with self._opening:
            if self._engine is None:
                try:
                    self._engine = engines.open_engine(self._url)
                except OSError as error:
                    raise self._fault(error) from None
            if not self._migrated:
                migrations.upgrade(self._engine)
                self._migrated = True
            return self._engine

    def _fault(self, cause: object) -> StoreError:
        # Later lines of a driver's message may quote the row.
        detail = str(cause).partition("\n")[0]
        for secret in (self._url.password, self._url.query.get("password")):
            if isinstance(secret, str) and secret:
                detail = detail.replace(secret, "***")
        return StoreError(printable(f"the store {self.label} failed: {detail}"))
