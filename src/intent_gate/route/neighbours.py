"""Whether a request is one of the catalog's, by the examples that lie nearest to it.

Unsupported requests are scattered among the actions, where no plane sets them apart. So the
classifier's opinion is joined with how densely commands lie around an utterance, against how
densely other examples do.
"""

from collections.abc import Sequence

import numpy as np

from intent_gate.models.linear import minimize
from intent_gate.route.classifier import FOLDS, MIX, assign_folds, calibration_weights
from intent_gate.route.rows import TALK, Row

SHARPNESS = 40
"""Of the kernel: an example that is 0.1 less similar counts for a fiftieth."""
DENSITY_WEIGHT = 0.4
"""Of the densities' log-ratio, beside 1 for the classifier's."""

_BATCH = 64


def command_share(
    command: float, unsupported: float, near: tuple[np.ndarray, np.ndarray], calibration: np.ndarray
) -> float:
    """The probability that a request is a command, given the classifier's two, and its
    similarities to the commands and to the other examples."""
    return float(_share(_evidence(np.array(command), np.array(unsupported), *near), calibration))


def fit_neighbours(
    rows: Sequence[Row], vectors: np.ndarray, held_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The calibration, and each request's share without the rows of its own fold."""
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
    calibration = _calibrate(evidence, is_command, calibration_weights(rows) * is_request)
    return calibration, _share(evidence, calibration)


def _evidence(
    command: np.ndarray, unsupported: np.ndarray, to_commands: np.ndarray, to_others: np.ndarray
) -> np.ndarray:
    classifier = np.log(np.maximum(command, 1e-7) / np.maximum(unsupported, 1e-7))
    # Similarities are at most 1, so these sums stay within single precision.
    commands, others = (np.exp(SHARPNESS * s).sum(axis=-1) + 1 for s in (to_commands, to_others))
    return np.asarray(classifier + DENSITY_WEIGHT * np.log(commands / others))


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
