"""A pipeline's parts, put together from a config. The heavy ones load on first use."""

import threading
from typing import TYPE_CHECKING

from intent_gate.catalog import Catalog
from intent_gate.config import Config
from intent_gate.decision import Condition, Screening
from intent_gate.errors import Failure, GateError
from intent_gate.models import Completion, Model, Turn
from intent_gate.policy import LivePolicy
from intent_gate.progress import Progress, silent
from intent_gate.propose import Proposer
from intent_gate.records import Reading
from intent_gate.text import digest

if TYPE_CHECKING:
    from intent_gate.screen import Screen

_UNSCREENED = Reading(Screening(abstain=False, reason="screen_off"))


class Parts:
    def __init__(self, config: Config, catalog: Catalog | None = None, model: object = None):
        """`catalog` and `model` take the place of the config's. A Model is shared, not owned."""
        self.config = config
        self.catalog = Catalog.load(config.catalog) if catalog is None else catalog
        self.policy = LivePolicy(config.policy, self.catalog)
        self._owns_model = not isinstance(model, Model)
        self.model = model if isinstance(model, Model) else None
        if self.model is None and (model is not None or config.model is not None):
            self.model = Model(config, model)
        self._proposer = self.model and Proposer(config, self.catalog, (), self.model)
        self._screen: Screen | None = None
        self._screen_error: str | None = None
        self._fitting = threading.Lock()

    def screen(self, progress: Progress = silent) -> "Screen | None":
        """The fitted screen; None when it is off."""
        if self._screen is None and self.config.screen.level != "off":
            from intent_gate.screen import Screen

            with self._fitting:
                try:
                    if self._screen is None:
                        self._screen = Screen.load(
                            self.config, self.catalog, (), self.model, progress
                        )
                except GateError as error:
                    self._screen_error = str(error)
                    raise
        return self._screen

    def read(self, text: str, turn: Turn) -> Reading:
        try:
            screen = self.screen()
        except GateError as error:
            raise Failure("screen_unavailable", str(error)) from None
        return _UNSCREENED if screen is None else screen.read(text, turn)

    def propose(
        self, text: str, reading: Reading, turn: Turn, attempt: int, failure: Failure | None
    ) -> Completion:
        assert self._proposer is not None
        return self._proposer.propose(text, reading, turn, attempt, failure)

    def warm(self, progress: Progress = silent) -> None:
        if self._proposer is not None:
            self._proposer.fit(progress)  # first, while the language model takes no memory
        self.screen(progress)
        if self._proposer is not None:
            self._proposer.warm(progress)

    def fingerprints(self) -> dict[str, str]:
        """What decides a verdict, part by part. This loads the model and the screen."""
        screen = self.screen()
        return {
            "model": self.model.load().fingerprint if self.model else "none",
            "prompt": self._proposer.fingerprint if self._proposer else "none",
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
