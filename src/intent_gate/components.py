"""A pipeline's components, put together from a config. The heavy ones load on first use."""

from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from intent_gate import paths
from intent_gate.catalog import Case, Catalog, read_cases
from intent_gate.config import Config
from intent_gate.decision import Condition
from intent_gate.errors import GateError, UsageError
from intent_gate.models import Model
from intent_gate.policy import LivePolicy
from intent_gate.process import PerProcess
from intent_gate.progress import Progress, silent
from intent_gate.propose import Proposer
from intent_gate.text import digest

if TYPE_CHECKING:
    from intent_gate.screen import Screen


class Components:
    def __init__(self, config: Config, catalog: Catalog | None = None, model: object = None):
        """`catalog` and `model` take the place of the config's. A Model is shared, not owned."""
        self.config = config
        self.catalog = Catalog.load(config.catalog) if catalog is None else catalog
        self.policy = LivePolicy(config.policy, self.catalog)
        self.learned = config.screen.learned or (None if catalog else _beside(config.catalog))
        """The file of labelled traffic that `fit --data` keeps, if the catalog can have one."""
        self._owns_model = not isinstance(model, Model)
        self.model = model if isinstance(model, Model) else None
        if self.model is None and (model is not None or config.model is not None):
            self.model = Model(config, model)
        self._proposer: Proposer | None = None
        self._screen: Screen | None = None
        self._screen_error: str | None = None
        self._fitting = PerProcess(Lock)

    @cached_property
    def traffic(self) -> list[Case]:
        if self.config.screen.level == "off" or not (self.learned and self.learned.exists()):
            return []
        return read_cases(self.learned, self.catalog)

    def screen(self, progress: Progress = silent) -> "Screen | None":
        """The fitted screen; None when it is off."""
        if self._screen is None and self.config.screen.level != "off":
            from intent_gate.screen import Screen

            with self._fitting.get():
                try:
                    self._screen = self._screen or Screen.load(
                        self.config, self.catalog, self.traffic, self.model, progress
                    )
                except GateError as error:
                    self._screen_error = str(error)
                    raise
        return self._screen

    def proposer(self, progress: Progress = silent) -> Proposer:
        if self.model is None:
            raise UsageError("`plan` needs a model, and the config says `model: null`")
        if self._proposer is None:
            with self._fitting.get():
                self._proposer = self._proposer or Proposer.load(
                    self.config, self.catalog, self.traffic, self.model, progress
                )
        return self._proposer

    def warm(self, progress: Progress = silent) -> None:
        # Fitting comes first, while the language model takes no memory yet.
        proposer = self.model and self.proposer(progress)
        self.screen(progress)
        if proposer:
            proposer.warm(progress)

    def fingerprints(self) -> dict[str, str]:
        """What decides a verdict, part by part. This loads the model and the screen."""
        screen = self.screen()
        return {
            "model": self.model.load().fingerprint if self.model else "none",
            "prompt": self.proposer().fingerprint if self.model else "none",
            "decoding": digest(self.config.decoding.model_dump()),
            "screen": screen.fingerprint if screen else "off",
            "catalog": self.catalog.digest,
            "policy": self.policy.current.digest,
        }

    def conditions(self) -> dict[str, Condition]:
        """The state of each part. This loads nothing."""
        if self._screen is not None:
            screen = Condition(ok=True, detail=self._screen.summary)
        elif self.config.screen.level == "off":
            screen = Condition(ok=True, detail="off")
        else:
            error = self._screen_error
            screen = Condition(ok=error is None, detail=error or "not loaded yet")
        return {
            "catalog": Condition(ok=True, detail=f"{len(self.catalog)} actions"),
            "policy": self.policy.condition(),
            "screen": screen,
            "model": self.model.condition() if self.model else Condition(ok=True, detail="none"),
        }

    def close(self) -> None:
        if self.model is not None and self._owns_model:
            self.model.close()


def _beside(catalog: Path) -> Path:
    folder = (
        paths.data_dir() if catalog.is_relative_to(paths.BUNDLED / "configs") else catalog.parent
    )
    return folder / f"{catalog.stem}.learned.jsonl"
