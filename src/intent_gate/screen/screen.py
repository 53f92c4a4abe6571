"""The cascade: the light stage for every utterance, the probe where it could change the answer."""

from collections.abc import Sequence
from math import prod, sqrt
from typing import TYPE_CHECKING, Self, cast

import numpy as np

from intent_gate.catalog import Case, Catalog
from intent_gate.config import Config
from intent_gate.decision import Screening
from intent_gate.models import CallBudget, Model
from intent_gate.models.arrays import ArrayCache
from intent_gate.models.encoder import Encoder
from intent_gate.progress import Progress
from intent_gate.records import Reading, Route
from intent_gate.screen import clauses
from intent_gate.screen.light import Light, Odds
from intent_gate.screen.probe import Probe, read_state
from intent_gate.screen.probing import find_probe
from intent_gate.text import digest, spoken

if TYPE_CHECKING:
    from intent_gate.models.llama import LlamaBackend

MARGIN = 1.28
"""In standard errors: the share kept should reach `keep` nine times in ten."""
WORTH_ASKING = 0.02
"""The chance of the probe changing the answer, below which it is skipped."""
REFUSAL = 0.65
"""The least probability of a refusal that counts. A high `keep` asks for more."""


class Screen:
    def __init__(
        self, light: Light, keep: float, probe: Probe | None = None, model: Model | None = None
    ) -> None:
        self._light = light
        self._keep = keep
        self._probe = probe
        self._model = model
        self._calibrated = not light.without_examples
        self.threshold = self._threshold()
        """The least probability of a command at which an utterance gets through."""

    @classmethod
    def load(
        cls,
        config: Config,
        catalog: Catalog,
        traffic: Sequence[Case],
        model: Model | None,
        progress: Progress,
    ) -> Self:
        """From the cache, or fitted now."""
        cache = ArrayCache(config.cache_dir / "screen")
        encoder = Encoder.load(downloads=config.downloads, progress=progress)
        light = Light.load(catalog, traffic, encoder, cache, progress)
        if config.screen.level == "light" or model is None or not model.in_process:
            return cls(light, config.screen.keep)
        return cls(light, config.screen.keep, find_probe(model, encoder, cache, progress), model)

    @property
    def fingerprint(self) -> str:
        probe = self._probe and self._probe.blend.tolist()
        return digest(self._light.fingerprint, self._keep, probe)

    @property
    def summary(self) -> str:
        summary = f"{'full' if self._probe else 'light'}, keeping {self._keep:.0%} of commands"
        if names := self._light.without_examples:
            more = f" and {len(names) - 3} more" if len(names) > 3 else ""
            return f"{summary}; no confidence: too few examples of {', '.join(names[:3])}{more}"
        return summary

    def read(self, text: str, budget: CallBudget) -> Reading:
        light, said = self._light, spoken(text)
        odds = light.odds(said)
        if light.languages.is_foreign(said):
            flat = Odds(0, 0, np.sqrt(odds.given_talk(0).actions) + 1 / len(light.actions))
            route = self._route(text, Odds(0, 0, flat.actions / flat.command))
            return Reading(Screening(abstain=False, reason="other_language"), (route,))
        parts = clauses.beside_refusal(text, light)
        refusal = None if parts else self._as_refusal(odds, said)
        if not (parts or refusal) and odds.talk < 0.5:
            parts = clauses.split(text, light)
        probed = False
        if refusal:
            odds = refusal
        elif len(parts) == 1:
            ((_, odds),) = parts
        elif not parts:
            odds, probed = self._second_opinion(odds, said, budget)
        probabilities = dict(zip(light.actions, odds.actions.tolist(), strict=True))
        probabilities["none"] = odds.talk + odds.unsupported
        if not parts and odds.command < self.threshold:
            screening = Screening(
                abstain=True,
                reason="unsupported" if odds.unsupported > odds.talk else "conversation",
                probabilities=probabilities,
                confidence=probabilities["none"] if self._calibrated else None,
                probed=probed,
            )
            return Reading(screening)
        routes = tuple(self._route(*part) for part in parts or [(text, odds)])
        actions, chances = zip(*(route.candidates[0] for route in routes), strict=True)
        screening = Screening(
            abstain=False,
            reason="request",
            actions=actions if self._calibrated else (),
            probabilities=probabilities,
            confidence=prod(chances) if self._calibrated else None,
            probed=probed,
        )
        return Reading(screening, routes)

    def _as_refusal(self, odds: Odds, said: list[str]) -> Odds | None:
        """The odds of an utterance that only says what not to do, if that is sure enough."""
        if (chance := self._light.refusals.chance(said)) < REFUSAL:
            return None
        odds = odds.given_talk(max(chance, odds.talk))
        return odds if odds.command < self.threshold else None

    def _second_opinion(self, odds: Odds, said: list[str], budget: CallBudget) -> tuple[Odds, bool]:
        probe = self._probe
        if probe is None or self._model is None or not said:
            return odds, False

        # What would this utterance come to, under each score that the probe is likely to give?
        talk = probe.talk(odds.talk, probe.possible_scores(odds.talk))
        passes = odds.given_talk(0).command * (1 - talk) >= self.threshold
        if np.mean(passes != (odds.command >= self.threshold)) < WORTH_ASKING:
            return odds, False
        with self._model.use(budget) as backend:
            state = read_state(cast("LlamaBackend", backend), said, budget)
        return odds.given_talk(float(probe.talk(odds.talk, probe.score(state)))), True

    def _route(self, text: str, odds: Odds) -> Route:
        order = np.argsort(-odds.actions, kind="stable")
        return Route(text, tuple((self._light.actions[i], float(odds.actions[i])) for i in order))

    def _threshold(self) -> float:
        talk, command, weights = self._light.commands.T.astype(float)
        if self._probe is not None:
            probed = self._probe.talk(talk, self._probe.likely_scores(talk))
            command = command * (1 - probed) / np.maximum(1 - talk, 1e-9)
        # The fewer the commands, the less their quantile is known, so aim a margin above `keep`.
        count = weights.sum() ** 2 / (weights @ weights)
        lost = max(0, 1 - self._keep - MARGIN * sqrt(self._keep * (1 - self._keep) / count))
        threshold = np.quantile(command, lost, weights=weights, method="inverted_cdf")
        # Examples that are all alike would otherwise promise more than they can know.
        return float(np.clip(threshold, 1e-3, 0.9 if self._keep < 0.9 else 0.5))
