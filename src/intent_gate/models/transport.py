"""JSON over HTTP to a model server, whichever of its APIs is called."""

import asyncio
import json
import os
import random
import re
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx

from intent_gate.config import ModelConfig
from intent_gate.errors import Failure, ModelError
from intent_gate.models.queue import CallBudget
from intent_gate.text import printable

ATTEMPTS = 3
BACKOFF = 0.25
LONGEST_PAUSE = 60
MAX_BYTES = 4 * 2**20

_PASSING = frozenset({408, 429, 500, 502, 503, 504, 529})
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    data: object
    """The body as JSON; None if it is something else."""
    retry_after: float = 0


class Transport:
    """Requests that are bounded in time, size and number, and errors that never hold the key."""

    def __init__(self, config: ModelConfig) -> None:
        self._url = _base_url(config.url or "")
        self._key = _read_key(config.api_key_env)
        self._key_env = config.api_key_env
        self._tls = httpx.create_ssl_context()

    def post(self, path: str, body: object, budget: CallBudget) -> object:
        """The JSON of a 200 answer. Any other answer raises Failure."""
        reply = self.request(path, body, budget)
        if reply.status != 200:
            raise Failure("model_error", self.complaint(reply))
        return reply.data

    def request(self, path: str, body: object, budget: CallBudget) -> Reply:
        """GET, or POST if there is a body. Faults that may pass are tried again."""
        for attempt in range(1, ATTEMPTS + 1):
            pause = BACKOFF * 2 ** (attempt - 1) * random.uniform(0.5, 1)
            try:
                reply = self._within(budget.remaining(), path, body)
            except TimeoutError:
                raise Failure("deadline_exceeded", "the server did not answer in time") from None
            except httpx.HTTPError as error:
                cause = self.quote(str(error) or type(error).__name__)
                problem = f"no answer from {self._url}: {cause}"
            else:
                if reply.status not in _PASSING:
                    return reply
                problem, pause = self.complaint(reply), max(pause, reply.retry_after)
            if attempt == ATTEMPTS or pause > min(
                LONGEST_PAUSE, budget.deadline - time.monotonic()
            ):
                break
            time.sleep(pause)
        raise Failure("model_unavailable", problem)

    def complaint(self, reply: Reply) -> str:
        said = f"{self._url} answered {reply.status}"
        if reply.status in (401, 403):  # such answers often quote a part of the key
            if self._key_env:
                return f"{said}: it refused the key in {self._key_env}"
            return f"{said}: it needs a key, and the config has no `api_key_env`"
        for path in (("error", "message"), ("error",), ("message",), ("detail",)):
            if isinstance(message := dig(reply.data, *path), str):
                said += f": {self.quote(message)}"
                break
        if reply.status == 404 and self._url.path == "/":
            said += " (most servers' `url` ends in /v1)"
        return said + (f" (retry after {reply.retry_after:.0f} s)" if reply.retry_after else "")

    def quote(self, said: object) -> str:
        """The server's own words, made safe to show."""
        return printable((str(said).replace(self._key, "***") if self._key else str(said))[:160])

    def _within(self, seconds: float, path: str, body: object) -> Reply:
        # httpx times each read, so a server that drips bytes never times out. A task can be
        # cancelled anywhere, and it gets a thread because the caller's may have a loop already.
        reply: Future[Reply] = Future()

        async def exchange() -> None:
            try:
                reply.set_result(await asyncio.wait_for(self._exchange(path, body), seconds))
            except Exception as error:
                reply.set_exception(error)

        threading.Thread(target=lambda: asyncio.run(exchange()), daemon=True).start()
        return reply.result(seconds)

    async def _exchange(self, path: str, body: object) -> Reply:
        # Uncompressed, so that the limit on bytes received is a limit on memory too.
        headers = {"Accept-Encoding": "identity"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        proxied = not _LOOPBACK.fullmatch(self._url.host)
        method, content = "GET" if body is None else "POST", bytearray()
        async with (
            httpx.AsyncClient(verify=self._tls, timeout=None, trust_env=proxied) as client,
            client.stream(method, self._url.join(path), json=body, headers=headers) as response,
        ):
            async for chunk in response.aiter_raw():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise Failure("model_error", f"the server sent over {MAX_BYTES // 2**20} MB")
        pause = _seconds_until(response.headers.get("Retry-After", ""))
        return Reply(response.status_code, parse_json(content), pause)


def _base_url(text: str) -> httpx.URL:
    # No message repeats the URL, which may have a secret in it.
    with suppress(httpx.InvalidURL):
        url = httpx.URL(re.sub(r"(/chat/completions|/systemone)?/*$", "/", text.strip(), count=1))
        if url.userinfo or url.query:
            raise ModelError("the model's `url` cannot hold a login or a query; use `api_key_env`")
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    raise ModelError("the model's `url` should look like http://localhost:11434/v1")


def _read_key(variable: str | None) -> str:
    if variable is None:
        return ""
    if not (key := os.environ.get(variable, "").strip()):
        # Only what looks like a variable's name is repeated: people paste the key itself here.
        name = variable if re.fullmatch(r"[A-Z][A-Z\d]*(_[A-Z\d]+)+", variable) else "it names"
        raise ModelError(f"`api_key_env`: the environment variable {name} is not set")
    if not re.fullmatch(r"[!-~]+", key):
        raise ModelError(f"the key in {variable} has a space or a character outside ASCII")
    return key


def _seconds_until(retry_after: str) -> float:
    """Retry-After is a number of seconds or a date. Anything else asks for no pause."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(0, mktime_tz(date) - time.time())
    return 0


def parse_json(content: str | bytearray) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(content)
    return None


def dig(data: Any, *path: str | int) -> Any:
    """What is at `path` in JSON of any shape, or None."""
    try:
        for key in path:
            data = data[key]
    except (LookupError, TypeError):
        return None
    return data
