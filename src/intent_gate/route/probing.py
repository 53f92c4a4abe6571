"""Finding the probe for a model: a bundled one that fits it, or one that is fitted now."""

from contextlib import closing
from pathlib import Path

import numpy as np

from intent_gate.catalog import Catalog
from intent_gate.config import Config
from intent_gate.errors import UsageError, as_model_error
from intent_gate.models import CallBudget, HiddenStates, Model
from intent_gate.models.arrays import ArrayCache, read_arrays
from intent_gate.models.linear import Features, fit_logistic
from intent_gate.paths import BUNDLED
from intent_gate.progress import Progress, silent
from intent_gate.reader import Reader
from intent_gate.reader.embeddings import embed
from intent_gate.reader.matching import dot
from intent_gate.route import serving
from intent_gate.route.classifier import FOLDS, Classifier, assign_folds, row_weights
from intent_gate.route.probe import DEPTH, LANDMARK, PROMPT, Probe, read_state, request_logit
from intent_gate.route.rows import TALK, UNSUPPORTED, rows_of
from intent_gate.text import digest

SHIPPED = BUNDLED / "configs" / "probes"
FIRST_USE_ROWS = 1200
PENALTY = 600
ROWS_TO_A_PAIR = 12


def find_probe(model: Model, reader: Reader, cache: ArrayCache, progress: Progress) -> Probe:
    key = f"probe-{digest(model.load(progress).fingerprint, PROMPT, DEPTH, serving.SOURCE)}"

    def find() -> Probe:
        landmark = _state(model, LANDMARK)
        shipped = (Probe.from_arrays(read_arrays(path)) for path in sorted(SHIPPED.glob("*.npz")))
        fitting = next((probe for probe in shipped if probe.fits(landmark)), None)
        return fitting or fit_probe(model, reader, cache, FIRST_USE_ROWS, progress)

    stamp = digest([path.read_bytes()[-4096:] for path in sorted(SHIPPED.glob("*.npz"))])
    return Probe.from_arrays(cache.get_or_make(f"{key}-{stamp}", lambda: find().arrays()))


def write_probe(config: Config, output: Path, size: int, progress: Progress) -> None:
    with closing(Model(config)) as model:
        if not model.can(HiddenStates):
            raise UsageError("a probe needs a model that runs in this process")
        model.load(progress)
        reader = Reader.load()
        probe = fit_probe(model, reader, ArrayCache(config.cache_dir / "screen"), size, progress)
    with output.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **probe.arrays())


def fit_probe(
    model: Model, reader: Reader, cache: ArrayCache, size: int, progress: Progress
) -> Probe:
    """Fit on a fixed sample of the bundled catalog's examples. The model reads each row once."""
    everything = rows_of(Catalog.load(Config().catalog))
    sample = sorted(range(len(everything)), key=lambda i: digest(everything[i].text))[:size]
    rows, read = [everything[index] for index in sample], []
    for done, row in enumerate(rows, 1):
        read.append(_state(model, row.text.split()).astype(np.float16))
        progress("fitting the probe", done, len(rows))
    states = np.array(read, np.float32)
    mean, spread = states.mean(axis=0), states.std(axis=0) + 1e-6
    states -= mean
    states /= spread

    vectors = embed([row.text for row in everything], reader, cache, progress)
    light = request_logit(Classifier.fit(everything, vectors, progress).held_out[sample, 0])
    folds = assign_folds(rows)
    is_request, weights = np.array([row.label != TALK for row in rows]), row_weights(rows)
    held_out = np.zeros(len(rows), np.float32)
    for fold in range(FOLDS):
        seen = folds != fold
        fitted = _fit_binary(states[seen], is_request[seen], weights[seen], PENALTY)
        held_out[~seen] = states[~seen] @ fitted[:-1] + fitted[-1]

    both = np.stack([light, held_out], axis=1).astype(np.float32)
    return Probe(
        mean=mean,
        spread=spread,
        weights=_fit_binary(states, is_request, weights, PENALTY),
        blend=_fit_binary(both, is_request, weights, 1),
        pairs=both[np.argsort(light)],
        landmark=_state(model, LANDMARK),
        serving=fit_serving(model, reader, cache, size // ROWS_TO_A_PAIR, progress),
    )


def fit_serving(
    model: Model, reader: Reader, cache: ArrayCache, size: int, progress: Progress
) -> np.ndarray:
    """Fit on commands beside their action, and as many unsupported requests beside the nearest."""
    catalog = Catalog.load(Config().catalog)
    rows = sorted(rows_of(catalog), key=lambda row: digest(row.text))
    descriptions = [action.description for action in catalog.values()]
    vectors = embed(descriptions, reader, cache, silent)
    pairs = [(catalog[row.label].description, row.text) for row in rows if row.label in catalog]
    del pairs[(half := size // 2 + 1) :]
    for text in [row.text for row in rows if row.label == UNSUPPORTED][:half]:
        pairs.append((descriptions[dot(vectors, reader.read(text)).argmax()], text))
    scores = np.zeros((len(pairs), 1), np.float32)
    for index, pair in enumerate(pairs):
        with as_model_error():
            scores[index] = serving.serving_score(model, *pair, CallBudget(background=True))
        progress("fitting the probe's last part", index + 1, len(pairs))
    return _fit_binary(scores, np.arange(len(pairs)) < half, np.ones(len(pairs)), 1)


def _state(model: Model, said: list[str]) -> np.ndarray:
    budget = CallBudget(background=True)
    with as_model_error(), model.use(budget, HiddenStates) as backend:
        return read_state(backend, said, budget)


def _fit_binary(
    dense: np.ndarray, truth: np.ndarray, weights: np.ndarray, penalty: float
) -> np.ndarray:
    features = Features(dense, np.empty((len(dense), 0), np.float32))
    fitted = fit_logistic(features, truth.astype(int), 2, weights, penalty)
    return np.asarray(fitted[:, 1] - fitted[:, 0])
