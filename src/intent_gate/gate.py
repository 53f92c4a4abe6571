"""The facade: everything that a program does with a gate."""

import os
from collections.abc import Mapping
from typing import Any, Self

from intent_gate.catalog import Catalog
from intent_gate.config import Config, ModelConfig
from intent_gate.decision import MODEL_SOURCE, Decision, Health, Screening
from intent_gate.parts import Parts
from intent_gate.pipeline import Pipeline
from intent_gate.progress import Progress, silent
from intent_gate.records import Request


class Gate:
    """Stands between a planner and the actions that it wants run. Threads may share one."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._pipeline = Pipeline(parts)

    @classmethod
    def from_config(cls, path: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """A gate from a YAML file, or from the bundled defaults. Keywords override its keys.

        `catalog` may also be a Catalog, and `model` a loaded `Llama` or a ScriptedModel.
        """
        catalog = model = None
        if isinstance(overrides.get("catalog"), Catalog):
            catalog = overrides.pop("catalog")
        if not isinstance(overrides.get("model"), str | dict | os.PathLike | ModelConfig | None):
            model = overrides.pop("model")
        return cls(Parts(Config.load(path, **overrides), catalog, model))

    def warm(self, progress: Progress = silent) -> None:
        """Download, load and fit now, instead of inside the first utterance."""
        self._parts.warm(progress)

    def screen(self, text: str) -> Screening:
        return self._pipeline.screen(text)

    def plan(self, text: str, *, context: Mapping[str, Any] | None = None) -> Decision:
        request = Request(text, MODEL_SOURCE, context or {})
        return self._pipeline.start(request, self._parts.config.mode).plan().decision

    def check(
        self,
        output: object,
        text: str | None = None,
        source: str = MODEL_SOURCE,
        *,
        context: Mapping[str, Any] | None = None,
    ) -> Decision:
        request = Request(text, source, context or {})
        return self._pipeline.start(request, self._parts.config.mode).check(output).decision

    def health(self) -> Health:
        parts = self._parts.conditions()
        return Health(ok=all(part.ok for part in parts.values()), parts=parts)

    def close(self) -> None:
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
