import json
from collections import Counter

import pytest

from intent_gate.bench.scoring import score_suite
from intent_gate.bench.suites.bfcl import is_right, read_bfcl
from intent_gate.bench.suites.decisions import TASKS, read_tasks
from intent_gate.bench.suites.loading import COPY_CASES, COPY_CATALOG
from intent_gate.bench.suites.sampling import stratified
from intent_gate.catalog import Catalog, read_cases
from intent_gate.errors import ConfigError
from intent_gate.testing import calls

BREW = {
    "name": "tea.brew",
    "description": "Brew tea.",
    "parameters": {
        "type": "dict",
        "properties": {
            "leaf": {"type": "string"},
            "litres": {"type": "float"},
            "milk": {"type": "boolean", "optional": True, "default": "false"},
            "steeps": {"type": "tuple", "items": {"type": "float"}},
            "pot": {"type": "dict"},
            "note": {"type": "any"},
        },
        "required": ["leaf", "litres"],
    },
}
QUESTION = {"id": "q", "question": [[{"role": "user", "content": "tea"}]], "function": [BREW]}
POSSIBLE = {
    "leaf": ["Earl Grey", "bergamot"],
    "litres": [2.0],
    "milk": ["", False],
    "steeps": ["", [1.0, 2.5]],
    "pot": ["", {"glaze": ["blue", "navy"], "lid": ["", True]}],
}


@pytest.fixture
def bfcl(write):
    def read(question=QUESTION, truth=({"tea.brew": POSSIBLE},)):
        if truth:
            write(
                "possible_answer/BFCL_v4_tea.json", json.dumps({"id": "q", "ground_truth": truth})
            )
        return read_bfcl(write("BFCL_v4_tea.json", json.dumps(question)), None, 0)[0]

    return read


@pytest.mark.parametrize(
    ("changes", "right"),
    [
        ({}, True),
        ({"leaf": "earl-grey"}, True),
        ({"leaf": "bergamot", "milk": False, "steeps": [1, 2.5], "pot": {"glaze": "Navy"}}, True),
        ({"leaf": "green"}, False),
        ({"litres": None}, False),
        ({"milk": True}, False),
        ({"steeps": [2.5, 1]}, False),
        ({"pot": {"glaze": "blue", "lid": 1}}, False),
        ({"pot": {"lid": True}}, False),
        ({"note": "strong"}, False),
    ],
)
def test_a_bfcl_call_is_right_with_possible_values_alone(bfcl, make_gate, changes, right):
    question = bfcl()
    given = {
        k: v for k, v in ({"leaf": "Earl Grey", "litres": 2} | changes).items() if v is not None
    }
    decision = make_gate(catalog=question.catalog).check(calls(("tea.brew", given)))
    assert decision.steps
    assert is_right(decision.steps, question.truth) is right


def test_parallel_bfcl_calls_may_come_in_any_order_but_each_counts_once(bfcl, result):
    truth = bfcl(truth=[{"tea.brew": {"litres": [1, 2]}}, {"tea.brew": {"litres": [1]}}]).truth

    def right(*litres):
        return is_right(result(0, [], [("tea.brew", {"litres": n}) for n in litres]).steps, truth)

    assert (right(1, 2), right(2, 1), right(2, 2), right(1)) == (True, True, False, False)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"truth": None}, "possible answers are missing"),
        ({"question": QUESTION | {"id": "other"}}, "`other` has no possible answer"),
        ({"question": QUESTION | {"question": QUESTION["question"] * 2}}, "several turns"),
        ({"question": QUESTION | {"function": [{}]}}, "tea.json:1: tool 1 has no name"),
        ({"question": {"text": "hello", "expected": []}}, "`question` is missing"),
    ],
)
def test_a_bfcl_file_that_cannot_be_scored_is_refused(bfcl, keys, complaint):
    with pytest.raises(ConfigError, match=complaint):
        bfcl(**keys)


def test_a_sample_is_seeded_in_proportion_and_held_by_every_larger_one():
    things = [
        (kind, str(n)) for kind, size in (("a", 60), ("b", 30), ("c", 10)) for n in range(size)
    ]

    def draw(size, seed=0):
        return stratified(things, size, seed, lambda thing: (thing[:1], "".join(thing)))

    assert Counter(kind for kind, _ in draw(20)) == {"a": 12, "b": 6, "c": 2}
    assert draw(20) == draw(20) != draw(20, seed=1)
    assert set(draw(7)) < set(draw(20))
    assert draw(None) == draw(500) == things


def test_many_small_categories_are_not_crowded_out_by_a_large_one():
    things = [("command", "literal", str(n)) for n in range(50)]
    things += [("talk", str(n), f"t{n}") for n in range(50)]
    drawn = stratified(things, 10, 0, lambda thing: (thing[:2], thing[2]))
    assert Counter(thing[0] for thing in drawn) == {"command": 5, "talk": 5}


def test_the_copy_test_spells_out_a_hundred_calls_that_the_gate_accepts(make_gate, result):
    gate, cases = (
        make_gate(catalog=COPY_CATALOG),
        read_cases(COPY_CASES, Catalog.load(COPY_CATALOG)),
    )
    results = []
    for case in cases:
        (step,) = case.expected
        assert all(str(word) in case.text for word in (step.action, *step.parameters.values()))
        wanted = [(step.action, step.parameters)]
        got = [(s.action, s.parameters) for s in gate.check(calls(*wanted), case.text).steps]
        results.append(result(case.id, wanted, got))
    tools = score_suite("copy", [results]).tools
    assert [score.strict.hits for score in tools.values()] == [20] * 5


def test_no_position_gives_away_the_answers_of_the_decision_tasks():
    tasks = read_tasks(TASKS)
    positions = Counter(task.options.index(task.answer) for task in tasks)
    assert len(tasks) == 60
    assert max(positions.values()) < 25


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"options": ["left", "right"], "answer": "rihgt"}, "did you mean `right`"),
        ({"options": ["yes", "yes"]}, "the same"),
        ({"type": "yes_no", "options": ["yes", "maybe"]}, "no `options`"),
        ({}, "tasks.jsonl:2: duplicate id"),
    ],
)
def test_a_task_that_cannot_be_marked_is_refused(write, keys, complaint):
    task = {"id": "a", "type": "choice", "state": "", "question": "Which?", "answer": "yes"}
    with pytest.raises(ConfigError, match=complaint):
        read_tasks(write("tasks.jsonl", f"{json.dumps(task | keys)}\n" * 2))
