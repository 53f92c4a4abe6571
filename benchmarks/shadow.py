"""The time that `gate.shadow` adds to a planner's call, with healthy, slow and dead parts.

The models are scripted, because what is measured is the caller's thread, which never runs one.
Exits 1 if a median is over the budget.
"""

import argparse
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from intent_gate import Gate
from intent_gate.testing import ScriptedModel, calls

BUDGET_US = 200
ANSWER = calls(("lights.set", {"change": "off", "room": "kitchen"}))


def planner(text: str, user: str) -> dict[str, Any]:
    return {"steps": [{"action": "lights.set", "parameters": {"change": "off", "room": "kitchen"}}]}


def timed(function: Callable[..., object]) -> float:
    start = time.perf_counter()
    function("turn off the kitchen lights", "u1")
    return (time.perf_counter() - start) * 1e6


def measure(model: ScriptedModel, path: Path, locked: bool, count: int) -> tuple[list[float], str]:
    """Microseconds added to each call, and the state of the queue afterwards."""
    keys = {"screen": "off", "store": f"sqlite:///{path}", "shadow": {"drain": "100ms"}}
    with Gate.from_config(model=model, **keys) as gate:
        gate.health()  # creates the store, if it can be
        shadowed = gate.shadow(planner, context=lambda text, user: {"user": user})
        with closing(sqlite3.connect(path if locked else ":memory:")) as rival:
            rival.execute("BEGIN IMMEDIATE")
            added = []
            for _ in range(count):
                # The pause lets the background threads work, and the caller's caches go cold.
                time.sleep(0.002)
                added.append(timed(shadowed) - timed(planner))
        return added, gate.health().parts["shadow"].detail


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2000)
    count = parser.parse_args().calls

    print(f"{'':<14}{'median µs':>10}{'p95 µs':>10}{'p99 µs':>10}  queue")
    worst = 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "file").touch()
        scenes = {
            "healthy": (ScriptedModel(ANSWER), folder / "1.db", False),
            "slow model": (ScriptedModel(ANSWER, delay=1), folder / "2.db", False),
            "dead model": (ScriptedModel(lambda _: OSError("gone")), folder / "3.db", False),
            "locked store": (ScriptedModel(ANSWER), folder / "4.db", True),
            "dead store": (ScriptedModel(ANSWER), folder / "file" / "5.db", False),
        }
        for scene, parts in scenes.items():
            added, queue = measure(*parts, count)
            cuts = quantiles(added, n=100)
            worst = max(worst, median(added))
            print(f"{scene:<14}{median(added):>10.1f}{cuts[94]:>10.1f}{cuts[98]:>10.1f}  {queue}")
    print(f"The worst median is {worst / BUDGET_US:.2f} of the budget of {BUDGET_US} µs.")
    return worst > BUDGET_US


if __name__ == "__main__":
    sys.exit(main())
