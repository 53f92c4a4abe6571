"""Structured events that go where the host sends its logs, and nowhere if it has not said."""

import logging

import structlog

_stdlib = logging.getLogger("intent_gate")
_stdlib.addHandler(logging.NullHandler())
_through_stdlib = structlog.wrap_logger(
    _stdlib, processors=[structlog.processors.JSONRenderer()], cache_logger_on_first_use=True
)


def event(name: str, level: int = logging.INFO, /, **fields: object) -> None:
    """Emit one event. Pass no exception objects: structlog renders their local variables."""
    # Unconfigured, structlog prints to stdout, which a library must not do.
    if structlog.is_configured():
        structlog.get_logger("intent_gate").log(level, name, **fields)
    elif _stdlib.isEnabledFor(level):
        _through_stdlib.log(level, name, **fields)
