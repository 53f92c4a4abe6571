"""`bench`."""

from pathlib import Path
from typing import Annotated

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    load_config,
    note,
    progress_bars,
    say,
    say_json,
    say_table,
)

app = typer.Typer()


@app.command()
def bench(
    file: Annotated[Path, typer.Argument(help="The matrix, in YAML.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="By default, ./NAME-results."),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Run every case again instead of resuming.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the files and list the cells. Run nothing.")
    ] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Compare models, quantizations, decodings and pipelines. Exit 1 if a cell did not finish."""
    from intent_gate.bench.markdown import markdown
    from intent_gate.bench.runner import Bench

    folder = output or Path(f"{file.stem}-results")
    matrix = Bench(file, load_config(config), folder)
    for line in matrix.syllabus.notes:
        note(line)
    if dry_run:
        header = ["cell", "suites", "done", "cases"]
        counts = [(cell, *matrix.count(cell)) for cell in matrix.cells]
        rows = [(c.label, c.suites, 0 if fresh else done, total) for c, done, total in counts]
        if json:
            for row in rows:
                say_json(dict(zip(header, row, strict=True)))
        else:
            say_table(header, [[c, ", ".join(s), str(d), str(n)] for c, s, d, n in rows])
        return

    with progress_bars() as progress:
        result = matrix.run(fresh=fresh, progress=progress)
    note(f"results are in {folder}")
    if json:
        say_json(result)
    else:
        for line in markdown(result):
            say(line)
    if any(cell.error for cell in result.cells):
        raise typer.Exit(1)
