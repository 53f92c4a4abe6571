"""The ASGI application."""

from importlib.metadata import version

from fastapi import FastAPI

from intent_gate.gate import Gate
from intent_gate.service import decisions, tickets
from intent_gate.service.limits import BodyLimit
from intent_gate.service.responses import explain_errors
from intent_gate.service.state import Service


def create_app(gate: Gate) -> FastAPI:
    """The service for a gate, which stays the caller's to close."""
    app = FastAPI(
        title="intent-gate", version=version("intent-gate"), docs_url=None, redoc_url=None
    )
    app.state.service = Service(gate)
    app.add_middleware(BodyLimit, most=gate.config.service.body_bytes)
    explain_errors(app)
    app.include_router(decisions.router, prefix="/v1")
    app.include_router(tickets.router, prefix="/v1")
    return app
