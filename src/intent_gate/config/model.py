"""The keys that say which language model to use, and how."""

import re
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from intent_gate.config.document import Document, FilePath, Seconds, Section, invalid
from intent_gate.errors import suggest
from intent_gate.paths import BUNDLED

PRESETS = BUNDLED / "configs" / "models"

Quantization = Literal["Q4_0", "Q4_K_M", "Q5_K_M", "Q8_0", "F16"]


class ModelConfig(Section):
    """A preset's name, the path of a GGUF file, a server's URL, or these keys."""

    preset: str | None = None
    """A bundled preset, whose keys the others override."""
    repo: str | None = None
    """A Hugging Face repository: with `file` a GGUF file, without it a safetensors checkpoint."""
    file: str | None = None
    revision: str | None = None
    path: FilePath | None = None
    """A local GGUF file, or the folder of a safetensors checkpoint."""
    quantization: Quantization = "Q4_0"
    """What a checkpoint is converted to."""
    url: str | None = None
    """The base URL of an OpenAI-compatible server, such as http://localhost:11434/v1."""
    name: str | None = None
    """The model's name on that server."""
    api_key_env: str | None = None
    """The environment variable that holds the server's key."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """Fields that each chat request to the server gains. One that is null is left out of it."""
    scores: Literal["logprobs", "systemone"] | None = None
    """How the server gives probabilities for options. With it, the reader makes the plans."""
    context: int = Field(1536, ge=256)
    """Tokens of context. Memory grows with it."""
    threads: int | None = Field(None, ge=1)
    """By default, the cores that this process may use."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, str):
            is_path = data.lower().endswith(".gguf") or data.startswith((".", "/", "~"))
            data = {"url" if "://" in data else "path" if is_path else "preset": data}
        if isinstance(data, dict) and (preset := data.get("preset")) is not None:
            presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
            if (found := presets.get(str(preset).lower())) is None:
                hint = suggest(preset, presets)
                if "/" in str(preset):
                    hint = f"write `{{repo: {preset}}}` for Hugging Face, or `./{preset}`"
                raise invalid(f"unknown model preset `{preset}`", hint, at=("preset",))
            return {**Document.load(found).data, **data, "preset": found.stem}
        return data

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        # It appears in health reports and logs. For the same reason, this does not repeat it.
        if url and re.search(r"\?|^[^/]*(//)?[^/]*@", url):
            raise invalid("`url` cannot hold a login or a query", "name the key in `api_key_env`")
        return url

    @field_validator("extra_body")
    @classmethod
    def _leaves_the_exchange_alone(cls, fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for key in ("messages", "stream"):
            if key in fields:
                raise invalid(f"`extra_body` cannot set `{key}`", key=key)
        return fields

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(origin is not None for origin in (self.repo, self.path, self.url)) != 1:
            raise invalid("a model needs exactly one of `preset`, `repo`, `path` and `url`")
        if self.file and not self.repo:
            hint = "use `path` for a local file"
            raise invalid("`file` names a file within `repo`", hint, key="file")
        of_a_server = dict.fromkeys(("name", "api_key_env", "extra_body", "scores"), "url")
        for key, origin in {"revision": "repo", **of_a_server}.items():
            if getattr(self, key) and not getattr(self, origin):
                raise invalid(f"`{key}` has no effect without `{origin}`", key=key)
        if self.extra_body and self.scores == "systemone":
            raise invalid("`extra_body` has no effect on a decision model", key="extra_body")
        return self

    @property
    def label(self) -> str:
        """What to call the model in messages."""
        return str(self.preset or self.file or self.repo or self.name or self.path or self.url)


class Decoding(Section):
    temperature: float = Field(0, ge=0, le=2)
    """0 is greedy."""
    seed: int = Field(0, ge=0)
    max_tokens: int = Field(256, ge=1)
    retries: int = Field(1, ge=0, le=5)
    """Further attempts after unusable output."""
    prompt: Literal["routed", "schema", "chat", "raw"] = "routed"
    """`routed` has the reader plan. The others ask for a whole plan: as schema-constrained JSON,
    through the chat template alone, or as a bare completion."""


class Queue(Section):
    size: int = Field(32, ge=0)
    """How many calls may wait for the model. One more is `failed` at once."""
    deadline: Seconds = 60
    """For one utterance, waiting included."""


class Cache(Section):
    dir: FilePath | None = None
    """For models, fitted screens and prompt prefixes. By default, the user's cache folder."""
    prefix_memory_mb: int = Field(96, ge=0)
    prefix_disk_mb: int = Field(2048, ge=0)
