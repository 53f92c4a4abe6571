"""A ticket while its steps run."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import isawaitable
from threading import RLock
from typing import TYPE_CHECKING, Any

from intent_gate import log
from intent_gate.approvals.handlers import Bound
from intent_gate.approvals.records import Outcome, Status, StepOutcome
from intent_gate.errors import ExpiredTicket, GateError

if TYPE_CHECKING:
    from intent_gate.approvals.ledger import Ledger
    from intent_gate.approvals.snapshot import Stored
    from intent_gate.approvals.tickets import Tickets


class _Skipped(Exception):
    """The step that was about to begin may not."""


class Claim:
    """The sole right to run a ticket's steps, and how far they have come.

    The claim covers the whole plan, so a store that fails now cannot strand it half way.
    """

    def __init__(self, tickets: Tickets, stored: Stored, calls: list[Bound], left: float) -> None:
        self._tickets = tickets
        self._stored = stored
        self._decision = stored.decision
        self._calls = calls
        # The monotonic clock stands still while a machine sleeps, and the other can be set back.
        self._deadlines = time.monotonic() + left, time.time() + left
        self._lock = RLock()  # a cancelled call abandons the claim from another thread
        self._outcomes: list[StepOutcome] = []
        self._begun = 0
        self._abandoned = self._released = False
        self._recorded = True

    def next_call(self) -> Bound | None:
        return None if self._finished else self._calls[len(self._outcomes)]

    def begin(self) -> None:
        """The last look at the clock before a handler is called."""
        with self._lock:
            if time.monotonic() >= self._deadlines[0] or time.time() >= self._deadlines[1]:
                self._skip_rest("the ticket expired")
            if self._finished:
                raise _Skipped
            self._add("unknown")
            self._begun += 1

    def returned(self, result: Any) -> None:
        self._end("done", result=result)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        earlier = self._begun
        try:
            yield
        except _Skipped:
            pass
        except Exception as error:
            if self._begun <= earlier:  # it got no thread, and so never began
                self.abandon()
                raise
            self._raised(error)

    def call_in_thread(self, handler: Callable[..., Any], /, **arguments: Any) -> Any:
        """A thread cannot be cancelled, so its outcome is recorded even if nobody waits for it."""
        self.begin()
        try:
            result = handler(**arguments)
            if not isawaitable(result):
                self.returned(result)
        except Exception as error:
            self._raised(error)
            raise
        finally:
            if self._abandoned:
                self.record()
        return result

    def abandon(self) -> None:
        """Begin no further step. One that is under way stays `unknown`."""
        with self._lock:
            self._abandoned = True
            self._skip_rest("the call was interrupted")
        self.record()

    def record(self) -> None:
        if not (self._recorded or self._finished):
            return  # a dead store may be slow to say so, and is tried once more at the end
        try:
            with self._tickets.ledger() as ledger, self._lock:
                self._write(ledger)
        except Exception as error:  # whatever broke, the caller must learn what has run
            self._recorded = False
            fault = str(error) if isinstance(error, GateError) else type(error).__name__
            log.event("outcome_not_recorded", logging.ERROR, id=self._decision.id, error=fault)
        else:
            self._recorded = True

    def outcome(self) -> Outcome:
        if not self._begun:
            raise ExpiredTicket(f"ticket {self._decision.id} has expired")
        return Outcome(id=self._decision.id, steps=tuple(self._outcomes), recorded=self._recorded)

    @property
    def _finished(self) -> bool:
        return len(self._outcomes) == len(self._calls)

    def _write(self, ledger: Ledger) -> None:
        if self._released:
            return  # by now the claim may be another's
        before = ledger.load(self._decision.id).row.progress
        if not self._begun and all(step["status"] == "unknown" for step in before):
            self._released = True
            ledger.release(self._stored)
            return
        if any(step["status"] != "unknown" for step in before[len(self._outcomes) :]):
            self._skip_rest("a person resolved the ticket")  # and may be doing the rest by hand
        steps = list(before)
        for index, outcome in enumerate(self._outcomes):
            if outcome.status in ("done", "failed") or steps[index]["status"] == "unknown":
                # An exception's message may quote a sensitive value, so only its type is stored.
                error = type(outcome.exception).__name__ if outcome.exception else outcome.error
                steps[index] = {"status": outcome.status, "error": error}
        if steps != before:
            ledger.progress(self._decision.id, steps)

    def _raised(self, error: Exception) -> None:
        self._end("failed", error=f"{type(error).__name__}: {error}", exception=error)
        self._skip_rest("an earlier step failed")

    def _end(self, status: Status, **fields: Any) -> None:
        with self._lock:
            index = self._begun - 1
            self._outcomes[index] = self._outcome(index, status, **fields)

    def _add(self, status: Status, **fields: Any) -> None:
        self._outcomes.append(self._outcome(len(self._outcomes), status, **fields))

    def _outcome(self, index: int, status: Status, **fields: Any) -> StepOutcome:
        step = self._decision.steps[index]
        return StepOutcome(action=step.action, call_id=step.call_id, status=status, **fields)

    def _skip_rest(self, why: str) -> None:
        with self._lock:
            while not self._finished:
                self._add("skipped", error=why)
