"""The keys that say what is recorded, and for how long."""

from typing import Literal

from pydantic import Field

from intent_gate.config.document import FilePath, Seconds, Section


class JournalConfig(Section):
    text: Literal["keep", "hash", "drop"] = "keep"
    """What is stored of utterances, raw output and the values that come from them."""
    key_env: str = Field("INTENT_GATE_JOURNAL_KEY", min_length=1)
    """The environment variable that holds the key for `hash`."""
    retention: Seconds | None = 90 * 86400
    """Older entries are deleted. null keeps them."""
    max_size_mb: float | None = Field(1024, gt=0)
    """Past this much data the oldest entries are deleted. null sets no limit."""


class ShadowConfig(Section):
    sample: float = Field(1, ge=0, le=1)
    """The share of a shadowed planner's calls that are observed."""
    queue: int = Field(1000, ge=1)
    """How many calls may wait to be observed. One more is dropped, and counted."""
    threads: int = Field(1, ge=1, le=64)
    """Background threads that work on the queue."""
    drain: Seconds | None = None
    """How long `close` works on the queue before it drops the rest. null waits for all of it."""
    candidate: FilePath | None = None
    """A policy that judges every plan beside the live one. Its verdicts are only recorded."""
