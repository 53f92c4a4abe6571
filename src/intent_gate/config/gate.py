"""The config file as a whole."""

import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from intent_gate import paths
from intent_gate.config.approvals import ApprovalsConfig
from intent_gate.config.conversation import ConversationConfig
from intent_gate.config.document import (
    Document,
    FilePath,
    Section,
    TimeZone,
    beside_the_file,
    invalid,
)
from intent_gate.config.model import Cache, Decoding, ModelConfig, Queue
from intent_gate.config.nightly import NightlyConfig
from intent_gate.config.prices import Prices
from intent_gate.config.recording import JournalConfig, ShadowConfig
from intent_gate.config.replay import ReplayConfig
from intent_gate.config.service import ServiceConfig


class Limits(Section):
    """Past any of these the verdict is `failed`. Nothing is ever truncated."""

    utterance_chars: int = Field(1000, ge=1)
    output_chars: int = Field(65_536, ge=1)
    nesting: int = Field(32, ge=4, le=100)
    steps: int = Field(8, ge=1)


class ScreenConfig(Section):
    """A level, or these keys."""

    level: Literal["full", "light", "off"] = "full"
    """`full` probes the language model, if it runs in this process. `light` never does."""
    keep: float = Field(0.95, ge=0.5, lt=1)
    """The share of commands that should get through. The lower it is, the quieter the gate."""
    learned: FilePath | None = None
    """Where `fit --data` keeps the rows that it was given. By default, beside the catalog."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return data if isinstance(data, dict | ScreenConfig) else {"level": data}


class Config(Section):
    model: ModelConfig | None = Field("smollm2-1.7b", validate_default=True)
    """null for a gate that plans with the reader alone."""
    catalog: FilePath = paths.BUNDLED / "configs" / "catalog.yaml"
    """A file, or MODULE:NAME for Python functions or a Catalog."""
    policy: FilePath = paths.BUNDLED / "policies" / "default.yaml"
    store: str | None = Field(
        default_factory=lambda: f"sqlite:///{paths.data_dir() / 'gate.db'}",
        repr=False,  # it may hold a password
    )
    """A sqlite:/// or postgresql:// URL; null for verdicts without tickets or a journal."""
    mode: Literal["enforce", "shadow"] = "enforce"
    screen: ScreenConfig = ScreenConfig()
    timezone: TimeZone | None = None
    """Where "tomorrow at nine" is, such as Europe/Oslo. By default, the machine's own zone."""
    names: dict[str, tuple[str, ...] | dict[str, tuple[str, ...]]] = Field(default_factory=dict)
    """By parameter, the values that it may have, as for `Gate.set_names`."""
    downloads: bool = True
    """false forbids the network: models must be in the cache already."""
    cache: Cache = Cache()
    decoding: Decoding = Decoding()
    queue: Queue = Queue()
    limits: Limits = Limits()
    approvals: ApprovalsConfig = ApprovalsConfig()
    conversation: ConversationConfig = ConversationConfig()
    journal: JournalConfig = JournalConfig()
    shadow: ShadowConfig = ShadowConfig()
    replay: ReplayConfig = ReplayConfig()
    nightly: NightlyConfig = NightlyConfig()
    service: ServiceConfig = ServiceConfig()
    prices: Prices = Prices()

    @field_validator("store")
    @classmethod
    def _anchor_store(cls, url: str | None, info: ValidationInfo) -> str | None:
        if url is None or url.startswith(("postgresql://", "postgresql+", "postgres://")):
            return url
        file = url.removeprefix("sqlite:///")
        if file in (url, "", ":memory:"):
            raise invalid("`store` is not a store's URL", "use sqlite:///gate.db or postgresql://…")
        return f"sqlite:///{beside_the_file(Path(file), info)}"

    @property
    def cache_dir(self) -> Path:
        return self.cache.dir or paths.cache_dir()

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, /, **overrides: Any) -> Self:
        """The file's keys, or the defaults, under `overrides`.

        Paths in the file are relative to it, and those in `overrides` to the working directory.
        A section is overridden key by key, apart from `model`, which is replaced whole.
        """
        config = cls() if path is None else Document.load(Path(path)).parse(cls)
        return config.replace(**overrides)

    def replace(self, **overrides: Any) -> Self:
        if isinstance(model := overrides.get("model"), os.PathLike):
            overrides["model"] = {"path": model}
        given = Document("keyword arguments", overrides).parse(type(self))
        changes = {}
        for key in overrides:
            value = getattr(given, key)
            if isinstance(value, Section) and key != "model":
                said = {name: getattr(value, name) for name in value.model_fields_set}
                value = getattr(self, key).model_copy(update=said)
            changes[key] = value
        return self.model_copy(update=changes)
