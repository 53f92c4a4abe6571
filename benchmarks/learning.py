"""How the gate improves with labelled traffic: the same test file, after ever more rows.

Each size is a seeded sample of the traffic, learnt as `fit --data` would keep it.
"""

import argparse
import random
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from intent_gate import Gate
from intent_gate.catalog import read_cases


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traffic", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[0, 100, 500])
    arguments = parser.parse_args()
    lines = arguments.traffic.read_bytes().splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    print("  rows   left alone: talk   unsupported   commands kept   screen names the action")
    for size in (*arguments.sizes, len(lines)):
        with TemporaryDirectory() as folder:
            learned = Path(folder, "learned.jsonl")
            learned.write_bytes(b"".join(lines[:size]))
            with Gate.from_config(store=None, screen={"learned": learned}) as gate:
                cases = read_cases(arguments.test, gate.catalog)
                read = [(case, gate.screen(case.text)) for case in cases if len(case.expected) <= 1]
        talk = mean(s.abstain for c, s in read if not c.expected and c.category != "unsupported")
        unsupported = mean(s.abstain for c, s in read if c.category == "unsupported")
        kept = mean(not s.abstain for c, s in read if c.expected)
        named = mean(s.actions == (c.expected[0].action,) for c, s in read if c.expected)
        print(f"{size:6} {talk:18.1%} {unsupported:13.1%} {kept:15.1%} {named:25.1%}", flush=True)


if __name__ == "__main__":
    main()
