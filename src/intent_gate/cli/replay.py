"""`replay`, `runs` and `baseline`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    load_config,
    note,
    open_gate,
    progress_bars,
    say,
    say_json,
    say_table,
)

if TYPE_CHECKING:
    from intent_gate.evaluation import Assessment, Figures, Rate, Replay, ReplaySummary

app = typer.Typer()
baseline = typer.Typer(help="Choose what replays are compared with.", no_args_is_help=True)
app.add_typer(baseline, name="baseline")

_RATES = {
    "no_action_accuracy": "no-action accuracy",
    "action_accuracy": "action accuracy",
    "failures": "failures",
    "right_parameters": "right parameters",
    "unsaid_left_out": "unsaid parameters left out",
    "right_destination": "right destination",
    "unscored_values": "values not scored",
    "strictly_parsed": "strictly parsed",
    "recovered": "parsed after recovery",
    "schema_valid": "schema-valid",
    "needless_prompts": "needless prompts",
    "wrong_unasked": "wrong actions run unasked",
    "wrong_plan_offered": "wrong plans offered",
    "right_plan_held_back": "right plans held back",
}
_SLICE_COLUMNS = {
    "no_action_accuracy": "no action",
    "action_accuracy": "action",
    "right_parameters": "parameters",
}


@app.command()
def replay(
    dataset: Annotated[
        Path | None,
        typer.Option(help="JSON Lines or CSV. By default `replay.dataset`, or the curated set."),
    ] = None,
    planner: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="Ask your own planner, not the gate's model."),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start again instead of resuming an unfinished run.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 when there is no baseline, too.")
    ] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Score a dataset and compare it with the baseline. Exit 1 on drift or a broken run."""
    from intent_gate.evaluation import Dataset, Planner, assess, run_replay

    # With a planner, nothing but the full screen has a use for the gate's model.
    unused = {"model": None} if planner and load_config(config).screen.level != "full" else {}
    # What a planner prints must not get into the results.
    with open_gate(config, **unused) as gate, redirect_stdout(sys.stderr):
        cases = None if dataset is None else Dataset.load(dataset, gate.catalog)
        if planner is not None:
            sys.path.insert(0, str(Path.cwd()))  # as `python -m` does
        own = None if planner is None else Planner.load(planner)
        with progress_bars() as progress:
            run = run_replay(gate, cases, planner=own, resume=not fresh, progress=progress)
        assessment = assess(gate, run, config_path=config)
    if json:
        say_json(_document(run, assessment))
    else:
        _say_report(run)
        _say_assessment(assessment)
    if assessment.status not in (("healthy",) if strict else ("healthy", "no_baseline")):
        raise typer.Exit(1)


