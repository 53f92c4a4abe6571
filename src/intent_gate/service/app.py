"""The ASGI application."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from types import FrameType
from typing import Any

from fastapi import FastAPI, Security
from fastapi.security import HTTPBearer

from intent_gate.gate import Gate
from intent_gate.service import decisions, inbox, monitoring, reference, tickets
from intent_gate.service.announcer import Announcer
from intent_gate.service.limits import BodyLimit
from intent_gate.service.responses import Error, explain_errors
from intent_gate.service.state import Service

_DESCRIPTION = (
    "Send a token from `intent-gate token add` as `Authorization: Bearer TOKEN`. Each route names "
    "the role that it needs. A refusal has a code in `error`, and its cause in `detail`."
)


def create_app(gate: Gate, address: str = "") -> FastAPI:
    """The service for a gate, which it closes when it stops. `address` is where it listens."""
    service, config = Service(gate), gate.config.service
    announcer = Announcer(gate, config.webhook, config.url or address) if config.webhook else None
    app = FastAPI(
        title="intent-gate",
        description=_DESCRIPTION,
        version="v1",
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        lifespan=partial(_lifespan, service, announcer),
    )
    app.state.service = service
    app.add_middleware(BodyLimit, most=config.body_bytes)
    app.add_middleware(monitoring.CountRequests, monitor=service.monitor)
    explain_errors(app)
    for router in (decisions.router, tickets.router):
        app.include_router(
            router,
            prefix="/v1",
            dependencies=[Security(HTTPBearer())],  # for the OpenAPI document: BearerRoute checks
            responses={"4XX": {"model": Error}, "5XX": {"model": Error}},
        )
    app.include_router(monitoring.router)
    app.include_router(reference.router)
    app.include_router(inbox.router)
    return app


@asynccontextmanager
async def _lifespan(
    service: Service, announcer: Announcer | None, _: FastAPI
) -> AsyncIterator[None]:
    if threading.current_thread() is threading.main_thread():
        # uvicorn waits for every open request before it ends the lifespan, so those that wait for
        # a change must hear of the signal from here. It restores the handlers itself.
        for number in (signal.SIGTERM, signal.SIGINT):
            if callable(handler := signal.getsignal(number)):
                signal.signal(number, partial(_on_signal, service, handler))
    announcing = announcer and asyncio.create_task(
        asyncio.to_thread(announcer.run, service.stopping)
    )
    try:
        yield
    finally:
        service.stopping.set()
        if announcing:
            await announcing
        await service.gate.aclose()


def _on_signal(
    service: Service, handler: Callable[..., Any], number: int, frame: FrameType | None
) -> None:
    service.stopping.set()
    handler(number, frame)
