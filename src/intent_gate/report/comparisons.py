"""Set-ups that answered the same cases: with and without the gate, and against their time."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from intent_gate.bench import MatrixResult
from intent_gate.config.prices import Prices
from intent_gate.evaluation import (
    ACTION,
    NO_ACTION,
    CaseResult,
    Change,
    Figures,
    History,
    Rate,
    Replay,
    ReplaySummary,
    compare,
)
from intent_gate.evaluation.cost import Cost, cost
from intent_gate.report.charts import Scatter, scatter
from intent_gate.report.formats import count, moment

_ALONE = {"raw": "raw completion", "chat": "chat template", "schema": "held to a schema"}


@dataclass(frozen=True)
class Setup:
    name: str
    how: str
    model: Hashable
    """The same for setups that differ only in what stands around the model."""
    gated: bool
    figures: Figures
    results: Sequence[CaseResult]
    cost: Cost
    peak_bytes: int | None = None
    recommended: bool = False

    @property
    def accuracy(self) -> Rate:
        """The lower of the two, so that neither silence nor eagerness scores."""
        both = self.figures.no_action_accuracy, self.figures.action_accuracy
        return min((rate for rate in both if rate.n), key=lambda rate: rate.value or 0)


@dataclass(frozen=True)
class Pairing:
    gated: Setup
    alone: list[tuple[Setup, Change | None, Change | None]]
    """Each with what the gate does to its no-action accuracy, and to its action accuracy."""


@dataclass(frozen=True)
class SetupComparison:
    source: str
    setups: list[Setup]
    """The fastest first."""
    pairings: list[Pairing]
    chart: Scatter | None
    left_out: list[str]


def of_matrix(matrix: MatrixResult, prices: Prices) -> list[SetupComparison]:
    comparisons = []
    for suite in dict.fromkeys(name for cell in matrix.cells for name in cell.suites):
        setups = [
            Setup(
                name=", ".join(filter(None, (cell.model, cell.quantization, cell.decoding))),
                how=f"alone, {how}" if (how := _ALONE.get(cell.pipeline)) else "with the gate",
                model=(cell.model, cell.quantization, cell.decoding),
                gated=cell.pipeline == "gate",
                figures=scored.figures,
                results=scored.results,
                cost=cost((result.usage for result in scored.results), prices),
                peak_bytes=cell.peak_bytes,
                recommended=cell.label == matrix.recommendation.cell,
            )
            for cell in matrix.cells
            if (scored := cell.suites.get(suite)) and scored.results
        ]
        source = f"Benchmark “{matrix.name}”, {suite} suite · {moment(matrix.finished_at)}"
        unfinished = [c.label for c in matrix.cells if c.error and suite not in c.suites]
        comparisons.append(_comparison(f"{source} · {matrix.machine}", setups, unfinished))
    return comparisons


def of_store(
    history: History, run: Replay, finished: list[ReplaySummary], prices: Prices
) -> list[SetupComparison]:
    """The latest sound run of each job on the very cases of this one, screened and not."""
    latest = {
        (summary.job, summary.fingerprints.get("screen") != "off"): summary
        for summary in (*reversed(finished), run)
        if not summary.unusable and summary.fingerprints["dataset"] == run.fingerprints["dataset"]
    }
    if len(latest) < 2:
        return []
    results = {summary.id: history.get(summary.id).results for summary in latest.values()}
    setups = [
        Setup(
            name=job,
            how=f"{'with the gate' if gated else 'alone, screen off'} (run {summary.id})",
            # Beside a planner, the gate's own model only serves the screen.
            model=(job, summary.fingerprints.get("planner") or summary.fingerprints.get("model")),
            gated=gated,
            figures=summary.figures,
            results=results[summary.id],
            cost=cost((result.usage for result in results[summary.id]), prices),
        )
        for (job, gated), summary in latest.items()
        if summary.figures
    ]
    return [
        _comparison(f"Stored replays of {run.dataset} · {count(run.cases, 'case')}", setups, [])
    ]


def _comparison(source: str, setups: list[Setup], left_out: list[str]) -> SetupComparison:
    pairings = []
    for gated in (setup for setup in setups if setup.gated):
        alone = []
        for other in (e for e in setups if not e.gated and e.model == gated.model):
            changes = compare(other.results, gated.results).changes
            alone.append((other, changes.get(NO_ACTION), changes.get(ACTION)))
        if alone:
            pairings.append(Pairing(gated, alone))
    ranked = sorted(setups, key=lambda setup: setup.figures.p95_ms or 0)
    chart = scatter([(e.figures.p95_ms or 0, e.accuracy) for e in ranked]) if ranked else None
    return SetupComparison(source, ranked, pairings, chart, left_out)
