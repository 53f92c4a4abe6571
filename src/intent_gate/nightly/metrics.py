"""Prometheus metrics. They come from the store, so they outlast restarts and all hosts agree."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import get_args

from prometheus_client import CollectorRegistry, start_http_server, write_to_textfile
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from intent_gate import log
from intent_gate.config.nightly import NightlyConfig, NightlyStatus
from intent_gate.errors import StoreError, UsageError
from intent_gate.evaluation.records import Diagnosis
from intent_gate.nightly.ledger import LatestRuns, RunLedger

_PREFIX = "intent_gate_nightly_"


class Metrics(Collector):
    def __init__(self, config: NightlyConfig, ledger: RunLedger) -> None:
        self._config = config.metrics
        self._name = config.name
        self._ledger = ledger
        self._registry = CollectorRegistry()  # the global one is the host's
        self._registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            latest = self._ledger.latest()
        except StoreError:
            latest = None
        for name, meaning, value in _figures(latest):
            if value is not None:
                gauge = GaugeMetricFamily(_PREFIX + name, meaning, labels=["name"])
                gauge.add_metric([self._name], value)
                yield gauge
        if latest and latest.last:
            yield self._one_of("status", get_args(NightlyStatus), latest.last.status)
            yield self._one_of("diagnosis", get_args(Diagnosis), latest.last.diagnosis)

    def _one_of(self, label: str, choices: Iterable[str], chosen: str | None) -> GaugeMetricFamily:
        meaning = f"1 for the {label} of the last run."
        gauge = GaugeMetricFamily(_PREFIX + label, meaning, labels=["name", label])
        for choice in choices:
            gauge.add_metric([self._name, choice], choice == chosen)
        return gauge

    def write(self) -> None:
        if (file := self._config.file) is not None:
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                write_to_textfile(str(file), self._registry)
            except OSError as error:
                log.event("metrics_failed", logging.ERROR, file=str(file), error=error.strerror)

    @contextmanager
    def served(self) -> Iterator[None]:
        host, port = self._config.host, self._config.port
        if port is None:
            yield
            return
        try:
            server, _ = start_http_server(port, host, self._registry)
        except OSError as error:
            raise UsageError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from None
        with server:
            try:
                yield
            finally:
                server.shutdown()


def _figures(latest: LatestRuns | None) -> Iterator[tuple[str, str, float | None]]:
    yield "store_up", "Whether the store could be read.", latest is not None
    if latest is None:
        return
    last, good = latest.last, latest.last_good
    ended, was_good = (result.finished_at.timestamp() if result else 0 for result in (last, good))
    yield "last_run_timestamp_seconds", "When the last run ended; 0 if none has.", ended
    yield "last_good_timestamp_seconds", "When the last healthy run ended; 0 if none has.", was_good
    yield "undelivered_alarms", "Alarms that the webhook has not taken.", latest.undelivered
    if last is not None:
        seconds = (last.finished_at - last.started_at).total_seconds()
        yield "duration_seconds", "How long the last run took.", seconds
        yield "no_action_accuracy_ratio", "Non-commands left alone.", last.no_action_accuracy
        yield "action_accuracy_ratio", "Commands given the right actions.", last.action_accuracy
        yield "wrong_unasked_cases", "Cases with a wrong action allowed.", last.wrong_unasked
        yield "wrong_plan_offered_ratio", "Cases offered a wrong plan.", last.wrong_plan_offered
        yield "right_plan_held_back_ratio", "Right plans not offered.", last.right_plan_held_back
