"""Everything that the page shows, read from the store."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from intent_gate.bench import MatrixResult
from intent_gate.errors import UsageError
from intent_gate.evaluation import History, Replay, ReplaySummary
from intent_gate.evaluation.results import Mistake
from intent_gate.report import cases, charts, comparisons
from intent_gate.report.headline import Headline, headline, standing
from intent_gate.report.privacy import withhold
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
    elsewhere: list[tuple[ReplaySummary, str]]
    """The latest run of each other job or dataset, if it raised an alarm, and which."""
    trend: charts.Trend | None
    comparisons: list[comparisons.SetupComparison]
    shapes: list[tuple[Mistake, int]]
    shadow: Summary | None
    cases: list[cases.CaseRow]
    withheld: int
    """How many cases lost their words to the privacy settings."""


def gather(gate: "Gate", run_id: int | None, matrix: MatrixResult | None) -> Contents:
    found = [] if matrix is None else comparisons.of_matrix(matrix)
    database = gate.database
    run = baseline = trend = None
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
            trend = charts.trend(_nights(run, baseline, finished), run, baseline)
            found += comparisons.of_store(history, run, finished)
            run, withheld = withhold(run, gate.config.journal, gate.catalog)
    return Contents(
        written=datetime.now(UTC),
        headline=headline(run, stored=database is not None),
        run=run,
        baseline=baseline,
        elsewhere=_elsewhere(run, finished) if run else [],
        trend=trend,
        comparisons=found,
        shapes=Counter(r.shape for r in run.results if r.shape).most_common() if run else [],
        shadow=None if database is None else summarise(database),
        cases=cases.rows(run, baseline) if run else [],
        withheld=withheld,
    )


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


def _elsewhere(run: Replay, finished: list[ReplaySummary]) -> list[tuple[ReplaySummary, str]]:
    latest = {(summary.job, summary.dataset): summary for summary in reversed(finished)}
    del latest[run.job, run.dataset]
    return [(s, standing(s).word) for s in latest.values() if standing(s).alarm]
