"""Posting JSON to a URL that may be a secret, and so appears in no log or error."""

import logging
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from intent_gate import log
from intent_gate.config.webhook import WebhookTarget
from intent_gate.errors import UsageError

TIMEOUT = 10.0
FIRST_PAUSE = 1.0


class Webhook:
    def __init__(self, config: WebhookTarget, key: str) -> None:
        """`key` is its place in the config file."""
        self._retries = config.retries
        self._url = _url(config, key)

    def send(
        self,
        id: object,
        body: Mapping[str, Any],
        stop: threading.Event,
        headers: Mapping[str, str] | None = None,
    ) -> bool:
        """Whether the receiver took it. `id` is for the log, and `stop` cuts the retries short."""
        for attempt in range(self._retries + 1):
            if attempt and stop.wait(FIRST_PAUSE * 2 ** (attempt - 1)):
                break
            try:
                code = self._post(body, headers)
            except (httpx.HTTPError, OSError) as error:
                fault, passing = type(error).__name__, True
            else:
                if httpx.codes.is_success(code):
                    log.event("webhook_delivered", id=id, attempts=attempt + 1)
                    return True
                fault, passing = f"HTTP {code}", code >= 500 or code in (408, 429)
            log.event("webhook_failed", logging.WARNING, id=id, error=fault)
            if not passing:
                break
        log.event("webhook_undelivered", logging.ERROR, id=id)
        return False

    def _post(self, body: Mapping[str, Any], headers: Mapping[str, str] | None) -> int:
        request = httpx.stream("POST", self._url, json=body, headers=headers, timeout=TIMEOUT)
        with _unlogged(), request as response:
            return response.status_code


def _url(config: WebhookTarget, key: str) -> httpx.URL:
    if config.url is not None:
        text, origin = config.url.get_secret_value(), f"`{key}.url`"
    else:
        text, origin = os.environ.get(config.url_env or "", ""), f"${config.url_env}"
        if not text:
            raise UsageError(f"{origin} is not set, and `{key}.url_env` names it")
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host.encode("idna") and (url.port or 0) < 2**16:
            return url
    raise UsageError(f"{origin} is not an http:// or https:// URL")


@contextmanager
def _unlogged() -> Iterator[None]:
    """httpx logs the whole URL of every request, and the host may be keeping those lines."""
    logger, sender = logging.getLogger("httpx"), threading.get_ident()

    def of_others(record: logging.LogRecord) -> bool:
        return threading.get_ident() != sender

    logger.addFilter(of_others)
    try:
        yield
    finally:
        logger.removeFilter(of_others)
