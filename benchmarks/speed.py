"""The gate against plain llama-cpp-python: the same model file, threads and utterances.

The plain side has a few-shot prompt that stays in its cache, and the plan's schema enforced. Each
side runs in a fresh process, so that its start and its peak memory are its own.
"""

import argparse
import random
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

FIRST = "what is the forecast for the weekend"


def catalog_of(size):
    """Actions with descriptions alone, to make up a catalog's size."""
    from intent_gate import Catalog
    from intent_gate.catalog import Action

    files = sorted(Path(__file__).parents[1].glob("datasets/reader/catalogs/*.txt"))
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    declared = (map(str.strip, line[2:].split("|", 1)) for line in lines if line.startswith("@ "))
    return Catalog(
        {name: Action(description=text) for name, text in list(dict(declared).items())[:size]}
    )


def gate(folder, catalog, actions=None, cold=False, **keys):
    from intent_gate import Catalog, Gate
    from intent_gate.config import Config
    from intent_gate.models.prepare import prepare

    loaded = Catalog.load(catalog)
    if actions:
        others = [pair for pair in catalog_of(actions).items() if pair[0] not in loaded]
        loaded = Catalog(dict([*loaded.items(), *others][:actions]), loaded.datasets)
    if cold:  # the model is there, and nothing has been fitted or read
        keys = {"model": prepare(Config()), "cache": {"dir": f"{folder}/cache"}} | keys
    opened = Gate.from_config(store=f"sqlite:///{folder}/gate.db", catalog=loaded, **keys)
    opened.warm()
    return opened.plan


def edit(catalog):
    """Seconds from a changed description to a decision by it, with the model loaded already."""
    from intent_gate import Catalog, Gate
    from intent_gate.components import Components

    with Gate.from_config(store=None, catalog=catalog) as old:
        old.warm()
        began, (name, action) = time.perf_counter(), next(iter(old.catalog.items()))
        changed = action.model_copy(update={"description": f"{action.description} {began}"})
        edited = Catalog({**old.catalog, name: changed}, old.catalog.datasets)
        with Gate(Components(old.config, edited, old.components.model)) as new:
            new.warm()
            new.plan(action.description)
            return time.perf_counter() - began


def plain(_, catalog):
    from llama_cpp import Llama

    from intent_gate import Catalog
    from intent_gate.config import Config
    from intent_gate.models.engine import usable_cores
    from intent_gate.models.prepare import prepare
    from intent_gate.propose import json_plan

    config, threads = Config(), usable_cores()
    catalog = Catalog.load(catalog)
    llama = Llama(
        str(prepare(config)),
        n_ctx=config.model.context,
        n_threads=threads,
        n_threads_batch=threads,
        use_mmap=False,
        verbose=False,
    )
    shots, names = json_plan.first_shots(catalog), list(catalog)
    form = {
        "type": "json_object",
        "schema": json_plan.plan_schema(catalog, names, config.limits.steps),
    }

    def plan(text):
        messages = [asdict(message) for message in json_plan.messages(catalog, shots, names, text)]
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
    from intent_gate.config import Config
    from intent_gate.evaluation.dataset import CURATED

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, nargs="?", default=CURATED)
    parser.add_argument("--catalog", type=Path, default=Config().catalog)
    parser.add_argument("--sizes", type=int, nargs="*", default=[], help="such as 10 100 500")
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
        "gate, empty cache": (gate, {"cold": True}),
        "reader alone": (gate, {"model": None}),
        **{
            f"  with {n} actions": (gate, {"model": None, "actions": n, "cold": True})
            for n in arguments.sizes
        },
    }
    print(f"{len(rows)} utterances: {sum(talk)} of talk, {sum(commands)} commands. Milliseconds:")
    print(f"{'':20}{'talk p50':>10}{'command p50':>13}{'mean':>8}{'start s':>9}{'peak MB':>9}")
    figures = {}
    for name, (side, keys) in sides.items():
        keys["catalog"] = arguments.catalog
        if side is gate and not keys.get("cold"):
            apart(side, keys, [])  # fills the caches, so that the start which is timed is warm
        start, times, peak = apart(side, keys, texts)
        groups = ([t for t, is_in in zip(times, g, strict=True) if is_in] for g in (talk, commands))
        a, b, c = figures[name] = [1000 * x for x in (*map(median, groups), mean(times))]
        print(f"{name:20}{a:10.1f}{b:13.1f}{c:8.0f}{start:9.1f}{peak:9.0f}", flush=True)
    a, b, c = (x / y for x, y in zip(figures["plain"], figures["gate"], strict=True))
    print(f"plain / gate: {a:.0f} on talk, {b:.0f} on commands, {c:.1f} in the mean")
    print(f"an edited description took effect in {edit(arguments.catalog):.1f} s")


if __name__ == "__main__":
    main()
