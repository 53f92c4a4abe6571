"""Recovery beside json.loads and json_repair: what each recovers, lets through, and costs.

python benchmarks/recovery.py [OUTPUTS.jsonl]

Exits 1 if `check` takes over 4 times json_repair plus a validator on all outputs together, or if
recovery's time is not linear.
"""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import thread_time
from typing import Any

import json_repair
from jsonschema import Draft202012Validator

from intent_gate import Gate
from intent_gate.catalog import Catalog
from intent_gate.config import Config, Limits
from intent_gate.errors import Failure
from intent_gate.recovery import recover

Row = dict[str, Any]

OUTPUTS = Path(__file__).parents[1] / "tests/recovery/outputs.jsonl"
BUDGET = 4
GROWTH = 8
CALL = '{"name": "weather.get", "arguments": {}}'
UNITS = (
    *("{", "[", "{ ", "{a ", "{a:", '{"a": x} ', '"', "\\", "a", "a.", "a(", "call:", "1", " "),
    *("\n", "/*", "#\n", "```", "<", "<|", "</think>", "<function=a>", "<parameter=a>", "}", ","),
    *("<tool_call>", "<tool_call>a", '<invoke name="a">', "to=", "to=functions.a ", "Thought:\n"),
    *("Action: a\n", "<a", "<think ", "name: ", "a:\n", "a(\n", "\n ", "*", CALL),
)
STARTS = ("", '{"a": "', '{"a": ', "```\n", "<function=a>", "<tool_call>", CALL)


def seconds(*jobs: Callable[[], object], rounds: int) -> list[float]:
    """Each job's least CPU time. They take turns, so that a busy machine slows all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = thread_time()
            job()
            best[index] = min(best[index], thread_time() - start)
    return best


def attempt(parse: Callable[[str], Any], *outputs: str) -> Any:
    """What the last output parses to; None if it does not."""
    for output in outputs:
        parsed = None
        with suppress(ValueError, RecursionError, Failure):
            parsed = parse(output)
    return parsed


def answer(gate: Gate, output: object) -> list[Row] | None:
    """The calls that a gate takes from an output; None if it refuses."""
    decision = gate.check(output)
    calls = [{"action": step.action, "parameters": step.parameters} for step in decision.steps]
    return None if decision.verdict == "failed" else calls


def compare(gate: Gate, rows: Sequence[Row]) -> None:
    """What a baseline parses goes through the same envelopes and validation as our own result."""
    parsers: dict[str, Callable[[str], Any]] = {
        "json.loads": json.loads,
        "json_repair": json_repair.loads,
        "intent-gate": partial(recover, limits=Limits()),
    }
    raws = [row["raw"] for row in rows]
    times = seconds(*(partial(attempt, parse, *raws) for parse in parsers.values()), rounds=15)
    print("| parser | recovered | wrongly accepted | µs to parse |\n|---|---|---|---|")
    for (name, parse), time in zip(parsers.items(), times, strict=True):
        recovered, accepted = [], []
        for row in rows:
            if name == "intent-gate":
                calls = answer(gate, row["raw"])
            else:
                parsed = attempt(parse, row["raw"])
                calls = answer(gate, parsed) if isinstance(parsed, dict | list) else None
            if row["expect"] == "refuse":
                accepted.append(calls is not None)
            else:
                recovered.append(calls == row.get("calls", []))
        shares = " | ".join(f"{sum(found)} of {len(found)}" for found in (recovered, accepted))
        print(f"| {name} | {shares} | {time / len(rows) * 1e6:.0f} |")


def overhead(gate: Gate, catalog: Catalog, rows: Sequence[Row]) -> bool:
    validators = {name: Draft202012Validator(a.parameters) for name, a in catalog.items()}

    def baseline(rows: Sequence[Row]) -> None:
        for row in rows:
            json_repair.loads(row["raw"])
            for call in row.get("calls", ()):
                validators[call["action"]].validate(call["parameters"])

    def ours(rows: Sequence[Row]) -> None:
        for row in rows:
            gate.check(row["raw"])

    calls = [row for row in rows if row["expect"] == "calls"]
    groups = {
        "all": rows,
        "with calls": calls,
        "with calls, strict JSON": [row for row in calls if attempt(json.loads, row["raw"])],
    }
    print("\n| outputs | µs, json_repair + validator | µs, check | ratio |\n|---|---|---|---|")
    ratios = []
    for name, group in groups.items():
        theirs, mine = seconds(partial(baseline, group), partial(ours, group), rounds=25)
        ratios.append(mine / theirs)
        each = " | ".join(f"{time / len(group) * 1e6:.0f}" for time in (theirs, mine))
        print(f"| {name} ({len(group)}) | {each} | {ratios[-1]:.2f} |")
    return ratios[0] <= BUDGET


def scaling() -> bool:
    limits = Limits()

    def parse(text: str) -> None:
        """Alone, and as a message's text, which is searched for signs of a call too."""
        for output in text, {"role": "assistant", "content": text[:-50]}:
            with suppress(Failure):
                recover(output, limits)

    sizes = limits.output_chars // GROWTH, limits.output_chars
    results = []
    for start in STARTS:
        for unit in UNITS:
            outputs = ((start + unit * size)[:size] for size in sizes)
            small, large = seconds(*(partial(attempt, parse, o) for o in outputs), rounds=2)
            results.append((large / small, large, start, unit))
    growth, _, start, unit = max(results)
    print(f"\n{len(results)} repetitive outputs, each at {sizes[0]} and {sizes[1]} characters:")
    print(f"time grew at most {growth:.1f} times ({start!r}, then {unit!r}); linear is {GROWTH}")
    print(f"the slowest took {max(result[1] for result in results) * 1e3:.0f} ms")
    return growth < GROWTH**1.5  # halfway to quadratic


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs="?", type=Path, default=OUTPUTS)
    lines = parser.parse_args().outputs.read_bytes().splitlines()
    rows = [json.loads(line) for line in lines if line.strip()]
    catalog = Catalog.load(Config.load(None).catalog)
    with Gate.from_config(catalog=catalog, model=None, screen="off", store=None) as gate:
        compare(gate, rows)
        within_budget = overhead(gate, catalog, rows)
    return 0 if scaling() and within_budget else 1


if __name__ == "__main__":
    sys.exit(main())
