"""A replay's main figures, with talk apart from unsupported requests and traps from look-alikes.

Without arguments it runs the held-out cases in benchmarks/data/unseen.
"""

import argparse
from pathlib import Path

from intent_gate import Gate
from intent_gate.catalog import read_cases
from intent_gate.config import Config
from intent_gate.evaluation import Dataset
from intent_gate.evaluation.metrics import figures
from intent_gate.evaluation.runner import run_replay
from intent_gate.evaluation.stats import rate

UNSEEN = Path(__file__).parent / "data" / "unseen"
FIGURES = (
    "commands_kept",
    "single_step_accuracy",
    "multi_step_accuracy",
    "right_parameters",
    "unsaid_left_out",
    "wrong_plan_offered",
    "right_plan_held_back",
)


def replay(path, **keys):
    with Gate.from_config(store=None, timezone="UTC", **keys) as gate:
        cases = tuple(read_cases(path, gate.catalog))
        return run_replay(gate, Dataset(path.name, cases)).results


def show(name, share):
    if share.n:
        print(f"  {name:44}{share.value:7.1%} of {share.n}", flush=True)


def is_served(result):
    return result.offered and result.right_plan


def show_all(results):
    unsupported = [r for r in results if r.category == "unsupported"]
    talk = [r for r in results if r.category != "unsupported"]
    show("talk left alone", figures(talk).no_action_accuracy)
    show("unsupported requests left alone", figures(unsupported).no_action_accuracy)
    whole = figures(results)
    for name in FIGURES:
        show(name.replace("_", " "), getattr(whole, name))
    print(f"  {'calibration error':44}{whole.ece:7.1%}")


def held_out(**keys):
    package = ".".join(UNSEEN.parts[-3:])
    print("six catalogs of five functions, with one-line docstrings")
    results = []
    for path in sorted(UNSEEN.glob("desks/*.jsonl")):
        results += replay(path, catalog=f"{package}.desks.{path.stem}:ACTIONS", **keys)
    show_all(results)

    print("typed functions, with docstrings alone")
    studio = f"{package}.studio:ACTIONS"
    show_all(results := replay(UNSEEN / "studio-cases.jsonl", catalog=studio, **keys))
    typed = [r for r in results if r.category in ("date", "duration", "list", "name")]
    show("dates, durations, lists and names: right", rate(map(is_served, typed)))
    show("dates, durations, lists and names: wrong", figures(typed).wrong_plan_offered)

    print("the bundled catalog")
    results = replay(UNSEEN / "traps.jsonl", **keys)
    traps = [r for r in results if r.category != "innocent"]
    show("traps with a wrong plan", figures(traps).wrong_plan_offered)
    show("look-alikes served", rate(is_served(r) for r in results if r.category == "innocent"))
    results = replay(UNSEEN / "other-languages.jsonl", **keys)
    show("other languages with a wrong plan", figures(results).wrong_plan_offered)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="?")
    parser.add_argument("--catalog", default=Config().catalog)
    parser.add_argument("--reader-alone", action="store_true", help="as with `model: null`")
    arguments = parser.parse_args()
    keys = {"model": None} if arguments.reader_alone else {}
    if arguments.cases:
        show_all(replay(arguments.cases, catalog=arguments.catalog, **keys))
    else:
        held_out(**keys)


if __name__ == "__main__":
    main()
