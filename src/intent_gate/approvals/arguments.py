"""Checks on what a caller passes in, much of which is stored with a ticket."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from intent_gate.config import Seconds
from intent_gate.errors import UsageError
from intent_gate.records import Request
from intent_gate.text import digest

MAX_LABEL = 256
MAX_CONTEXT = 65_536

Duration = str | float | timedelta
_SECONDS: TypeAdapter[float] = TypeAdapter(Seconds, config={"allow_inf_nan": False})


@dataclass(frozen=True, slots=True)
class Key:
    """A caller's `key`, and the input that came with it. Neither is stored in the clear."""

    digest: str
    input: str

    @classmethod
    def of(cls, key: str, request: Request, session: str | None, given: object, most: int) -> Self:
        """`given` is a planner's output, of which no more than `most` characters can matter."""
        if not isinstance(key, str) or not key:
            raise UsageError("`key` should be text that is not empty")
        hashed, size = hashlib.sha256(), 0
        # An output with no JSON form, or too long a one, is refused whatever follows in it.
        with suppress(Exception):
            for piece in json.JSONEncoder(sort_keys=True, default=repr).iterencode(given):
                hashed.update(piece.encode())
                if (size := size + len(piece)) > 16 * most:
                    break
        # Salted with the key, so that the stored digest cannot confirm a guess at the utterance.
        said = request.text, request.source, request.context, session, hashed.hexdigest()
        asker = [] if request.by is None else [request.by]
        return cls(hashlib.sha256(ascii(key).encode()).hexdigest(), digest(key, *said, *asker))


def utterance(text: str) -> str:
    if not isinstance(text, str):
        raise UsageError(f"an utterance should be text, not a {type(text).__name__}")
    return text


def label(name: str, value: str | None) -> str | None:
    """A session's or a person's name."""
    if value is None or (
        isinstance(value, str) and 0 < len(value) <= MAX_LABEL and value.isprintable()
    ):
        return value
    raise UsageError(f"`{name}` should be one line of text, of 1 to {MAX_LABEL} characters")


def life(standing: Duration) -> float | None:
    """How long an approval should stand, in seconds; None for as long as the policy permits."""
    if standing == "always":
        return None
    with suppress(ValidationError):
        if not isinstance(standing, bool):
            seconds = standing.total_seconds() if isinstance(standing, timedelta) else standing
            return _SECONDS.validate_python(seconds)
    raise UsageError(
        f"`standing` should be `always` or a length of time like 90m or 7d, not {standing!r:.40}"
    )


def storable(context: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the context as it will come out of the store, so the policy sees the same twice."""
    try:
        encoded = json.dumps(dict(context), allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(
            f"`context` is stored with a ticket, so it must be JSON: {error}"
        ) from None
    if len(encoded) > MAX_CONTEXT:
        raise UsageError(f"`context` is over the limit of {MAX_CONTEXT:,} characters of JSON")
    return dict(json.loads(encoded))


def moment(now: datetime | None) -> datetime | None:
    if now is not None and not (isinstance(now, datetime) and now.utcoffset() is not None):
        raise UsageError("`now` should be a datetime with a time zone")
    if now is not None and not 1000 <= now.year < 9000:  # so that dates around it exist too
        raise UsageError("`now` should lie in the years 1000 to 8999")
    return now