@app.command()
def runs(
    run: Annotated[int | None, typer.Argument(help="Show this run and its wrong cases.")] = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """List the stored replays, or show one."""
    from intent_gate.evaluation import History
    from intent_gate.evaluation.alarm import describe

    with open_gate(config) as gate:
        history = History.of(gate)
        stored = history.runs()
        found = stored if run is None else history.get(run)
    if isinstance(found, list):
        if json:
            for summary in found:
                say_json(summary)
        else:
            header = ["run", "started", "job", "dataset", "no action", "action", "status", ""]
            say_table(header, [_listed(summary) for summary in found])
    elif json:
        results = [result.model_dump(mode="json") for result in found.results]
        say_json({**_document(found, found.assessment), "results": results})
    else:
        _say_report(found)
        for result in found.results:
            if result.shape is not None:
                say(f"[{result.shape}] {describe(result)}")
            elif result.held_back:
                say(f"[held_back] {describe(result)}")
        say()
        if found.assessment is not None:
            _say_assessment(found.assessment, found.superseded_by(stored), bool(found.pinned_at))
        else:
            say(f"Run {found.id} has {len(found.results)} of {found.cases} cases, and no verdict.")


@baseline.command()
def pin(
    run: Annotated[int | None, typer.Argument(help="By default, the last to finish.")] = None,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Make a run the baseline of its job on its dataset."""
    from intent_gate.evaluation import History
    from intent_gate.evaluation.drift import below_floors

    with open_gate(config) as gate:
        pinned = History.of(gate).pin(run)
    for low in below_floors(pinned.report, gate.config.replay.floors):
        note(
            f"{low.detail}. Runs like it raise an alarm unless `replay.floors.{low.name}` is lower."
        )
    if json:
        say_json(pinned.model_dump(mode="json", exclude={"results"}))
    else:
        say(f"Run {pinned.id} is now the baseline of {pinned.job} on {pinned.dataset}.")


def _document(run: "Replay", assessment: "Assessment | None") -> dict[str, Any]:
    return {
        **run.report.model_dump(mode="json"),
        "run": run.model_dump(mode="json", exclude={"results", "figures", "assessment"}),
        "assessment": assessment and assessment.model_dump(mode="json"),
    }


def _say_report(run: "Replay") -> None:
    """The slices first and the verdict last, where a terminal leaves the eye."""
    if not run.results:
        return
    report = run.report
    _say_slices("action", report.by_action)
    _say_slices("category", report.by_category)
    _say_slices("parameter type", report.by_parameter_type)
    rows = [[label, str(getattr(report, name))] for name, label in _RATES.items()]
    calibrated = report.brier is not None
    rows += [
        [
            "Brier score, ECE",
            f"{report.brier:.3f}, {report.ece:.3f}" if calibrated else "unmeasured",
        ],
        ["time: p50, p95", f"{report.p50_ms:,.0f} ms, {report.p95_ms:,.0f} ms"],
    ]
    say_table([f"{report.cases} cases", "share (95% interval)"], rows)
    say()


def _say_slices(title: str, slices: "dict[str, Figures]") -> None:
    columns = [key for key in _SLICE_COLUMNS if any(getattr(f, key).n for f in slices.values())]
    rows = [
        [name, *(_cell(getattr(f, key)) for key in columns), *_tail(f)]
        for name, f in slices.items()
    ]
    if rows:
        header = [_SLICE_COLUMNS[key] for key in columns]
        say_table([f"by {title}", *header, "failed", "unasked", "p95 ms"], rows)
        say()


def _tail(figures: "Figures") -> list[str]:
    return [str(figures.failures.hits), str(figures.wrong_unasked.hits), f"{figures.p95_ms:,.0f}"]


def _cell(rate: "Rate") -> str:
    if rate.value is None:
        return "-"
    return f"{rate.value:4.0%} ({rate.low:.0%}-{rate.high:.0%}) of {rate.n}"


def _say_assessment(
    assessment: "Assessment", later: "ReplaySummary | None" = None, is_pinned: bool = False
) -> None:
    """Once it is pinned, or there is a `later` run, the advice to pin this one is out of date."""
    from intent_gate.evaluation.alarm import ACCEPT

    for line in assessment.text.splitlines():
        if not ((later or is_pinned) and line.startswith(ACCEPT)):
            say(line)
    if is_pinned:
        say("This run has since been pinned as the baseline.")
    if later:
        say(f"This is an earlier run. The latest of its job on its dataset is run {later.id}.")


def _listed(run: "ReplaySummary") -> list[str]:
    from intent_gate.evaluation import diagnose

    scored = run.figures
    rates = [scored.no_action_accuracy, scored.action_accuracy] if scored else [None, None]
    status = diagnose(run.assessment) if run.assessment else "broken" if run.broken else "finished"
    if run.pinned_at and status == "no_baseline":  # it has become the one that it lacked
        status = "finished"
    return [
        str(run.id),
        f"{run.started_at.astimezone():%Y-%m-%d %H:%M}",
        run.job,
        run.dataset,
        *(f"{rate.value:.1%}" if rate and rate.n else "-" for rate in rates),
        status.replace("_", " ") if run.finished_at else "unfinished",
        "baseline" if run.pinned_at else "",
    ]
