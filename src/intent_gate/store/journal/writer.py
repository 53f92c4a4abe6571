"""Writes rows in the background, many to a transaction, and holds them through an outage."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakSet

from sqlalchemy import Connection, event

from intent_gate import log
from intent_gate.config.recording import JournalConfig
from intent_gate.decision import Condition
from intent_gate.errors import StoreError
from intent_gate.process import at_fork
from intent_gate.store.database import Database
from intent_gate.store.journal.retention import Retention
from intent_gate.store.journal.rows import JournalRow, append

_BATCH = 500
_BACKLOG_BYTES = 16 * 2**20
"""What may wait. Past it callers do the writing or, while the store is down, rows are lost."""
_BATCH_DELAY = 0.02
_RETRY = 1.0

_writers: "WeakSet[Writer]" = WeakSet()


class Writer:
    """Its thread lives only while there is work, and is no daemon, so exit waits for the rows."""

    def __init__(self, database: Database, config: JournalConfig) -> None:
        self._database = database
        self._retention = Retention(database, config)
        self._start_afresh()
        _writers.add(self)

    def _start_afresh(self) -> None:
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._closing = threading.Event()
        self._waiting: list[JournalRow] = []
        self._bytes = self._lost = 0
        self._fault: str | None = None
        self._thread: threading.Thread | None = None

    def add(self, row: JournalRow) -> None:
        if self._bytes > _BACKLOG_BYTES and self._fault is None:
            self.flush()
        with self._lock:
            if self._bytes > _BACKLOG_BYTES and self._fault is not None:
                self._lost += 1
            else:
                self._waiting.append(row)
                self._bytes += row.values["size"]
        self._wake()

    def waiting(self) -> list[JournalRow]:
        """The rows that were added and are not committed yet."""
        with self._lock:
            return self._waiting.copy()

    def add_within(
        self, conn: Connection, rows: list[JournalRow], committed: Callable[[], None]
    ) -> None:
        size = append(conn, rows)

        def on_commit(_: Connection) -> None:
            committed()
            self._retention.note(size)
            if self._retention.due:
                self._wake()

        event.listen(conn, "commit", on_commit, once=True)

    def flush(self) -> None:
        """Write all that was added before this call. A fault shows in `condition`."""
        with self._writing:
            left = len(self._waiting)
            try:
                while left:
                    left -= self._write(self._waiting[: min(left, _BATCH)])
            except StoreError as error:
                self._report(error)

    def close(self) -> None:
        self._closing.set()
        if thread := self._thread:
            thread.join()
        if thread is None or self._fault is None:  # otherwise it has just made the last attempt
            self.flush()
        if lost := len(self._waiting) + self._lost:
            log.event("journal_rows_lost", logging.ERROR, rows=lost)

    def condition(self) -> Condition:
        lost = f", {self._lost} lost" if self._lost else ""
        detail = f"{len(self._waiting)} rows waiting{lost}"
        if self._fault:
            return Condition(ok=False, detail=f"{detail}: {self._fault}")
        return Condition(ok=True, detail=detail)

    def _write(self, batch: list[JournalRow]) -> int:
        with self._database.write() as conn:
            self._retention.note(append(conn, batch))
        with self._lock:
            del self._waiting[: len(batch)]
            self._bytes -= sum(row.values["size"] for row in batch)
            self._fault = None
        return len(batch)

    def _report(self, error: StoreError) -> None:
        if self._fault is None:
            log.event("journal_unwritable", logging.ERROR, error=str(error))
        self._fault = str(error)

    def _wake(self) -> None:
        with self._lock:
            if self._thread is None or not self._thread.is_alive():
                thread = threading.Thread(target=self._work, name="intent-gate-journal")
                thread.daemon = False  # it would inherit the flag of the thread that starts it
                with suppress(RuntimeError):  # no threads at shutdown: the rows wait for `flush`
                    thread.start()
                    self._thread = thread

    def _work(self) -> None:
        while True:
            self._pause(_RETRY if self._fault else _BATCH_DELAY)
            self.flush()
            if self._retention.due and self._fault is None:
                try:
                    self._retention.run()
                except StoreError as error:
                    log.event("journal_not_pruned", logging.WARNING, error=str(error))
            with self._lock:
                if not self._waiting or (self._fault and self._ending()):
                    self._thread = None
                    return

    def _pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self._ending() and time.monotonic() < until:
            self._closing.wait(_BATCH_DELAY)

    def _ending(self) -> bool:
        return self._closing.is_set() or not threading.main_thread().is_alive()


def _leave_rows_to_the_parent() -> None:
    for writer in _writers:
        writer._start_afresh()


at_fork(after_in_child=_leave_rows_to_the_parent)
