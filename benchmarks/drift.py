"""How often the drift check cries wolf, and how often it catches a fall, in seeded simulation.

    python benchmarks/drift.py [RUNS]

Each run draws a baseline and a later replay of the curated set's own cases and slices, and hands
them to the code that judges real replays. No model is involved.
"""

import random
import sys
from collections.abc import Callable
from functools import cache

from intent_gate.catalog import Case, Catalog
from intent_gate.config import Config
from intent_gate.decision import Step
from intent_gate.evaluation import CaseResult, Dataset, compare
from intent_gate.evaluation.drift import falls
from intent_gate.evaluation.results import ParameterMark
from intent_gate.evaluation.stats import wilson

NOISE = 0.01
"""The share of cases that flip each way by chance."""
ACCURACY = 0.9
"""Of the cases that do not flip."""

Slice = Callable[[Case], bool]


def talk(case: Case) -> bool:
    return not case.expected


def commands(case: Case) -> bool:
    return bool(case.expected)


def weather(case: Case) -> bool:
    return any(step.action == "weather.get" for step in case.expected)


def alarms(runs: int, among: Slice = talk, fall: float = 0, seed: int = 0) -> int:
    """In how many runs an alarm is raised, when accuracy `among` some cases falls by `fall`."""
    chance, raised = random.Random(seed), 0
    outcomes, budget = _outcomes(), Config().replay.false_alarms
    members = [n for n, (case, _) in enumerate(outcomes) if among(case)]
    for _ in range(runs):
        marks = [_draw(chance) for _ in outcomes]
        steady = [n for n in members if marks[n] == (True, True)]
        for n in chance.sample(steady, min(round(fall * len(members)), len(steady))):
            marks[n] = True, False
        before = [either[was] for (_, either), (was, _) in zip(outcomes, marks, strict=True)]
        after = [either[now] for (_, either), (_, now) in zip(outcomes, marks, strict=True)]
        raised += bool(falls(compare(before, after), budget))
    return raised


def _draw(chance: random.Random) -> tuple[bool, bool]:
    if (roll := chance.random()) < 2 * NOISE:
        return roll < NOISE, roll >= NOISE
    right = chance.random() < ACCURACY
    return right, right


@cache
def _outcomes() -> list[tuple[Case, dict[bool, CaseResult]]]:
    config = Config()
    cases = Dataset.default(config, Catalog.load(config.catalog)).cases
    return [(case, {right: _result(case, right) for right in (False, True)}) for case in cases]


def _result(case: Case, right: bool) -> CaseResult:
    """A wrong case is one in which an invented action is allowed, so that it counts everywhere."""
    actions = [step.action for step in case.expected] if right else ["invented"]
    marks = [
        ParameterMark(step=n, action=action, name="any", type="string", said=True, right=True)
        for n, action in enumerate(actions if right else ())
    ]
    return CaseResult(
        id=case.id,
        content="",
        category=case.category,
        expected=case.expected,
        verdict="allow" if actions else "no_action",
        reason="simulated",
        steps=[Step(action=a, parameters={}, verdict="allow", risk="read") for a in actions],
        parameters=marks,
        timings={"total": 0},
    )


def main(runs: int) -> None:
    print(f"{len(_outcomes())} cases, {NOISE:.0%} flipping each way; share of runs with an alarm")
    for name, among, fall in (
        ("no change", talk, 0),
        ("no-action accuracy, 2 points down", talk, 0.02),
        ("no-action accuracy, 3 points down", talk, 0.03),
        ("no-action accuracy, 5 points down", talk, 0.05),
        ("action accuracy, 5 points down", commands, 0.05),
        ("one action, 50 points down", weather, 0.5),
    ):
        print(f"{name:36}{wilson(alarms(runs, among, fall), runs)}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
