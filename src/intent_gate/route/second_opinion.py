"""What the language model adds to a close call. It is asked only where it could turn the answer.

Arrays of probabilities hold talk's, an unsupported request's, then each action's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

import numpy as np

from intent_gate.config import Decoding
from intent_gate.models import CallBudget, HiddenStates, Model
from intent_gate.reader import Utterance
from intent_gate.route import serving
from intent_gate.route.probe import Probe, read_state

WORTH_ASKING = 0.02
"""The chance of the probe changing the answer, below which it is skipped."""
SERVING_WEIGHT, MOST_SHIFT = 0.7, 1.5
"""What the model's word on an action counts for, since it and the reader often err alike, and by
how much it may move the log-odds of an unsupported request."""


@dataclass(frozen=True)
class SecondOpinion:
    model: Model
    probe: Probe
    descriptions: Sequence[str]
    threshold: float
    untaught: float
    """From 1 down to 0, as the catalog's own examples say what it does not support."""

    @property
    def _asks_of_actions(self) -> bool:
        return self.untaught > 0.1

    def warm(self) -> None:
        if self._asks_of_actions:
            self.model.warm([serving.prompt("", "")], Decoding())

    def consult(
        self, chances: np.ndarray, utterance: Utterance, budget: CallBudget
    ) -> tuple[np.ndarray, bool]:
        """The probabilities afterwards, and whether the model was asked."""
        given = chances
        if self._may_be_talk(chances):
            with self.model.use(budget, HiddenStates) as backend:
                score = self.probe.score(read_state(backend, utterance.said, budget))
            chances = with_talk(chances, float(self.probe.talk(float(chances[0]), score)))
        if self._asks_of_actions and self._may_be_unsupported(chances):
            about = self.descriptions[int(chances[2:].argmax())]
            score = serving.serving_score(self.model, about, utterance.text, budget)
            shift = np.clip(SERVING_WEIGHT * self.probe.serves(score), -MOST_SHIFT, MOST_SHIFT)
            chances = self._shifted(chances, shift)
        return chances, chances is not given

    def _may_be_talk(self, chances: np.ndarray) -> bool:
        # What would this utterance come to, under each score that the probe is likely to give?
        talk = float(chances[0])
        likely = self.probe.talk(talk, self.probe.possible_scores(talk))
        passes = with_talk(chances, 0)[2:].sum() * (1 - likely) >= self.threshold
        return bool(np.mean(passes != self._passes(chances)) >= WORTH_ASKING)

    def _may_be_unsupported(self, chances: np.ndarray) -> bool:
        least, most = (self._shifted(chances, shift) for shift in (-MOST_SHIFT, MOST_SHIFT))
        return self._passes(least) != self._passes(most)

    def _shifted(self, chances: np.ndarray, shift: float) -> np.ndarray:
        actions = chances[2:] * exp(self.untaught * shift)
        return with_talk(np.concatenate([chances[:2], actions]), chances[0])

    def _passes(self, chances: np.ndarray) -> bool:
        return bool(chances[2:].sum() >= self.threshold)


def with_talk(chances: np.ndarray, talk: float) -> np.ndarray:
    """The same proportions among requests, under another probability of talk."""
    return np.append(talk, chances[1:] * (1 - talk) / max(chances[1:].sum(), 1e-300))
