"""A linear probe that reads from the language model whether this is a request.

The model knows the difference, though it cannot be prompted into saying so. Requests that no
catalog supports count as requests, so one probe serves every catalog.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from importlib.resources import files
from typing import Self

import numpy as np

from intent_gate.models import CallBudget, HiddenStates, Message
from intent_gate.models.arrays import Arrays

PROMPT = files(__package__).joinpath("prompts/probe.txt").read_text("utf-8")
DEPTH = 0.58
"""The share of the model's layers that is run. The answer is there well before the last."""
MOST_DOUBT = 3
"""By how much the probe may lower the log-odds of a request. It knows no catalog, and where one
logs costs, "Ben paid for tea" is a command."""
LANDMARK = ["would", "you", "switch", "the", "porch", "heater", "off", "again"]


def read_state(backend: HiddenStates, said: Sequence[str], budget: CallBudget) -> np.ndarray:
    """The state at the point of answering, and the mean state over the utterance."""
    states = backend.hidden_states([Message("user", PROMPT)], f"{' '.join(said)} =>", DEPTH, budget)
    return np.concatenate([states[-1], states.mean(axis=0)])


def request_logit(talk: np.ndarray | float) -> np.ndarray:
    talk = np.clip(talk, 1e-6, 1 - 1e-6)
    return np.asarray(np.log((1 - talk) / talk))


@dataclass(frozen=True)
class Probe:
    mean: np.ndarray
    spread: np.ndarray
    weights: np.ndarray
    """Over the standardized state, then the bias."""
    blend: np.ndarray
    """The weights of the light stage's logit and of the probe's, then the bias."""
    pairs: np.ndarray
    """Both stages' held-out logits on every row, in the order of the first."""
    landmark: np.ndarray
    """The state of LANDMARK in the model that this was fitted on."""
    serving: np.ndarray
    """The slope and bias that make the model's word on whether an action serves into log-odds."""

    @property
    def fingerprint(self) -> list[float]:
        return [*self.blend.tolist(), *self.serving.tolist()]

    def fits(self, landmark: np.ndarray) -> bool:
        """Whether a model is the one that this was fitted on, in any file and quantization."""
        if landmark.shape != self.landmark.shape:
            return False
        ours, theirs = ((state - self.mean) / self.spread for state in (self.landmark, landmark))
        return bool(np.linalg.norm(ours - theirs) < 0.6 * np.linalg.norm(ours))

    def score(self, state: np.ndarray) -> float:
        return float((state - self.mean) / self.spread @ self.weights[:-1] + self.weights[-1])

    def talk(self, light_talk: np.ndarray | float, score: np.ndarray | float) -> np.ndarray:
        """The probability of talk, by both stages."""
        light, probe, bias = self.blend
        own = request_logit(light_talk)
        logit = np.clip(light * own + probe * score + bias, own - MOST_DOUBT, 30)
        return np.asarray(1 / (1 + np.exp(logit)))

    def serves(self, score: float) -> float:
        return float(self.serving @ (score, 1))

    def possible_scores(self, light_talk: float) -> np.ndarray:
        """The probe's scores on the rows that the light stage judged most like this one."""
        nearest = int(np.searchsorted(self.pairs[:, 0], request_logit(light_talk)))
        count = len(self.pairs) // 20
        first = np.clip(nearest - count // 2, 0, len(self.pairs) - count)
        return np.asarray(self.pairs[first : first + count, 1])

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name).astype(np.float32) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(**{field.name: arrays[field.name] for field in fields(cls)})
