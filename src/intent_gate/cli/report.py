"""`report`: the gate's health and its evidence, as one HTML file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intent_gate.cli.common import ConfigOption, JsonOption, open_gate, say, say_json

if TYPE_CHECKING:
    from intent_gate.report.verify import Verification

app = typer.Typer()

DEFAULT_OUTPUT = Path("report.html")


@app.command()
def report(
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help=f"By default, {DEFAULT_OUTPUT}."),
    ] = None,
    run: Annotated[
        int | None, typer.Option(metavar="RUN", help="By default, the last replay to finish.")
    ] = None,
    matrix: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Add the results of `intent-gate bench`.")
    ] = None,
    check: Annotated[
        bool,
        typer.Option(
            "--verify",
            help="Recompute the figures from the stored cases, and exit 1 if any differs. "
            "A page is written only if none does and --output is given.",
        ),
    ] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Write one HTML file that says whether the gate is healthy, and what changed."""
    from intent_gate.bench import load_matrix
    from intent_gate.evaluation import History
    from intent_gate.report import write_report
    from intent_gate.report.verify import verify

    verified = None
    with open_gate(config, model=None) as gate:
        if check:
            history = None if matrix and gate.database is None else History.of(gate)
            verified = verify(history, load_matrix(matrix) if matrix else None)
            output = None if verified.mismatches else output
        else:
            output = output or DEFAULT_OUTPUT
        if output is not None:
            write_report(gate, output, run=run, matrix=matrix)
    if json:
        say_json({"output": output, "verified": verified and verified.model_dump(mode="json")})
    else:
        if verified:
            _say_verified(verified)
        if output:
            say(f"Wrote {output}")
    if verified and verified.mismatches:
        raise typer.Exit(1)


def _say_verified(verified: "Verification") -> None:
    from intent_gate.report.formats import count

    for m in verified.mismatches:
        say(f"{m.where}: {m.figure} is stored as {m.stored}, but its cases give {m.recomputed}")
    for what in verified.unchecked:
        say(f"Not checked: {what}")
    if not verified.figures:
        say("There is nothing to verify: no replay has finished.")
        return
    sources = count(verified.runs, "run")
    if verified.suites:
        sources += f" and {count(verified.suites, 'matrix suite')}"
    outcome = f"{len(verified.mismatches):,} differ" if verified.mismatches else "all agree"
    say(f"Recomputed {verified.figures:,} figures of {sources}: {outcome}.")
