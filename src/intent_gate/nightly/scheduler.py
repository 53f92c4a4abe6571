"""When the job runs. APScheduler wakes the worker; a claim in the database stops a second run.

So waking late, twice or in two processes does no harm, and no job store is needed to remember a
missed run.
"""

import atexit
import logging
import os
import threading
from contextlib import ExitStack, nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Self
from zoneinfo import ZoneInfo

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from tzlocal import get_localzone

from intent_gate import log
from intent_gate.config.cron import Cron
from intent_gate.errors import UsageError
from intent_gate.gate import Gate
from intent_gate.nightly import job
from intent_gate.nightly.coordinator import Coordinator
from intent_gate.nightly.result import NightlyResult
from intent_gate.progress import Progress, silent

POLL_INTERVAL = 60.0
"""Seconds between looks for an abandoned run, an unsent alarm, or a time slept through."""


class Nightly:
    """The nightly job inside a host process, on the gate's own model and behind its live calls."""

    def __init__(self, gate: Gate) -> None:
        config = gate.config.nightly
        if gate.database is None:
            raise UsageError("the nightly job needs a store, and the config says `store: null`")
        if config.planner is None:
            gate.components.require_planner("; or set `nightly.planner`")
        zone = ZoneInfo(config.timezone) if config.timezone else get_localzone()
        self._config = config
        self._cron = Cron.parse(config.cron, zone)
        self._coordinator = Coordinator(config, gate.database, *self._source(gate))
        self._working = threading.Lock()
        self._running: ExitStack | None = None
        self._started_by: int | None = None

    def _source(self, gate: Gate) -> tuple[job.Opener, Path | None]:
        """Where each run gets its gate, and the config file to name in an alarm's commands."""
        return lambda progress: nullcontext(gate), None

    @property
    def next_run(self) -> datetime:
        """The next time that the cron line names, in its time zone."""
        return self._cron.after(datetime.now(UTC)).astimezone(self._cron.zone)

    def run(self, progress: Progress = silent) -> NightlyResult | None:
        """Run now, in this thread, or join a run that is under way. None if `stop` ends it."""
        self._refuse_if_stopped()
        with self._working:
            return self._coordinator.run_now(progress)

    def start(self) -> None:
        """Keep to the schedule in the background, and serve the metrics, until `stop`."""
        if self._running is not None:
            raise UsageError("the nightly job has been started already")
        self._refuse_if_stopped()
        wakeup, since = threading.Event(), datetime.now(UTC)
        # By default APScheduler drops a wake-up that is more than a second late.
        defaults = {"misfire_grace_time": None, "coalesce": True}
        clock = BackgroundScheduler(timezone=UTC, job_defaults=defaults)
        worker = threading.Thread(
            target=self._work, args=(wakeup, since), name="intent-gate-nightly", daemon=True
        )
        with ExitStack() as stack:
            stack.enter_context(self._coordinator.metrics.served())
            worker.start()
            stack.callback(worker.join)
            stack.callback(wakeup.set)
            stack.callback(self._coordinator.stop.set)
            clock.add_job(wakeup.set, _Trigger(self._cron), name="intent-gate nightly")
            clock.start()
            stack.callback(clock.shutdown)
            # A thread that is still inside llama.cpp when Python exits can crash the process.
            stack.callback(atexit.unregister, atexit.register(self.stop))
            self._running, self._started_by = stack.pop_all(), os.getpid()
        log.event("nightly_scheduled", name=self._config.name, next_run=self.next_run.isoformat())

    def stop(self) -> None:
        """Wait for the case in hand, and leave the rest of the run to be resumed."""
        self._coordinator.stop.set()
        running, self._running = self._running, None
        if running is not None and self._started_by == os.getpid():  # a fork has no threads to end
            running.close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _refuse_if_stopped(self) -> None:
        if self._coordinator.stop.is_set():
            raise UsageError("this nightly job has been stopped; make a new one")

    def _work(self, wakeup: threading.Event, since: datetime) -> None:
        # A machine that has just started is busy, so what it missed waits a while.
        settled = monotonic() + self._config.catch_up
        while not self._coordinator.stop.is_set():
            due, wait = self._cron.latest(datetime.now(UTC)), settled - monotonic()
            try:
                with self._working:
                    self._coordinator.run_due(due if due >= since or wait <= 0 else None)
            except Exception as error:  # tomorrow's run must not die with today's
                log.event("fault", logging.ERROR, reason="nightly", error=type(error).__name__)
            wakeup.wait(
                min(POLL_INTERVAL, max(settled - monotonic(), 0)) if wait > 0 else POLL_INTERVAL
            )
            wakeup.clear()


class Standalone(Nightly):
    """In a process of its own. Each run reads the config anew, and loads a model if one fits."""

    def __init__(self, gate: Gate, config_path: Path | None) -> None:
        self._path = config_path and config_path.absolute()
        super().__init__(gate)

    def _source(self, gate: Gate) -> tuple[job.Opener, Path | None]:
        return partial(job.own_gate, self._path), self._path


class _Trigger(BaseTrigger):  # type: ignore[misc]
    def __init__(self, cron: Cron) -> None:
        self._cron = cron

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        # From now, not from the last wake-up: after a long sleep, one stands for them all.
        return self._cron.after(max(now, previous_fire_time or now))
