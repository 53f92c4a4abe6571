"""Taking turns at a model, which can serve only so many calls at a time."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from time import monotonic

from intent_gate.errors import Failure


@dataclass(frozen=True, slots=True)
class CallBudget:
    """The terms on which one utterance may use the model."""

    deadline: float = inf
    """On the monotonic clock."""
    background: bool = False

    def remaining(self) -> float:
        """Seconds left. Past the deadline this raises."""
        if (left := self.deadline - monotonic()) <= 0:
            raise Failure("deadline_exceeded", "the model did not answer in time")
        return min(left, threading.TIMEOUT_MAX)


class ModelQueue:
    """First come, first served, except that background work waits for every live call."""

    def __init__(self, size: int, slots: int = 1) -> None:
        self._size = size
        self._free = slots
        self._changed = threading.Condition()
        self._live: deque[object] = deque()
        self._background: deque[object] = deque()

    @property
    def waiting(self) -> int:
        return len(self._live) + len(self._background)

    @contextmanager
    def take(self, budget: CallBudget) -> Iterator[None]:
        line, me = self._background if budget.background else self._live, object()
        with self._changed:
            if len(line) >= self._size + self._free:
                raise Failure("queue_full", f"{len(line)} calls are waiting for the model already")
            line.append(me)
            try:
                while not self._free or (self._live or self._background)[0] is not me:
                    self._changed.wait(budget.remaining())
                budget.remaining()
            finally:
                line.remove(me)
                self._changed.notify_all()
            self._free -= 1
        try:
            yield
        finally:
            with self._changed:
                self._free += 1
                self._changed.notify_all()
