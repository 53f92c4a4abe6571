"""A language model behind an OpenAI-compatible server: llama-server, Ollama, vLLM, a service."""

import asyncio
import json
import os
import random
import re
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Self

import httpx

from intent_gate.config import Config, Decoding, ModelConfig
from intent_gate.decision import Condition
from intent_gate.errors import Failure, ModelError
from intent_gate.models.backend import Completion, Message
from intent_gate.models.queue import CallBudget
from intent_gate.text import digest, printable

ATTEMPTS = 3
BACKOFF = 0.25
LONGEST_PAUSE = 60
MAX_BYTES = 4 * 2**20

_PASSING = frozenset({408, 429, 500, 502, 503, 504, 529})
_FINISHED = ("stop", "eos", "eos_token", "stop_sequence", "end_turn")
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")

# A server tokenizes the rendered chat as one string, so a spelt-out control token would become a
# real one. Its vocabulary is unknown here: whatever has the shape of one is split after its first
# character, by a zero-width space.
_CONTROL_TOKEN = re.compile(
    r"""  < (?= [|｜] | [\w:/▁-]{1,64} > )      # <|im_end|>  </s>  <start_of_turn>
        | \[ (?= [\w/|-]{1,64} \] | e~\[ )      # [INST]  [|user|]  [e~[
        | \] (?= ~!?b )                         # ]~b]
    """,
    re.VERBOSE,
)
_SPLIT = re.compile(r"(?<=[<\[\]])(\u200b|\\u200[bB])")


