"""A bounded queue with its threads. Adding to it never waits."""

import atexit
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from weakref import WeakSet

from intent_gate import log
from intent_gate.process import at_fork

Job = Callable[[], None]

_AT_EXIT = 5
"""Seconds for the queue of a gate that was never closed."""

_backlogs: "WeakSet[Backlog]" = WeakSet()


class Backlog:
    def __init__(self, size: int, threads: int, drained: Callable[[], None]) -> None:
        self._size = size
        self._thread_count = threads
        self._drained = drained
        self._closed = False
        self._start_afresh()
        _backlogs.add(self)

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self.dropped = self._reported = 0

    @property
    def waiting(self) -> int:
        return self._jobs.qsize()

    def add(self, job: Job) -> None:
        with self._lock:
            if self._closed or self._jobs.qsize() >= self._size or not self._has_threads():
                self.dropped += 1
            else:
                self._jobs.put(job)

    def take_dropped(self) -> int:
        """How many jobs were dropped since this was last asked."""
        with self._lock:
            count, self._reported = self.dropped - self._reported, self.dropped
        return count

    def close(self, patience: float | None) -> None:
        """Finish the queue. After `patience` seconds, only the jobs that are under way."""
        with self._lock:
            self._closed = True
            threads = self._threads
        deadline = monotonic() + min(patience or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX / 2)
        self._jobs.put(None)
        for thread in threads:
            thread.join(max(0, deadline - monotonic()))
        with self._lock, suppress(Empty):
            while True:
                self.dropped += self._jobs.get_nowait() is not None
        self._jobs.put(None)
        for thread in threads:
            thread.join()
        if threads:
            self._threads = []
            self._drained()

    def _has_threads(self) -> bool:
        with suppress(RuntimeError):  # the system has no more threads to give
            while len(self._threads) < self._thread_count:
                thread = threading.Thread(target=self._work, name="intent-gate-shadow", daemon=True)
                thread.start()
                self._threads.append(thread)
        return bool(self._threads)

    def _work(self) -> None:
        while (job := self._jobs.get()) is not None:
            try:
                job()
            except Exception as error:
                log.event("shadow_fault", logging.ERROR, error=type(error).__name__)
                with self._lock:
                    self.dropped += 1
        self._jobs.put(None)  # for the next thread


def _leave_jobs_to_the_parent() -> None:
    for backlog in _backlogs:
        backlog._start_afresh()


@atexit.register
def _close_all() -> None:
    for backlog in list(_backlogs):
        backlog.close(_AT_EXIT)


at_fork(after_in_child=_leave_jobs_to_the_parent)
