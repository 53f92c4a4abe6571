"""A pipeline's components, put together from a config. The heavy ones load on first use."""

import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Self
from zoneinfo import ZoneInfo

from tzlocal import get_localzone

from intent_gate import paths
from intent_gate.catalog import Case, Catalog, read_cases
from intent_gate.config import Config, ModelConfig
from intent_gate.decision import Condition
from intent_gate.errors import GateError, UsageError
from intent_gate.models import Completer, Model, OptionScorer
from intent_gate.policy import LivePolicy
from intent_gate.process import PerProcess
from intent_gate.progress import Progress, silent
from intent_gate.propose import Proposer, doubts
from intent_gate.text import digest

if TYPE_CHECKING:
    from intent_gate.fill import Filler
    from intent_gate.fill.fields import Names
    from intent_gate.route import Router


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
        self.names: dict[str, dict[str, Names]] = {}
        """The application's names for today, by action and parameter."""
        for parameter, names in config.names.items():
            self.set_names(parameter, names, None)
        self._filler: Filler | None = None
        self._screen: Router | None = None
        self._screen_error: str | None = None
        self._fitting = PerProcess(Lock)

    @classmethod
    def from_config(cls, path: str | os.PathLike[str] | None, overrides: Mapping[str, Any]) -> Self:
        """The `catalog` and `model` among the overrides may be objects that no file could hold."""
        keys, catalog, model = dict(overrides), None, None
        if isinstance(keys.get("catalog"), Mapping | list | tuple):
            catalog = Catalog.of(keys.pop("catalog"))
        if not isinstance(keys.get("model"), str | dict | os.PathLike | ModelConfig | None):
            model = keys.pop("model")
        return cls(Config.load(path, **keys), catalog, model)

    @cached_property
    def traffic(self) -> list[Case]:
        if self.config.screen.level == "off" or not (self.learned and self.learned.exists()):
            return []
        return read_cases(self.learned, self.catalog)

    def screen(self, progress: Progress = silent) -> "Router | None":
        """The fitted screen; None when it is off."""
        if self._screen is None and self.config.screen.level != "off":
            from intent_gate.route import Router

            with self._fitting.get():
                try:
                    self._screen = self._screen or Router(
                        self.config, self.catalog, self.traffic, self.model, progress
                    )
                except GateError as error:
                    self._screen_error = str(error)
                    raise
        return self._screen

    def filler(self, progress: Progress = silent) -> "Filler":
        if self._filler is None:
            from intent_gate.fill import Filler

            with self._fitting.get():
                self._filler = self._filler or Filler(
                    self.config, self.catalog, self.traffic, self.names, progress
                )
        return self._filler

    @cached_property
    def proposer(self) -> Proposer | None:
        """Has the model write whole plans. None where the reader makes them."""
        screened = self.config.screen.level != "off"
        if self.model is None:
            return None
        if screened and self.config.decoding.prompt == "routed" and self.model.can(OptionScorer):
            return None
        return Proposer(self.config, self.catalog, self.model)

    def require_planner(self, otherwise: str = "") -> None:
        if self.model is None and self.config.screen.level == "off":
            raise UsageError(
                f"nothing can plan with `model: null` and `screen: off`: change either{otherwise}"
            )
        model = self.model
        if model and not model.in_process and not model.can(Completer) and self.proposer:
            raise UsageError(
                "a decision model writes no plans: it needs the screen on, and "
                f"`decoding.prompt: routed`{otherwise}"
            )

    def set_names(self, parameter: str, given: Any, action: str | None) -> None:
        owners = [
            n for n, a in self.catalog.items() if parameter in a.properties and action in (None, n)
        ]
        if not owners:
            raise UsageError(
                f"no action{f' `{action}`' if action else ''} has a parameter `{parameter}` "
                "to give names for"
            )
        names = None if given is None else _checked(given)
        for owner in owners:  # replaced whole, since other threads are reading
            others = {
                key: value for key, value in self.names.get(owner, {}).items() if key != parameter
            }
            self.names[owner] = others if names is None else others | {parameter: names}

    def now(self, given: datetime | None = None) -> datetime:
        """A moment in the config's time zone. Without one, a given moment keeps its own."""
        if given is not None and self.config.timezone is None:
            return given
        zone = ZoneInfo(self.config.timezone) if self.config.timezone else get_localzone()
        return (given or datetime.now(zone)).astimezone(zone)

    def warm(self, progress: Progress = silent) -> None:
        if self.config.screen.level != "off":
            self.filler(progress)  # fitting comes first, while the language model takes no memory
            self.screen(progress)
        if self.model is not None:
            self.model.load(progress)
            if self.proposer is None:
                doubts.warm(self.model)
            else:
                self.proposer.warm()

    def fingerprints(self) -> dict[str, str]:
        """What decides a verdict, part by part. This loads the model and the screen."""
        screen = self.screen()
        prompt = self.proposer.fingerprint if self.proposer else digest(doubts.SOURCE)
        return {
            "model": self.model.load().fingerprint if self.model else "none",
            "prompt": prompt if self.model else "none",
            "decoding": digest(self.config.decoding.model_dump()),
            "screen": digest(screen.fingerprint, self.filler().fingerprint) if screen else "off",
            "catalog": self.catalog.digest,
            **({"names": digest(self.names)} if self.names else {}),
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


def _checked(given: Any) -> "Names":
    def texts(each: Any) -> tuple[str, ...]:
        listed = (
            tuple(each) if isinstance(each, Iterable) and not isinstance(each, str) else (None,)
        )
        if not all(isinstance(name, str) for name in listed):
            raise UsageError("`names` should list strings, or map each to a list of its aliases")
        return listed

    return {name: texts(given[name]) if isinstance(given, Mapping) else () for name in texts(given)}


def _beside(catalog: Path) -> Path:
    folder = (
        paths.data_dir() if catalog.is_relative_to(paths.BUNDLED / "configs") else catalog.parent
    )
    return folder / f"{catalog.stem.replace(':', '.')}.learned.jsonl"
