"""Running the application under uvicorn, in one process or several."""

import os
import socket
from collections.abc import Callable
from ipaddress import ip_address
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from intent_gate.errors import UsageError
from intent_gate.service.monitoring import SHARED_METRICS

GRACE_SECONDS = 80
"""How long a server that was told to stop waits for the requests in flight."""


def bind(host: str, port: int) -> socket.socket:
    """A socket that refuses connections until a worker is ready for them."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise UsageError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def run(make_app: Callable[[], FastAPI], listener: socket.socket, workers: int) -> None:
    """Serve until SIGTERM or SIGINT. Each worker calls `make_app`, which must be picklable."""
    config = uvicorn.Config(
        make_app if workers > 1 else make_app(),
        factory=workers > 1,
        workers=workers,
        lifespan="on",
        ws="none",
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
        timeout_worker_healthcheck=60,  # loading a model can keep a worker from answering
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
        return
    with TemporaryDirectory(prefix="intent-gate-metrics-") as folder:
        os.environ[SHARED_METRICS] = folder
        Multiprocess(config, sockets=[listener]).run()
