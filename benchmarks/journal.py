"""Recording into a full journal against an empty one, and the memory that reading it takes.

Exits 1 if recording is over 1.25 times as slow, or a summary adds over 32 MB to a process.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from statistics import median
from time import perf_counter

from intent_gate import Gate
from intent_gate.decision import new_id
from intent_gate.shadow.summary import summarise
from intent_gate.store.database import Database
from intent_gate.store.journal import Entry
from intent_gate.store.journal.reader import read_entries
from intent_gate.store.journal.rows import JournalRow, append, entry_row
from intent_gate.testing import ScriptedModel, calls

LIGHTS = calls(("lights.set", {"change": "off", "room": "kitchen"}))
TRAFFIC = {"turn off the kitchen lights": LIGHTS, "what a day": None, "lights": "{"}
ROUNDS, CALLS = 15, 100


def open_gate(url: str | None, **keys: object) -> Gate:
    keys = {"model": None, "journal": {"max_size_mb": 100_000}, **keys}
    return Gate.from_config(screen="off", store=url, **keys)


def samples(url: str) -> list[Entry]:
    with open_gate(url, model=ScriptedModel(LIGHTS)) as gate:
        planner = gate.shadow(TRAFFIC.get)
        for text in TRAFFIC:
            planner(text)
    with closing(Database(url)) as database:
        return list(read_entries(database))


def load(url: str, entries: list[Entry], count: int) -> None:
    """Copies of real shadow entries over 30 days, with ids and times of their own."""
    chance = random.Random(0)
    patterns = [entry_row(entry).values for entry in entries]
    start, gap = datetime.now(UTC) - timedelta(days=30), timedelta(days=30) / count

    def row(number: int) -> JournalRow:
        pattern = chance.choice(patterns)
        at = start + number * gap
        key = new_id(at)
        record = {**pattern["record"], "id": key, "created_at": at.isoformat()}
        times = {
            column: float(f"{chance.lognormvariate(3, 2):.3g}")
            for column in ("gate_ms", "own_ms", "planner_ms")
        }
        return JournalRow(
            False, {**pattern, **times, "id": key, "created_at": at, "record": record}
        )

    with closing(Database(url)) as database:
        for first in range(0, count, 10_000):
            with database.write() as conn:
                append(conn, [row(n) for n in range(first, min(first + 10_000, count))])


def record(url: str, output: str | None) -> float:
    """Microseconds for each decision, until all of them are on disk."""
    with open_gate(url) as gate:
        gate.health()  # connects
        start = perf_counter()
        for _ in range(CALLS):
            gate.check(output, "turn off the kitchen lights")
    return (perf_counter() - start) / CALLS * 1e6


def read(url: str) -> tuple[int, float, float]:
    """The rows in a summary, its seconds, and the peak MB of the process that made it."""
    with closing(Database(url)) as database:
        database.condition()
        start = perf_counter()
        rows = summarise(database).utterances
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return rows, perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument(
        "--stores", nargs=2, metavar="URL", help="two new stores; by default SQLite"
    )
    options = parser.parse_args()

    # A child inherits its parent's peak memory, so the readers come from a server that starts now.
    readers = ProcessPoolExecutor(
        1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1
    )
    with tempfile.TemporaryDirectory() as folder, readers:
        empty, full = options.stores or (f"sqlite:///{folder}/{n}.db" for n in ("empty", "full"))
        entries = samples(empty)
        few = readers.submit(read, empty).result()
        load(full, entries, options.rows)
        many = readers.submit(read, full).result()

        print(f"{'recording':<18}{'empty µs':>10}{'full µs':>10}{'ratio':>8}")
        ratios = []
        for name, output in (("without a ticket", None), ("with a ticket", LIGHTS)):
            pairs = [(record(empty, output), record(full, output)) for _ in range(ROUNDS)]
            ratios.append(median(b / a for a, b in pairs))
            before, after = map(median, zip(*pairs, strict=True))
            print(f"{name:<18}{before:>10.0f}{after:>10.0f}{ratios[-1]:>8.2f}")

    print(f"\n{'summary of':<18}{'seconds':>10}{'peak MB':>10}")
    for rows, seconds, peak in (few, many):
        print(f"{f'{rows:,} rows':<18}{seconds:>10.2f}{peak:>10.1f}")
    return max(ratios) > 1.25 or many[2] - few[2] > 32


if __name__ == "__main__":
    sys.exit(main())