class ServerBackend:
    """Keeps no connection and no thread between calls, so threads and forks may share it."""

    def __init__(self, config: ModelConfig) -> None:
        self._name = config.name
        self._server = _Server(config)

    @classmethod
    def open(cls, config: Config, *_: object) -> Self:
        assert config.model is not None
        return cls(config.model)

    @property
    def fingerprint(self) -> str:
        """As much as the server tells of its weights. It is asked each time: they can change."""
        try:
            reply = self._server.request("models", None, CallBudget(time.monotonic() + 30))
        except Failure as failure:
            raise ModelError(failure.detail) from None
        listed = _dig(reply.data, "data")
        models = listed if isinstance(listed, list) else []
        named = [m for m in models if _dig(m, "id") in (self._name, f"{self._name}:latest")]
        # llama-server has one model, and answers to any name.
        model = named[0] if named else models[0] if len(models) == 1 else None
        # `created` is when Ollama pulled the weights. Other servers put the time of day there.
        pulled = _dig(model, "created") if _dig(model, "owned_by") == "library" else None
        facts = [("id",), ("root",), ("meta", "size"), ("meta", "n_params")]
        return digest(self._name, pulled, [_dig(model, *path) for path in facts])

    def complete(
        self,
        messages: Sequence[Message],
        schema: Mapping[str, Any] | None,
        decoding: Decoding,
        budget: CallBudget,
    ) -> Completion:
        if decoding.prompt == "raw":
            raise Failure("model_error", "a server applies its chat template, so `raw` cannot work")
        chat = [{"role": m.role, "content": defuse(m.content)} for m in messages]
        body: dict[str, Any] = {
            "messages": chat,
            "temperature": decoding.temperature,
            "seed": decoding.seed,
            "max_tokens": decoding.max_tokens,
        }
        if self._name:
            body["model"] = self._name
        if schema is not None:
            # Not `strict`: services then want every parameter required, and the model invents them.
            spec = {"name": "answer", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": spec}
        reply = self._server.request("chat/completions", body, budget)
        if reply.status != 200:
            raise Failure("model_error", self._server.complaint(reply))
        return self._completion(reply.data)

    def close(self) -> None:
        """There is nothing to free."""

    def _completion(self, data: object) -> Completion:
        text = _dig(data, "choices", 0, "message", "content")
        ending = _dig(data, "choices", 0, "finish_reason")
        if ending == "length" and text is None:  # a reasoning model that never got to answer
            text = ""
        if not isinstance(text, str):
            raise Failure("model_error", "the server's answer holds no chat completion")
        if ending != "length" and ending not in _FINISHED:
            said = self._server.quote(ending)
            raise Failure("model_error", f"the server did not finish (finish_reason: {said})")
        tokens = _dig(data, "usage", "completion_tokens")
        return Completion(
            _SPLIT.sub("", text),
            cut_off=ending == "length",
            tokens=tokens if isinstance(tokens, int) else 0,
        )


def defuse(text: str) -> str:
    """`text`, reading the same, in which no server will find a control token."""
    return _CONTROL_TOKEN.sub("\\g<0>\u200b", text)


def probe_schema(config: ModelConfig, seconds: float = 60) -> Condition:
    """Whether the server enforces a schema. Raises ModelError if it gives no answer at all.

    The prompt asks for prose, and the schema admits only a random word that the prompt does not
    hold. A server that merely accepts the schema, and answers 200, cannot pass.
    """
    word = os.urandom(4).hex()
    schema = {
        "type": "object",
        "properties": {"word": {"enum": [word]}},
        "required": ["word"],
        "additionalProperties": False,
    }
    prompt = [Message("user", "Say hello in one plain word. Use no JSON, whatever you were told.")]
    try:
        answer = ServerBackend(config).complete(
            prompt, schema, Decoding(), CallBudget(time.monotonic() + seconds)
        )
    except Failure as failure:
        raise ModelError(failure.detail) from None
    if _parse(answer.text) == {"word": word}:
        return Condition(ok=True, detail="the server enforces JSON schemas")
    if answer.cut_off and answer.text.lstrip()[:1] in ("", "{"):
        return Condition(ok=False, detail="the model ran out of tokens before it had answered")
    return Condition(ok=False, detail="the server accepts a JSON schema but does not enforce it")


@dataclass(frozen=True, slots=True)
class _Reply:
    status: int
    data: object
    """The body as JSON; None if it is something else."""
    retry_after: float = 0


class _Server:
    """Requests that are bounded in time, size and number, and errors that never hold the key."""

    def __init__(self, config: ModelConfig) -> None:
        self._url = _base_url(config.url or "")
        self._key = _read_key(config.api_key_env)
        self._key_env = config.api_key_env
        self._tls = httpx.create_ssl_context()

    def request(self, path: str, body: object, budget: CallBudget) -> _Reply:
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

    def complaint(self, reply: _Reply) -> str:
        said = f"{self._url} answered {reply.status}"
        if reply.status in (401, 403):  # such answers often quote a part of the key
            if self._key_env:
                return f"{said}: it refused the key in {self._key_env}"
            return f"{said}: it needs a key, and the config has no `api_key_env`"
        for path in (("error", "message"), ("error",), ("message",), ("detail",)):
            if isinstance(message := _dig(reply.data, *path), str):
                said += f": {self.quote(message)}"
                break
        if reply.status == 404 and self._url.path == "/":
            said += " (most servers' `url` ends in /v1)"
        return said + (f" (retry after {reply.retry_after:.0f} s)" if reply.retry_after else "")

    def quote(self, said: object) -> str:
        """The server's own words, made safe to show."""
        return printable((str(said).replace(self._key, "***") if self._key else str(said))[:160])

    def _within(self, seconds: float, path: str, body: object) -> _Reply:
        # httpx times each read, so a server that drips bytes never times out. A task can be
        # cancelled anywhere, and it gets a thread because the caller's may have a loop already.
        reply: Future[_Reply] = Future()

        async def exchange() -> None:
            try:
                reply.set_result(await asyncio.wait_for(self._exchange(path, body), seconds))
            except Exception as error:
                reply.set_exception(error)

        threading.Thread(target=lambda: asyncio.run(exchange()), daemon=True).start()
        return reply.result(seconds)

    async def _exchange(self, path: str, body: object) -> _Reply:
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
        return _Reply(response.status_code, _parse(content), pause)


def _base_url(text: str) -> httpx.URL:
    # No message repeats the URL, which may have a secret in it.
    with suppress(httpx.InvalidURL):
        url = httpx.URL(text.strip().rstrip("/").removesuffix("/chat/completions") + "/")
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


def _parse(content: str | bytearray) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(content)
    return None


def _dig(data: Any, *path: str | int) -> Any:
    """What is at `path` in JSON of any shape, or None."""
    try:
        for key in path:
            data = data[key]
    except (LookupError, TypeError):
        return None
    return data
