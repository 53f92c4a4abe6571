"""What is refused before it costs anything: too large, too slow, or too often."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from intent_gate.config.service import ServiceConfig
from intent_gate.service.responses import Refusal

BODY_SECONDS = 10


class BodyLimit:
    """Middleware. Reading a body raises a Refusal once it is too large, or has taken too long."""

    def __init__(self, app: ASGIApp, most: int) -> None:
        self._app = app
        self._most = most

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        size, is_whole, deadline = 0, False, monotonic() + BODY_SECONDS

        async def limited() -> Message:
            nonlocal size, is_whole
            if is_whole:  # from here on, a read only waits for the client to leave
                return await receive()
            self._require_room(declared)
            try:
                async with asyncio.timeout(deadline - monotonic()):
                    message = await receive()
            except TimeoutError:
                raise Refusal(408, "too_slow", f"the body took over {BODY_SECONDS} s") from None
            size, is_whole = size + len(message.get("body", b"")), not message.get("more_body")
            self._require_room(size)
            return message

        return await self._app(scope, limited, send)

    def _require_room(self, size: int) -> None:
        if size > self._most:
            raise Refusal(413, "too_large", f"the body is over the limit of {self._most:,} bytes")


@dataclass(slots=True)
class _Bucket:
    requests_left: float
    filled_at: float
    in_flight: int = 0


class Throttle:
    """Each caller's share of one worker, so that no client can keep an approver out."""

    def __init__(self, config: ServiceConfig) -> None:
        self._per_minute = config.requests_per_minute
        self._at_once = config.requests_at_once
        self._buckets: dict[str, _Bucket] = {}

    @contextmanager
    def admit(self, name: str) -> Iterator[None]:
        now, rate = monotonic(), self._per_minute / 60
        bucket = self._buckets.setdefault(name, _Bucket(self._per_minute, now))
        earned = (now - bucket.filled_at) * rate
        bucket.requests_left = min(bucket.requests_left + earned, self._per_minute)
        bucket.filled_at = now
        if bucket.requests_left < 1:
            why = f"a token may make {self._per_minute:,} requests a minute"
            raise Refusal(429, "too_frequent", why, retry_after=(1 - bucket.requests_left) / rate)
        if bucket.in_flight >= self._at_once:
            why = f"a token may have {self._at_once:,} requests under way"
            raise Refusal(429, "too_many_at_once", why, retry_after=1)
        bucket.requests_left -= 1
        bucket.in_flight += 1
        try:
            yield
        finally:
            bucket.in_flight -= 1
