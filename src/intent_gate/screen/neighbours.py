"""Whether a request is one of the catalog's, by the examples that lie nearest to it.

Unsupported requests are scattered among the actions, where no plane sets them apart. So the
classifier's opinion is joined with how densely commands lie around an utterance, against how
densely other examples do.
"""

from collections.abc import Sequence

import numpy as np

from intent_gate.models.arrays import Arrays
from intent_gate.models.linear import minimize
from intent_gate.screen.classifier import FOLDS, MIX, assign_folds, yardstick
from intent_gate.screen.corpus import TALK, Row

SHARPNESS = 40
"""Of the kernel: an example that is 0.1 less similar counts for a fiftieth."""
SAY = 0.4
"""The weight of the densities' log-ratio, beside 1 for the classifier's."""

_BATCH = 64


class Neighbours:
    def __init__(self, arrays: Arrays) -> None:
        self._sides = [arrays[key].astype(np.float32) for key in ("near_commands", "near_others")]
        self._calibration = arrays["near_calibration"]

    def share(self, vector: np.ndarray, command: float, unsupported: float) -> float:
        """The probability that a request is a command, given the classifier's two."""
        # Not `@`: BLAS would wake threads, which then spin on the language model's cores.
        near = (np.einsum("ij,j->i", side, vector) for side in self._sides)
        evidence = _evidence(np.array(command), np.array(unsupported), *near)
        return float(_share(evidence, self._calibration))


def fit_neighbours(
    rows: Sequence[Row], vectors: np.ndarray, held_out: np.ndarray
) -> tuple[Arrays, np.ndarray]:
    """The arrays of `Neighbours`, and each request's share without the rows of its own fold."""
    is_command = np.array([row.label not in MIX for row in rows])
    is_request = np.array([row.label != TALK for row in rows])
    command, unsupported = 1 - held_out.sum(axis=1), held_out[:, 1]
    folds, evidence = assign_folds(rows), np.zeros(len(rows))
    for fold in range(FOLDS):
        sides = [side & (folds != fold) for side in (is_command, ~is_command)]
        asked = np.flatnonzero(is_request & (folds == fold))
        for batch in np.split(asked, range(_BATCH, len(asked), _BATCH)):
            similarities = vectors[batch] @ vectors.T
            near = (similarities[:, side] for side in sides)
            evidence[batch] = _evidence(command[batch], unsupported[batch], *near)
    calibration = _calibrate(evidence, is_command, yardstick(rows) * is_request)
    halved = vectors.astype(np.float16)
    arrays = {"near_commands": halved[is_command], "near_others": halved[~is_command]}
    return {**arrays, "near_calibration": calibration}, _share(evidence, calibration)


def _evidence(
    command: np.ndarray, unsupported: np.ndarray, to_commands: np.ndarray, to_others: np.ndarray
) -> np.ndarray:
    classifier = np.log(np.maximum(command, 1e-7) / np.maximum(unsupported, 1e-7))
    # Similarities are at most 1, so these sums stay within single precision.
    commands, others = (np.exp(SHARPNESS * s).sum(axis=-1) + 1 for s in (to_commands, to_others))
    return np.asarray(classifier + SAY * np.log(commands / others))


def _calibrate(evidence: np.ndarray, is_command: np.ndarray, weights: np.ndarray) -> np.ndarray:
    features, start = np.stack([evidence, np.ones_like(evidence)], axis=1), np.array([0.5, 0])

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ (start + point)
        loss = weights @ (np.logaddexp(0, scores) - scores * is_command)
        return float(loss), (weights * (_share(evidence, start + point) - is_command)) @ features

    return np.asarray(start + minimize(objective, (2,), penalty=1))


def _share(evidence: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    scale, shift = calibration
    return np.asarray(np.exp(-np.logaddexp(0, -scale * evidence - shift)))
