"""What the routes of one worker share."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Annotated, TypeVar

from fastapi import Depends, Request

from intent_gate.gate import Gate
from intent_gate.service.limits import Throttle
from intent_gate.service.monitoring import Monitor
from intent_gate.service.tokens import Tokens

T = TypeVar("T")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 0.5


class Service:
    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self.tokens = Tokens(gate.database)
        self.throttle = Throttle(gate.config.service)
        self.monitor = Monitor(gate)
        self.stopping = threading.Event()

    async def watch(
        self, read: Callable[[], Awaitable[T]], until: Callable[[T], bool], seconds: float
    ) -> T:
        """Read until the value is the wanted one, the time is up, or the service stops.

        It polls, because a ticket also changes in other processes, and by running out of time.
        """
        deadline, pause = monotonic() + seconds, _FIRST_PAUSE
        while True:
            value, left = await read(), deadline - monotonic()
            if until(value) or left <= 0 or self.stopping.is_set():
                return value
            await asyncio.sleep(min(pause, left))
            pause = min(2 * pause, _LONGEST_PAUSE)


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(service_of)]
