"""How work in a thread learns that the coroutine which waited for it was cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock

Undo = Callable[[], None]


class Cancelled(BaseException):
    """Ends a thread's work for a caller that has gone. It is no fault, so nothing records it."""


class Cancellation:
    """A cancelled call commits nothing more, and what it did commit can be taken back."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self._committing = Lock()
        self._undo: list[Undo] = []

    @contextmanager
    def committing(self) -> Iterator[list[Undo]]:
        """Around a transaction that has the write lock. Once committed, it adds to the list."""
        with self._committing:
            if self.is_cancelled:
                raise Cancelled
            yield self._undo

    def cancel(self) -> bool:
        """Whether there may be something to undo. This never blocks."""
        self.is_cancelled = True
        return self._committing.locked() or bool(self._undo)

    def undo(self) -> None:
        with self._committing:  # a transaction that is under way ends first
            pending, self._undo = self._undo, []
        for undo in reversed(pending):
            undo()


CURRENT: ContextVar[Cancellation] = ContextVar("intent_gate_cancellation")


def current() -> Cancellation:
    """That of the async call which this thread works for. A blocking call is never cancelled."""
    return CURRENT.get(None) or Cancellation()
