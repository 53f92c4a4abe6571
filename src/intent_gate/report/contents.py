"""Everything that the page shows, read from the store."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from intent_gate.bench import MatrixResult
from intent_gate.errors import UsageError
from intent_gate.evaluation import Change, History, Replay, ReplaySummary, compare
from intent_gate.evaluation.assessment import with_evidence
from intent_gate.evaluation.comparison import TimeChange
from intent_gate.evaluation.diagnosis import blind_spot, slowdowns
from intent_gate.evaluation.results import Mistake
from intent_gate.report import cases, charts, comparisons, overview, tasks
from intent_gate.report.headline import Headline, Rating, headline, rating
from intent_gate.report.privacy import withhold
from intent_gate.report.suggestions import QUESTIONS, Suggestion, suggest_rules
from intent_gate.shadow.summary import Summary, summarise

if TYPE_CHECKING:
    from intent_gate.gate import Gate

NIGHTS = 60
"""More points than this run together on a phone."""


@dataclass(frozen=True)
class Contents:
    written: datetime
    headline: Headline
    run: Replay | None
    baseline: Replay | None
    later: tuple[ReplaySummary, Rating] | None
    """The latest run of its job on its dataset, if this one is not."""
    elsewhere: list[tuple[ReplaySummary, Rating]]
    """The latest run of each other job or dataset, if it got worse or raised an alarm."""
    tiles: list[overview.Tile]
    moved: list[tuple[Change, str]]
    """The figures that moved, the worst first, each with its colour."""
    slowdowns: list[TimeChange]
    blind_spot: str | None
    trend: charts.Trend | None
    comparisons: list[comparisons.SetupComparison]
    task_tables: list[tasks.TaskTable]
    shapes: list[tuple[Mistake, int]]
    shadow: Summary | None
    suggestions: list[Suggestion]
    cases: list[cases.CaseRow]
    withheld: int
    """How many cases lost their words to the privacy settings."""


def gather(gate: "Gate", run_id: int | None, matrix: MatrixResult | None) -> Contents:
    prices = gate.config.prices
    found = [] if matrix is None else comparisons.of_matrix(matrix, prices)
    database = gate.database
    run = baseline = trend = later = None
    comparison = compare((), ())
    finished: list[ReplaySummary] = []
    withheld = 0
    if database is not None or run_id is not None:
        history = History.of(gate)
        finished = [summary for summary in history.runs() if summary.finished_at]
        if finished or run_id is not None:
            run = history.get(run_id)
            if run.finished_at is None:
                raise UsageError(f"run {run.id} has not finished; `intent-gate replay` resumes it")
            baseline = _baseline(history, run, finished)
            if baseline is not None and run.assessment is not None:
                # From the cases, so that a run stored by an earlier version gets today's figures.
                comparison = compare(baseline.results, run.results)
                judged = with_evidence(run.assessment, run, comparison)
                run = run.model_copy(update={"assessment": judged})
                finished = [run if other.id == run.id else other for other in finished]
            later = run.superseded_by(finished)
            trend = charts.trend(_nights(run, baseline, finished), run, baseline)
            found += comparisons.of_store(history, run, finished, prices)
            run, withheld = withhold(run, gate.config.journal, gate.catalog)
    compared = run.assessment if run and run.assessment and run.assessment.baseline else None
    return Contents(
        written=datetime.now(UTC),
        headline=headline(run, finished, stored=database is not None),
        run=run,
        baseline=baseline,
        elsewhere=_elsewhere(run, finished) if run else [],
        later=(later, rating(later)) if later else None,
        tiles=overview.tiles(run, comparison, prices) if run and not run.broken else [],
        moved=overview.moved(compared) if compared else [],
        slowdowns=slowdowns(compared) if compared else [],
        blind_spot=blind_spot(compared, gate.config.replay.false_alarms) if compared else None,
        trend=trend,
        comparisons=found,
        task_tables=[] if matrix is None else tasks.tables(matrix, prices),
        shapes=Counter(r.shape for r in run.results if r.shape).most_common() if run else [],
        shadow=None if database is None else summarise(database),
        suggestions=[] if database is None else _suggestions(gate),
        cases=cases.rows(run, comparison) if run else [],
        withheld=withheld,
    )


def _suggestions(gate: "Gate") -> list[Suggestion]:
    questions = gate.journal.entries(
        mode="enforce", verdict="confirm", newest_first=True, limit=QUESTIONS
    )
    return suggest_rules(questions, gate.components.policy.current)


def _baseline(history: History, run: Replay, finished: list[ReplaySummary]) -> Replay | None:
    """The one that it was judged against, unless that has been unpinned and pruned since."""
    id = run.assessment.baseline if run.assessment else None
    return history.get(id) if any(summary.id == id for summary in finished) else None


def _nights(
    run: Replay, baseline: Replay | None, finished: list[ReplaySummary]
) -> list[ReplaySummary]:
    """Oldest first, up to the run. A swapped model's line starts at the baseline that it had."""
    own = [s for s in finished if (s.job, s.dataset) == (run.job, run.dataset)]
    nights = own[[s.id for s in own].index(run.id) :][:NIGHTS]
    if baseline is not None and all(s.id != baseline.id for s in nights):
        nights.append(baseline)
    return sorted(nights, key=lambda summary: summary.id or 0)


def _elsewhere(run: Replay, finished: list[ReplaySummary]) -> list[tuple[ReplaySummary, Rating]]:
    latest = {(summary.job, summary.dataset): summary for summary in reversed(finished)}
    del latest[run.job, run.dataset]
    return [(s, rating(s)) for s in latest.values() if rating(s).harm]
