"""The gate against plain llama-cpp-python: the same model file, threads and utterances.

The plain side has a few-shot prompt that stays in its cache, and the plan's schema enforced. Each
side runs in a fresh process, so that its start and its peak memory are its own.
"""

import argparse
import random
import resource
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

FIRST = "what is the forecast for the weekend"


def large_catalog(size):
    """The default actions, and as many more as are needed from the bundled unsupported topics."""
    from intent_gate import Catalog
    from intent_gate.catalog import Action
    from intent_gate.config import Config
    from intent_gate.screen import corpus

    default, topics = Catalog.load(Config().catalog), defaultdict(list)
    for row in corpus.bundled():
        if row.label == corpus.UNSUPPORTED and "." in row.topic and row.topic not in default:
            topics[row.topic].append(row.text)
    names = sorted(topics, key=lambda name: -len(topics[name]))[: size - len(default)]
    more = {n: Action(description=n.replace(".", " "), examples=topics[n]) for n in names}
    return Catalog({**default, **more}, default.datasets)


def gate(folder, actions=None, **keys):
    from intent_gate import Gate

    if actions:
        keys["catalog"] = large_catalog(actions)
    opened = Gate.from_config(store=f"sqlite:///{folder}/gate.db", **keys)
    opened.warm()
    return opened.screen if "model" in keys else opened.plan


def plain(_):
    from llama_cpp import Llama

    from intent_gate import Catalog
    from intent_gate.config import Config
    from intent_gate.models.engine import usable_cores
    from intent_gate.models.prepare import prepare
    from intent_gate.propose import whole

    config, threads = Config(), usable_cores()
    catalog = Catalog.load(config.catalog)
    llama = Llama(
        str(prepare(config)),
        n_ctx=config.model.context,
        n_threads=threads,
        n_threads_batch=threads,
        use_mmap=False,
        verbose=False,
    )
    shots, names = whole.first_shots(catalog), list(catalog)
    form = {"type": "json_object", "schema": whole.plan_schema(catalog, names, config.limits.steps)}

    def plan(text):
        messages = [asdict(message) for message in whole.messages(catalog, shots, names, text)]
        return llama.create_chat_completion(
            messages, response_format=form, temperature=0, max_tokens=config.decoding.max_tokens
        )

    return plan


def measure(side, keys, texts):
    """Seconds to start, seconds for each text, and peak megabytes."""
    with TemporaryDirectory() as folder:
        began = time.perf_counter()
        plan = side(folder, **keys)
        plan(FIRST)
        start, times = time.perf_counter() - began, []
        for text in texts:
            began = time.perf_counter()
            plan(text)
            times.append(time.perf_counter() - began)
    return start, times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def apart(side, keys, texts):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, side, keys, texts).result()


def main():
    from intent_gate.catalog import read_rows
    from intent_gate.evaluation.dataset import CURATED

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, nargs="?", default=CURATED)
    parser.add_argument("--sample", type=int, default=80)
    arguments = parser.parse_args()
    rows = [row.data for row in read_rows(arguments.dataset)]
    rows = random.Random(0).sample(rows, arguments.sample)
    texts = [row["text"] for row in rows]
    talk = [not row["expected"] and row.get("category") != "unsupported" for row in rows]
    commands = [bool(row["expected"]) for row in rows]

    sides = {
        "plain": (plain, {}),
        "gate": (gate, {}),
        "gate, 200 actions": (gate, {"actions": 200}),
        "light screen alone": (gate, {"model": None, "screen": "light"}),
    }
    print(f"{len(rows)} utterances: {sum(talk)} of talk, {sum(commands)} commands. Milliseconds:")
    print(f"{'':20}{'talk p50':>10}{'command p50':>13}{'mean':>8}{'start s':>9}{'peak MB':>9}")
    figures = {}
    for name, (side, keys) in sides.items():
        if side is gate:
            apart(side, keys, [])  # fills the caches, so that the start which is timed is warm
        start, times, peak = apart(side, keys, texts)
        groups = ([t for t, is_in in zip(times, g, strict=True) if is_in] for g in (talk, commands))
        a, b, c = figures[name] = [1000 * x for x in (*map(median, groups), mean(times))]
        print(f"{name:20}{a:10.1f}{b:13.1f}{c:8.0f}{start:9.1f}{peak:9.0f}", flush=True)
    for top, bottom in ("plain", "gate"), ("gate, 200 actions", "gate"):
        a, b, c = (x / y for x, y in zip(figures[top], figures[bottom], strict=True))
        print(f"{top} / {bottom}: {a:.2f} on talk, {b:.2f} on commands, {c:.2f} in the mean")


if __name__ == "__main__":
    main()
