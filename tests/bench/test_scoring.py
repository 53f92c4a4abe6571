import pytest

from intent_gate.bench.matrix import Budget
from intent_gate.bench.pairing import WHOLLY_RIGHT, holm, paired_tests
from intent_gate.bench.recommending import recommend
from intent_gate.bench.records import CellResult, TaskResult
from intent_gate.bench.scoring import score_decisions, score_suite

GO = [("go", {})]


@pytest.fixture
def cell(result):
    def make(label, commands, talk, *, wrong=(), ms=10, passes=1, **keys):
        """Right on so many of 10 commands and of 10 remarks. The other commands get `wrong`."""
        results = [result(n, GO, GO if n < commands else wrong, ms) for n in range(10)]
        results += [result(10 + n, [], [] if n < talk else GO, ms) for n in range(10)]
        suites = {"curated": score_suite("curated", [results] * passes)}
        axes = {"model": label, "quantization": None, "decoding": "greedy", "pipeline": "chat"}
        return CellResult(label=label, config={}, suites=suites, **axes, **keys)

    return make


def advise(cells, floor=0.5, **limits):
    return recommend(cells, paired_tests(cells), Budget(**limits), floor)


def test_a_model_that_is_silent_or_fails_cannot_win(cell):
    useless = [cell("silent", 0, 10), cell("failing", 0, 10, wrong=None), cell("shy", 2, 10)]
    assert advise(useless).cell is None
    assert advise(useless[:2], floor=0).cell is None
    assert advise([*useless, cell("eager", 6, 0)]).cell == "eager"


def test_being_good_at_both_beats_being_perfect_at_one(cell):
    advice = advise([cell("eager", 10, 1), cell("even", 7, 7), cell("slow twin", 7, 7, ms=99)])
    assert (advice.cell, advice.tied) == ("even", ("slow twin",))


def test_the_best_cell_within_the_limits_wins(cell):
    cells = [
        cell("large", 10, 10, peak_bytes=3 * 10**9),
        cell("slow", 10, 10, ms=2500, peak_bytes=10**9),
        cell("server", 10, 10),
        cell("crashed", 10, 10, peak_bytes=10**9, error="killed"),
        cell("modest", 7, 7, peak_bytes=10**9),
    ]
    advice = advise(cells, memory="2GB", p95="2s")
    assert advice.cell == "modest"
    assert list(advice.passed_over) == ["large", "slow", "server", "crashed"]


@pytest.mark.parametrize("passes", [1, 5])
def test_repeats_do_not_make_a_difference_more_significant(cell, passes):
    tests = paired_tests([cell("a", 4, 5, passes=passes), cell("b", 10, 5, passes=passes)])
    (test,) = (test for test in tests if test.change.name == WHOLLY_RIGHT)
    assert (test.change.n, test.change.gained, test.p) == (10, 6, pytest.approx(2 / 2**6))


def test_p_values_allow_for_the_number_of_pairs():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_a_copy_is_right_to_the_letter_and_strict_only_without_repairs(result):
    want = [("calculate", {"expression": "2 + 3"})]
    results = [
        result(0, want, want),
        result(1, want, want, parsing="repaired"),
        result(2, want, [("calculate", {"expression": "2 * 3"})]),
        result(3, want, None, reason="cut_off"),
    ]
    suite = score_suite("copy", [results])
    assert (suite.tools["calculate"].strict.hits, suite.tools["calculate"].recovered.hits) == (1, 2)
    assert suite.shapes == {"uncategorised": {"wrong_value": 1, "cut_off": 1}}


def test_an_outage_or_an_unknown_function_is_no_abstention_even_for_bfcl(result):
    results = [
        result(0, [], None, category="f", reason="deadline_exceeded", parsing=None),
        result(1, [], None, category="f", reason="unknown_action", parsing="strict"),
    ]
    assert score_suite("bfcl", [results]).files["f"].irrelevance_bfcl.hits == 0


def test_decision_scores_are_those_worked_out_by_hand():
    chances = {"a": 0.75, "b": 0.25}
    score = score_decisions(
        [TaskResult(id=a, type="choice", answer=a, probabilities=chances, ms=1) for a in "ab"]
    )
    assert (score.accuracy.value, score.brier, score.ece) == (0.5, (0.125 + 1.125) / 2, 0.25)
