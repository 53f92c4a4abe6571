"""Floors under the real reader's accuracy, with no language model. Each is a few cases below what
the shipped weights score, so that a worse gate fails and another processor's rounding does not."""

import random
from pathlib import Path

import pytest

from intent_gate.catalog import read_cases, read_rows
from intent_gate.evaluation import Dataset
from intent_gate.evaluation.dataset import CURATED
from intent_gate.evaluation.runner import run_replay
from intent_gate.testing import calls

pytestmark = pytest.mark.model

DATA = Path(__file__).parents[1] / "benchmarks" / "data"
FIGURES = ("no_action_accuracy", "action_accuracy", "right_parameters", "unsaid_left_out")


def replay(gate, path, sample=None):
    cases = read_cases(path, gate.catalog)
    cases = random.Random(0).sample(cases, sample or len(cases))
    return run_replay(gate, Dataset(path.name, tuple(cases))).figures


def below(figures, floors):
    found = {name: getattr(figures, name).value for name in FIGURES}
    return {
        name: found[name]
        for name, floor in zip(FIGURES, floors, strict=True)
        if found[name] < floor
    }


def test_the_bundled_catalog_on_a_sample_of_the_curated_cases(make_gate):
    figures = replay(make_gate(screen="light"), CURATED, 300)
    assert below(figures, (0.93, 0.90, 0.92, 0.96)) == {}


@pytest.mark.parametrize(
    ("name", "floors"),
    [("trips", (0.93, 0.88, 0.92, 0.93)), ("smart-home", (0.93, 0.88, 0.80, 0.89))],
)
def test_a_catalog_with_descriptions_alone(make_gate, name, floors):
    gate = make_gate(screen="light", catalog=DATA / f"{name}-catalog.yaml")
    assert below(replay(gate, DATA / f"{name}-cases.jsonl"), floors) == {}


def test_few_traps_get_a_wrong_plan(make_gate):
    figures = replay(make_gate(screen="light"), DATA / "traps.jsonl")
    assert figures.wrong_plan_offered.value < 0.08
    assert figures.right_plan_held_back.value < 0.04


def test_no_hedge_approves_and_most_yeses_do(make_gate, tmp_path):
    gate = make_gate(store=f"sqlite:///{tmp_path}/gate.db")
    payment = calls(("payment.send", {"to": "Bob", "amount": 50}))

    def approving(name):
        texts = (row.data["text"] for row in read_rows(DATA / name))
        return [
            text for text in texts if gate.reply(gate.check(payment).id, text).kind == "approved"
        ]

    assert approving("non-approvals.jsonl") == []
    assert len(approving("approvals.jsonl")) >= 90
