"""Turns the exported networks' scores into probabilities, on the catalogs that were held out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from intent_gate.models.linear import minimize, softmax
from intent_gate.reader import Reader, Utterance
from intent_gate.reader.inputs import Kind
from intent_gate.reader.matching import FEATURES, SHORTLIST, Matcher
from training.corpus import Catalog
from training.export import write_manifest
from training.lessons import words_of

MIX = {"served": 0.72, "near miss": 0.08, "action removed": 0.06, "far": 0.14}
"""The requests that probabilities are calibrated for."""
EXAMPLES = (0, 0, 1, 3, 5)
KEPT = (0.5, 0.8, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99, 0.999)
HARDER = 1.7
"""How many more of these requests a threshold loses than of ordinary ones, such as those in
benchmarks/data: they were written to be indirect."""

Trial = tuple[str, int, Matcher, Utterance, int | None]
"""A key of MIX, the examples an action, a catalog, a request, and the action that serves it."""


def calibrate(folder: Path, catalogs: Sequence[Catalog]) -> None:
    reader = Reader(folder)
    trials = list(_trials(reader, catalogs))
    evidence = np.zeros((len(trials), SHORTLIST + 1, FEATURES))
    offered, wanted = np.zeros((2, len(trials), SHORTLIST + 1), bool)
    for row, (_, _, matcher, utterance, action) in enumerate(trials):
        shortlist, found = matcher.evidence(utterance)
        evidence[row, : len(found)], offered[row, : len(found)] = found, True
        wanted[row, : len(found)] = shortlist == action
        offered[row, -1], wanted[row, -1] = True, action is None
    kinds, examples = (np.array([trial[column] for trial in trials]) for column in (0, 1))
    weights = np.array([MIX[kind] / (kinds == kind).mean() for kind in kinds]) * wanted.any(axis=1)

    def chances(point: np.ndarray) -> np.ndarray:
        return softmax(np.where(offered, evidence @ point, -np.inf))

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        found = chances(point)
        loss = -weights @ np.log((found * wanted).sum(axis=1) + 1e-30)
        return float(loss), np.einsum("t,ts,tsf->f", weights, found - wanted, evidence)

    point = minimize(objective, (FEATURES,), penalty=0.1, steps=300)
    found = chances(point)
    command = (1 - found[:, -1]) * [
        1 - trial[3].kinds[[Kind.TALK, Kind.WITHDRAWN]].sum() for trial in trials
    ]
    right = found[:, :-1].argmax(axis=1) == wanted.argmax(axis=1)
    # Nothing is gained by keeping a command that would get the wrong action.
    alone, taught = (
        np.quantile(
            command[(kinds == "served") & right & among], HARDER * (1 - np.array(KEPT))
        ).round(4)
        for among in (examples == 0, examples >= 3)
    )
    thresholds = np.column_stack([KEPT, alone, taught]).tolist()
    rounded = [round(weight, 4) for weight in point.tolist()]
    write_manifest(replace(reader.manifest, weights=rounded, thresholds=thresholds), folder)

    passes = command >= np.where(examples, taught[KEPT.index(0.95)], alone[KEPT.index(0.95)])
    for count in sorted(set(EXAMPLES)):
        shares = {f"{k} let through": passes[(kinds == k) & (examples == count)] for k in MIX}
        shares["right action"] = (right & passes)[(kinds == "served") & (examples == count)]
        print(f"{count} examples:", ", ".join(f"{k} {v.mean():.1%}" for k, v in shares.items()))


def _trials(reader: Reader, catalogs: Sequence[Catalog]) -> Iterator[Trial]:
    random = Random(0)
    requests = {
        action: [reader.read(line.text) for line in action.requests()]
        for catalog in catalogs
        for action in catalog.actions
    }
    for catalog in catalogs:
        words = [words_of(action) for action in catalog.actions]
        vectors = np.stack([reader.vector(each) for each in words])
        near = [reader.read(line.text) for line in catalog.others if line.kind == "unsupported"]
        strangers = [
            utterance
            for action, said in requests.items()
            if (vectors @ reader.vector(words_of(action))).max() < 0.5
            for utterance in said
        ]
        for count in EXAMPLES:
            dealt = [random.sample(requests[a], len(requests[a])) for a in catalog.actions]
            examples = [
                np.array([each.vector for each in said[:count]]).reshape(-1, vectors.shape[1])
                for said in dealt
            ]
            whole = Matcher(reader, words, vectors, examples)
            for index, said in enumerate(dealt):
                rest = [i for i in range(len(words)) if i != index]
                without = Matcher(
                    reader, [words[i] for i in rest], vectors[rest], [examples[i] for i in rest]
                )
                yield from (("served", count, whole, each, index) for each in said[count:])
                yield from (("action removed", count, without, each, None) for each in said[:1])
            yield from (("near miss", count, whole, each, None) for each in near)
            yield from (("far", count, whole, each, None) for each in random.sample(strangers, 8))
