"""The figures under the headline, each beside what became of it since the baseline."""

from dataclasses import dataclass

from intent_gate.config.prices import Prices
from intent_gate.evaluation import Assessment, Change, Replay, RunComparison
from intent_gate.evaluation.comparison import (
    ACTION,
    NO_ACTION,
    PARAMETERS,
    RIGHT_PLAN,
    UNASKED,
    UNSAID,
    WRONG_PLAN,
)
from intent_gate.evaluation.cost import cost
from intent_gate.evaluation.diagnosis import is_harm, slowdowns, worst_first
from intent_gate.evaluation.metrics import figures
from intent_gate.report.formats import count, duration, interval, link, percent, shift


@dataclass(frozen=True)
class Tile:
    title: str
    figure: str
    notes: list[str]
    change: str | None = None
    tone: str = "quiet"
    """The colour of the change."""
    shared: str | None = None
    """The figure that the change belongs to, when only some of the cases were compared."""
    link: str | None = None


def tiles(run: Replay, comparison: RunComparison, prices: Prices) -> list[Tile]:
    report, judged = run.report, run.assessment
    before, after = (figures([pair[side] for pair in comparison.pairs]) for side in (0, 1))
    tones = {change.name: tone for change, tone in moved(judged)} if judged else {}

    def shared(figure: str) -> str | None:
        partial = 0 < after.cases < report.cases
        return f"{figure} on the {count(after.cases, 'case')} compared" if partial else None

    def share(title: str, key: str, name: str, *notes: str, result: str | None = None) -> Tile:
        whole, old, new = (getattr(source, key) for source in (report, before, after))
        change = None if old.value is None or new.value is None else shift(new.value - old.value)
        return Tile(
            title=title,
            figure=percent(whole.value),
            notes=[
                f"{interval(whole)} of {count(whole.n)}" if whole.n else "No such cases",
                *notes,
            ],
            change=change,
            tone=tones.get(name, "quiet"),
            shared=shared(percent(new.value)) if change else None,
            link=link(result=result) if result and whole.hits else None,
        )

    unasked = report.wrong_unasked.hits
    newly = len(judged.unasked) if judged and judged.baseline else 0
    unscored = report.unscored_values.hits
    spent = cost((result.usage for result in run.results), prices)
    caveats = [f"{count(unscored, 'value')} not scored"] if unscored else []
    return [
        share("No-action accuracy", "no_action_accuracy", NO_ACTION),
        share("Action accuracy", "action_accuracy", ACTION),
        share("Right parameters", "right_parameters", PARAMETERS, *caveats),
        Tile(
            title="Wrong, run unasked",
            figure=count(unasked),
            notes=[f"of {count(report.cases, 'case')}; {count(report.failures.hits)} failed"],
            change=f"{count(newly)} new" if newly else None,
            tone="bad" if tones.get(UNASKED) == "bad" else "warn",
            link=link(result="unasked") if unasked else None,
        ),
        share("Wrong plan offered", "wrong_plan_offered", WRONG_PLAN, result="offered"),
        share("Right plan held back", "right_plan_held_back", RIGHT_PLAN, result="held_back"),
        share("Unsaid left out", "unsaid_left_out", UNSAID),
        Tile(
            title="Time, p95",
            figure=duration(report.p95_ms),
            notes=[
                f"median {duration(report.p50_ms)}"
                + (f", was {duration(before.p50_ms)}" if before.cases == report.cases else ""),
                *([] if spent.amount is None else [f"1,000 cost {spent}"]),
            ],
            change=f"was {duration(before.p95_ms)}" if before.cases else None,
            tone="warn" if judged and slowdowns(judged) else "quiet",
            shared=shared(duration(after.p95_ms)),
        ),
    ]


def moved(judged: Assessment) -> list[tuple[Change, str]]:
    """Alarms first, then lesser harm, then the rest."""
    alarms = {finding.name for finding in judged.findings if finding.kind in ("fall", "zero")}

    def tone(change: Change) -> str:
        if change.name in alarms:
            return "bad"
        return "warn" if is_harm(change) else "good" if change.fall < 0 else "quiet"

    changes = [change for change in worst_first(judged.changes) if change.lost or change.gained]
    return sorted(((change, tone(change)) for change in changes), key=lambda c: c[1] != "bad")
