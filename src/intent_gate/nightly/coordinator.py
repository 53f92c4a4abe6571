"""One run from claim to alarm: done by one scheduler, and told to everyone who should know."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from intent_gate import log
from intent_gate.config.nightly import NightlyConfig
from intent_gate.errors import StoreError
from intent_gate.nightly import job, ledger
from intent_gate.nightly.ledger import RunClaim, RunLedger
from intent_gate.nightly.metrics import Metrics
from intent_gate.nightly.result import NightlyResult
from intent_gate.progress import Progress, silent
from intent_gate.store.database import Database
from intent_gate.webhook import Webhook

MAX_KILLS = 3
"""A run that has lost this many processes is broken. Resumed for ever, it would tell nobody."""

_LEVELS = {"healthy": logging.INFO, "drift": logging.ERROR, "broken": logging.ERROR}


class Coordinator:
    """For one thread at a time."""

    def __init__(
        self, config: NightlyConfig, database: Database, opener: job.Opener, path: Path | None
    ) -> None:
        self._name = config.name
        self._opener, self._path = opener, path
        self._ledger = RunLedger(database, config.name)
        self._webhook = Webhook(config.webhook, "nightly.webhook") if config.webhook else None
        self._sent = config.webhook.on if config.webhook else ()
        self._done: datetime | None = None
        self._failed: datetime | None = None
        self.metrics = Metrics(config, self._ledger)
        self.stop = threading.Event()

    def run_due(self, due: datetime | None) -> None:
        """Do the run for `due`, unless it is done or in other hands, and send what is unsent."""
        try:
            if due is not None and due != self._done:
                if (claim := self._ledger.claim(due)) is None:
                    self._done = due
                elif claim.mine:
                    self._run(claim, silent)
        except StoreError as error:
            if self._failed != due:  # the run is tried again and again, but one alarm will do
                self._failed = due
                self._without_store(error)
        self._publish()

    def run_now(self, progress: Progress) -> NightlyResult | None:
        """A run at once, or the one that is under way. None if it is stopped first."""
        result, awaited = None, None
        try:
            while result is None and not self.stop.is_set():
                if (claim := self._ledger.claim(None, awaited)) is None:
                    result = self._ledger.result(awaited) if awaited else None
                elif claim.mine:
                    result = self._run(claim, progress)
                else:
                    progress("Waiting for the run that another scheduler has claimed", 0, 0)
                    self.stop.wait(ledger.LEASE / 30)
                awaited = claim
        except StoreError as error:
            result = self._without_store(error)
        self._publish()
        return result

    def _run(self, claim: RunClaim, progress: Progress) -> NightlyResult | None:
        log.event("nightly_started", name=self._name)
        if claim.kills >= MAX_KILLS:
            why = f"the run's process was killed {claim.kills} times, perhaps for want of memory"
            result = job.without_replay(self._name, "broken", why, datetime.now(UTC))
        else:
            try:
                with self._holding(claim, progress) as watched:
                    result = job.run(self._name, self._opener, self._path, watched)
            except job.Interrupted:
                self._ledger.release(claim)
                log.event("nightly_interrupted", name=self._name)
                return None
        send = result.status in self._sent
        if not self._ledger.finish(claim, result, send=send):
            return None
        _log(result)
        return result

    @contextmanager
    def _holding(self, claim: RunClaim, progress: Progress) -> Iterator[Progress]:
        """Keep a claim alive. Gives a callback that interrupts the work once it should end."""
        over = threading.Event()

        def renew() -> None:
            while not over.wait(ledger.LEASE / 6):
                with suppress(StoreError):
                    if not self._ledger.renew(claim):
                        over.set()

        def watched(task: str, done: int, total: int) -> None:
            progress(task, done, total)
            if self.stop.is_set() or over.is_set():
                raise job.Interrupted

        renewer = threading.Thread(target=renew, name="intent-gate-lease", daemon=True)
        renewer.start()
        try:
            yield watched
        finally:
            over.set()
            renewer.join()

    def _without_store(self, error: StoreError) -> NightlyResult:
        result = job.without_replay(self._name, "broken", str(error), datetime.now(UTC))
        _log(result)
        if self._webhook is not None and result.status in self._sent:
            self._webhook.send(result.id, result.model_dump(mode="json"), self.stop)
        return result

    def _publish(self) -> None:
        with suppress(StoreError):  # the metrics say so, and the alarms stay where they are
            while self._webhook and not self.stop.is_set() and (due := self._ledger.next_alarm()):
                id, result = due
                if self._webhook.send(result.id, result.model_dump(mode="json"), self.stop):
                    self._ledger.delivered(id)
        self.metrics.write()


def _log(result: NightlyResult) -> None:
    level = _LEVELS.get(result.status, logging.WARNING)
    log.event("nightly_finished", level, **result.model_dump(mode="json"))
