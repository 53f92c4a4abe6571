"""`/health` and `/metrics`. They need no token, so they hold no names and nobody's words."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from time import monotonic

from fastapi import APIRouter, Request, Response
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from intent_gate.approvals.records import WAITING, State
from intent_gate.decision import Record
from intent_gate.errors import StoreError
from intent_gate.gate import Gate
from intent_gate.service.responses import respond

SHARED_METRICS = "PROMETHEUS_MULTIPROC_DIR"
"""prometheus_client's variable for the folder in which several workers keep their counts."""
HEALTH_SECONDS = 1.0
"""How long one look at the gate's health is reused. It writes to the store, and anyone may ask."""

_BUCKETS = 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60
_AGES: dict[str, tuple[str, tuple[State, ...]]] = {
    "waiting": ("waits for a person", WAITING),
    "unresolved": ("was claimed and has no outcome", ("claimed",)),
}

router = APIRouter(tags=["no token"])


class HealthSummary(Record):
    ok: bool
    parts: dict[str, bool]
    """`intent-gate doctor` says what is wrong with one."""


class Monitor(Collector):
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._lock = threading.Lock()
        self._last: tuple[float, HealthSummary] | None = None
        self.registry = CollectorRegistry()
        self.registry.register(self)
        counts: CollectorRegistry | None = self.registry
        if SHARED_METRICS in os.environ:
            MultiProcessCollector(self.registry)  # type: ignore[no-untyped-call]
            counts = None
        self.requests = Counter(
            "intent_gate_http_requests", "Requests answered.", ["route", "status"], registry=counts
        )
        self.seconds = Histogram(
            "intent_gate_http_request_seconds",
            "The time to an answer, waiting for a change included.",
            ["route"],
            buckets=_BUCKETS,
            registry=counts,
        )
        self.decisions = Counter(
            "intent_gate_http_decisions", "Decisions given.", ["verdict"], registry=counts
        )

    def health(self) -> HealthSummary:
        with self._lock:
            if self._last is None or monotonic() - self._last[0] >= HEALTH_SECONDS:
                health = self._gate.health()
                parts = {name: part.ok for name, part in health.parts.items()}
                self._last = monotonic(), HealthSummary(ok=health.ok, parts=parts)
            return self._last[1]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = GaugeMetricFamily("intent_gate_part_up", "Whether a part works.", labels=["part"])
        for part, ok in self.health().parts.items():
            up.add_metric([part], ok)
        yield up
        with suppress(StoreError):
            for name, (meaning, states) in _AGES.items():
                oldest, now = self._gate.tickets(states, limit=1), datetime.now(UTC)
                yield GaugeMetricFamily(
                    f"intent_gate_oldest_{name}_ticket_seconds",
                    f"The age of the oldest ticket that {meaning}; 0 if there is none.",
                    (now - oldest[0].decision.created_at).total_seconds() if oldest else 0,
                )


class CountRequests:
    """Middleware. It labels by route, never by path, so the labels are few."""

    def __init__(self, app: ASGIApp, monitor: Monitor) -> None:
        self._app = app
        self._monitor = monitor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, is_counted = monotonic(), False

        def count(status: int) -> None:
            nonlocal is_counted
            route, is_counted = getattr(scope.get("route"), "name", "unknown"), True
            self._monitor.requests.labels(route, status).inc()
            self._monitor.seconds.labels(route).observe(monotonic() - started)

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                count(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, counting)
        except Exception:
            if not is_counted:
                count(500)
            raise


@router.get("/health", response_model=HealthSummary)
def health(request: Request) -> Response:
    """200 if every part of the gate works, and otherwise 503."""
    summary = request.app.state.service.monitor.health()
    return respond(summary, 200 if summary.ok else 503)


@router.get("/metrics", response_class=Response)
def metrics(request: Request) -> Response:
    """Metrics for Prometheus, summed over the workers."""
    registry = request.app.state.service.monitor.registry
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
