"""One gate under everything at once: checks from many threads, real plans, policy edits, a replay.

Exits 1 on an error, a lost journal row, or memory that keeps growing.
"""

import argparse
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from intent_gate import Gate
from intent_gate.evaluation import Dataset, run_replay
from intent_gate.store.journal.reader import read_entries
from intent_gate.testing import calls

THREADS = 16
GROWTH_MB = 50
POLICY = "version: 1\ndefaults: {cognitive.intent: confirm, planner.rule: %s}\n"
BROKEN = "version: 1\ndefaults: {cognitive"
OUTPUTS = (
    calls(("lights.set", {"change": "off"})),
    calls(("payment.send", {"to": "the window cleaner"})),
    calls(),
    '{"name": "payment.send", "arguments": {"amount": 10',
)


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


def soak(gate, policy, checks, plans):
    dataset = Dataset.default(gate.config, gate.catalog)
    policies, done, memory = set(), Event(), []

    def check(thread):
        verdicts = Counter()
        for index in range(thread, checks, THREADS):
            decision = gate.check(OUTPUTS[index // THREADS % 4], source="planner.rule")
            verdicts[decision.verdict if decision.verdict != "failed" else decision.reason] += 1
            policies.add(decision.policy)
        return verdicts

    def plan():
        # In the file's order commands come last, and their prefixes would look like a late leak.
        mixed = random.Random(0).sample(dataset.cases, len(dataset.cases))
        decisions = (gate.plan(case.text) for case in islice(cycle(mixed), plans))
        return Counter(
            d.verdict if d.verdict != "failed" else f"plan: {d.reason}" for d in decisions
        )

    def edit():
        for turn in count():
            policy.write_text((POLICY % "deny", BROKEN, POLICY % "allow")[turn % 3])
            memory.append(resident_mb())
            if done.wait(2):
                return

    with ThreadPoolExecutor(THREADS + 3) as pool:
        editor, replay = pool.submit(edit), pool.submit(run_replay, gate, dataset)
        try:
            work = [pool.submit(plan), *(pool.submit(check, thread) for thread in range(THREADS))]
            verdicts = sum((job.result() for job in work), Counter())
            return verdicts, len(policies), replay.result(), memory
        finally:
            done.set()
            editor.result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", type=int, default=100_000)
    parser.add_argument("--plans", type=int, default=1000)
    parser.add_argument("--model", default="smollm2-1.7b")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        policy = Path(folder, "policy.yaml")
        policy.write_text(POLICY % "allow")
        store = f"sqlite:///{folder}/gate.db"
        with Gate.from_config(model=arguments.model, policy=policy, store=store) as gate:
            gate.warm()
            began = time.monotonic()
            verdicts, policies, replay, memory = soak(
                gate, policy, arguments.checks, arguments.plans
            )
            seconds = time.monotonic() - began
            gate.journal.flush()
            rows = sum(1 for _ in read_entries(gate.database))

    expected = {"allow", "confirm", "clarify", "deny", "no_action", "cut_off"}
    errors = {name: number for name, number in verdicts.items() if name not in expected}
    size = len(memory) // 4
    quarters = [max(memory[index * size : (index + 1) * size + 1]) for index in range(4)]
    print(f"{verdicts.total():,} decisions in {seconds:.0f} s, under {policies} policies")
    print(f"verdicts: {dict(verdicts)}; errors: {errors or 'none'}")
    print(f"journal rows: {rows:,}")
    print(f"replay: {len(replay.results)} cases, {sum(r.failed for r in replay.results)} failed")
    print("peak MB in each quarter: " + ", ".join(f"{mb:.0f}" for mb in quarters))
    grew = quarters[3] - quarters[1] > GROWTH_MB
    sys.exit(bool(errors or rows != verdicts.total() or replay.broken or grew or policies < 2))


if __name__ == "__main__":
    main()
