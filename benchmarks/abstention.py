"""The screen against semantic-router, on the same examples and encoder.

The full screen runs with its defaults. Every other row gets the threshold that keeps the same share
of commands on the file itself, and semantic-router the best of its settings in each column.

Needs `pip install semantic-router`, then `pip install "tokenizers>=1"`, which that downgrades.
"""

import argparse
from collections import defaultdict
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from semantic_router import IndexedRouter, Route
from semantic_router.encoders import DenseEncoder
from semantic_router.index import LocalIndex

from intent_gate import Gate
from intent_gate.catalog import read_cases
from intent_gate.evaluation.dataset import CURATED
from intent_gate.reader import Reader
from intent_gate.route.rows import TALK, UNSUPPORTED, rows_of

NOTHING = (TALK, UNSUPPORTED)
NEIGHBOURS = (1, 5, 20, 50)


@cache
def vector(text):
    return Reader.load().read(text).vector


class SameEncoder(DenseEncoder):
    def __call__(self, docs):
        return [vector(text) for text in docs]


def remembering_index():
    """The settings differ only in what they do with the neighbours, so those are found once."""
    found = {}

    class Index(LocalIndex):
        def query(self, vector, top_k=5, **keys):
            if (key := vector.tobytes()) not in found:
                found[key] = super().query(vector, max(NEIGHBOURS), **keys)
            scores, names = found[key]
            best = np.argsort(-scores)[:top_k]
            return scores[best], [names[index] for index in best]

    return Index()


def router_scores(rows, texts):
    """Under each setting, how much each text looks like a command."""
    examples = defaultdict(list)
    for row in rows:
        examples[row.label].append(row.text)
    routes = [Route(name=name, utterances=said) for name, said in examples.items()]
    encoder, index = SameEncoder(name="same"), remembering_index()
    IndexedRouter(encoder, routes, index)
    for top_k, aggregation in product(NEIGHBOURS, ("mean", "max", "sum")):
        router = IndexedRouter(encoder, index=index, top_k=top_k, aggregation=aggregation)
        yield np.array([margin(router(text, limit=None)) for text in texts])


def margin(choices):
    command = max((c.confidence for c in choices if c.name not in NOTHING), default=0)
    return command - max((c.confidence for c in choices if c.name in NOTHING), default=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, nargs="?", default=CURATED)
    path = parser.parse_args().dataset
    with Gate.from_config(store=None) as full, Gate.from_config(store=None, model=None) as light:
        rows = rows_of(full.catalog)
        cases = [c for c in read_cases(path, full.catalog) if len(c.expected) <= 1]
        texts = [case.text for case in cases]
        passed = np.array([not full.screen(text).abstain for text in texts])
        lightly = np.array([1 - light.screen(text).probabilities.get("none", 0) for text in texts])
    commands = np.array([bool(case.expected) for case in cases])
    unsupported = np.array([case.category == "unsupported" for case in cases])
    kept = passed[commands].mean()

    def left_alone(passes):
        return [1 - passes[group].mean() for group in (~commands & ~unsupported, unsupported)]

    def best(*settings):
        cut = [s >= np.quantile(s[commands], 1 - kept, method="higher") for s in settings]
        return np.max([left_alone(passes) for passes in cut], axis=0)

    results = {
        "full screen": left_alone(passed),
        "light screen": best(lightly),
        "semantic-router, routes for talk too": best(*router_scores(rows, texts)),
        "semantic-router, actions only": best(
            *router_scores([row for row in rows if row.label not in NOTHING], texts)
        ),
    }
    print(f"{f'left alone, keeping {kept:.1%} of commands':40} {'talk':>7} {'unsupported':>12}")
    for name, (talk, other) in results.items():
        print(f"{name:40} {talk:7.1%} {other:12.1%}")


if __name__ == "__main__":
    main()
