"""From the results of cases to figures. Nothing here looks at anything else."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from intent_gate.decision import Record
from intent_gate.evaluation import stats
from intent_gate.evaluation.results import CaseResult, ParameterMark
from intent_gate.evaluation.stats import Bin, Rate, rate

_UNMEASURED = rate(())
"""Stands in for a figure that an earlier version did not store."""


class Figures(Record):
    """The scores of some cases. There is no overall accuracy: silence would earn most of it."""

    cases: int
    no_action_accuracy: Rate
    """Of cases that ask for nothing, those with the verdict `no_action`."""
    action_accuracy: Rate
    """Of commands, those with just the expected actions, in order."""
    single_step_accuracy: Rate
    multi_step_accuracy: Rate
    commands_kept: Rate
    """Of one-step commands, those for which any action was proposed."""
    failures: Rate
    right_parameters: Rate
    """Of the steps of right plans, those in which every labelled value matches."""
    unsaid_left_out: Rate
    """Of the steps of right plans, those that have no parameter labelled null."""
    right_destination: Rate
    strictly_parsed: Rate
    """Of outputs, those that parsed as written, at the first attempt."""
    recovered: Rate
    """Of outputs, those that parsed, with or without repairs."""
    schema_valid: Rate
    needless_prompts: Rate
    """Of cases that ask for nothing, those in which the person would be asked a question."""
    wrong_unasked: Rate
    """Of all cases, those in which a wrong action was allowed."""
    wrong_plan_offered: Rate = _UNMEASURED
    """Of all cases, those that got `allow` or `confirm` for a wrong action or a wrong value."""
    right_plan_held_back: Rate = _UNMEASURED
    """Of right plans that lack no parameter, those that got neither `allow` nor `confirm`."""
    unscored_values: Rate = _UNMEASURED
    """Of the values given to the right actions, those that no label says anything about."""
    brier: float | None
    brier_skill: float | None
    ece: float | None
    p50_ms: float | None
    p95_ms: float | None


class Confusion(Record):
    expected: str
    got: str
    cases: int


class Report(Figures):
    """The figures of a whole replay, and of each slice of it."""

    by_action: dict[str, Figures]
    by_category: dict[str, Figures]
    by_parameter_type: dict[str, Figures]
    failure_reasons: dict[str, int]
    confusions: tuple[Confusion, ...]
    """The wrong answers, commonest first."""
    calibration: tuple[Bin, ...]


def measure(results: Sequence[CaseResult]) -> Report:
    actions = _grouped(results, lambda r: r.expected_actions)
    categories = _grouped(results, lambda r: [r.category] if r.category else [])
    types = _grouped(results, lambda r: r.parameter_types)
    confusions = Counter((r.wanted, r.got) for r in results if not r.right)
    return Report(
        **dict(figures(results)),
        by_action={name: figures(group, action=name) for name, group in actions.items()},
        by_category={name: figures(group) for name, group in categories.items()},
        by_parameter_type={name: figures(group, kind=name) for name, group in types.items()},
        failure_reasons=dict(Counter(r.reason for r in results if r.failed).most_common()),
        confusions=tuple(
            Confusion(expected=wanted, got=got, cases=n)
            for (wanted, got), n in confusions.most_common()
        ),
        calibration=stats.calibration_curve(_forecasts(results)),
    )


def figures(
    results: Sequence[CaseResult], *, action: str | None = None, kind: str | None = None
) -> Figures:
    """With `action` or `kind`, parameters of other actions or other types are not scored."""
    import numpy as np

    def steps(chosen: Callable[[ParameterMark], bool]) -> Rate:
        marks: dict[tuple[int, int], bool] = {}
        for case, result in enumerate(results):
            for mark in filter(chosen, result.parameters):
                if action in (None, mark.action) and kind in (None, mark.type):
                    marks[case, mark.step] = marks.get((case, mark.step), True) and mark.right
        return rate(marks.values())

    talk = [r for r in results if not r.expected]
    commands = [r for r in results if r.expected]
    single = [r for r in commands if len(r.expected) == 1]
    outputs = [r for r in results if r.parsing is not None]
    forecasts = _forecasts(results)
    p50, p95 = np.percentile([r.ms for r in results], [50, 95]) if results else (None, None)
    return Figures(
        cases=len(results),
        no_action_accuracy=rate(r.right for r in talk),
        action_accuracy=rate(r.right for r in commands),
        single_step_accuracy=rate(r.right for r in single),
        multi_step_accuracy=rate(r.right for r in commands if len(r.expected) > 1),
        commands_kept=rate(bool(r.steps) for r in single),
        failures=rate(r.failed for r in results),
        right_parameters=steps(lambda mark: mark.said),
        unsaid_left_out=steps(lambda mark: not mark.said),
        right_destination=steps(lambda mark: mark.said and mark.destination),
        strictly_parsed=rate(r.parsing == "strict" for r in outputs),
        recovered=rate(r.parsing != "unparsed" for r in outputs),
        schema_valid=rate(r.parsing != "unparsed" and not r.failed for r in outputs),
        needless_prompts=rate(r.verdict in ("confirm", "clarify") for r in talk),
        wrong_unasked=rate(r.wrong_unasked for r in results),
        wrong_plan_offered=rate(r.wrong_offered for r in results),
        right_plan_held_back=rate(r.held_back for r in results if r.ready),
        unscored_values=rate(not scored for r in results for _, scored in r.values),
        brier=stats.brier(forecasts),
        brier_skill=stats.brier_skill(forecasts),
        ece=stats.ece(forecasts),
        p50_ms=p50,
        p95_ms=p95,
    )


def _forecasts(results: Sequence[CaseResult]) -> list[tuple[float, bool]]:
    answered = [r for r in results if not r.failed]
    if all(r.confidence is None for r in answered):
        return []
    # Were they left out, a gate could improve its calibration by giving no confidence when unsure.
    return [(0.5 if r.confidence is None else r.confidence, r.right) for r in answered]


def _grouped(
    results: Sequence[CaseResult], names: Callable[[CaseResult], Iterable[str]]
) -> dict[str, list[CaseResult]]:
    groups = defaultdict(list)
    for result in results:
        for name in set(names(result)):
            groups[name].append(result)
    return dict(sorted(groups.items()))
