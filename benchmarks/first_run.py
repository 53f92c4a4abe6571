"""How long `make demo` takes on a bare machine, at HEAD and at an earlier commit, in one run.

Each gets a fresh clone and empty caches, so each compiles llama.cpp and downloads the model. That
takes minutes, and 10 GB in the temporary folder. Exits 1 if a ratio is over its target.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
DECISION = re.compile(r"  (allow|confirm|clarify|deny|no_action) \([\d,]+ ms\)")
TARGETS = {"first decision": 1 / 5, "whole demo": 1 / 2}
CACHES = (
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "PIP_CACHE_DIR",
    "HF_HOME",
    "HF_HUB_CACHE",
    "CCACHE_DIR",
)


@dataclass(frozen=True)
class Run:
    seconds: dict[str, float]
    """By the names in TARGETS."""
    cpu_seconds: float


def measure(commit: str, folder: Path) -> Run:
    """Echoes the demo's lines to stderr, each with the second at which it came."""
    clone = folder / "clone"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=clone, check=True)
    environment = os.environ | {name: str(folder / name.lower()) for name in CACHES}
    for name in ("PYTHONPATH", "INTENT_GATE_CONFIG"):
        environment.pop(name, None)

    decided_at, start, cpu_before = [], time.monotonic(), cpu_of_children()
    with subprocess.Popen(
        ["make", "demo"],
        cwd=clone,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as make:
        for line in make.stdout:
            elapsed = time.monotonic() - start
            print(f"{elapsed:6.0f}  {line}", end="", file=sys.stderr)
            if DECISION.match(line):
                decided_at.append(elapsed)
    if make.returncode or not decided_at:
        sys.exit(f"`make demo` failed at {commit}")
    seconds = {"first decision": decided_at[0], "whole demo": time.monotonic() - start}
    return Run(seconds, cpu_of_children() - cpu_before)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default="3943cc1", metavar="COMMIT", help="the earlier one")
    earlier = parser.parse_args().against

    runs = []
    for commit in ("HEAD", earlier):
        with tempfile.TemporaryDirectory(prefix="first-run-") as folder:
            runs.append(measure(commit, Path(folder)))
    now, before = runs

    print(f"{'seconds':<16}{earlier:>10}{'HEAD':>10}{'ratio':>8}{'target':>8}")
    ratios = {name: now.seconds[name] / before.seconds[name] for name in TARGETS}
    for name, target in TARGETS.items():
        times = f"{before.seconds[name]:>10.0f}{now.seconds[name]:>10.0f}"
        print(f"{name:<16}{times}{ratios[name]:>8.2f}{target:>8.2f}")
    times = f"{before.cpu_seconds:>10.0f}{now.cpu_seconds:>10.0f}"
    print(f"{'CPU, in all':<16}{times}{now.cpu_seconds / before.cpu_seconds:>8.2f}")
    return any(ratios[name] > target for name, target in TARGETS.items())


if __name__ == "__main__":
    sys.exit(main())
