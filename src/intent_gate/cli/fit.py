"""`fit`: from the catalog, or from labelled traffic too."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    open_gate,
    progress_bars,
    say,
    say_json,
    say_table,
)
from intent_gate.errors import UsageError

if TYPE_CHECKING:
    from intent_gate.evaluation.learning import Learning

app = typer.Typer()

_COMPARED = {"no_action_accuracy": "no-action accuracy", "action_accuracy": "action accuracy"}


@app.command()
def fit(
    data: Annotated[
        Path | None, typer.Option(help="Labelled traffic to learn from, as `review` writes it.")
    ] = None,
    dataset: Annotated[
        Path | None,
        typer.Option(help="The cases that must not get worse. By default, the replay's."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Keep what --data teaches even if the replay is worse.")
    ] = False,
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Undo the latest `fit --data`.")
    ] = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Fit the screen now, instead of on first use. Exit 1 if --data makes the replay worse."""
    from intent_gate.catalog import read_cases
    from intent_gate.evaluation import Dataset
    from intent_gate.evaluation.learning import learn, roll_back

    if (rollback and data) or (data is None and (dataset or force)):
        raise UsageError("--dataset and --force go with --data, and --rollback goes alone")
    with open_gate(config, store=None) as gate, progress_bars() as progress:
        components = gate.components
        if data is not None:
            rows = read_cases(data, components.catalog)
            if dataset is None:
                cases = Dataset.default(components.config, components.catalog)
            else:
                cases = Dataset.load(dataset, components.catalog)
            learning = learn(components, rows, cases, force=force, progress=progress)
        else:
            undone = roll_back(components) if rollback else None
            gate.warm(progress)
    if data is not None:
        _show(learning, as_json)
        raise typer.Exit(0 if learning.promoted or not learning.added else 1)
    screen, count = components.conditions()["screen"].detail, len(components.traffic)
    if as_json:
        say_json({"screen": screen, "learned_rows": count, "undone": undone})
        return
    say(f"screen: {screen}; {count} rows learned from traffic")
    if undone:
        say(f"The rows that were rolled back are in {undone}.")


def _show(learning: "Learning", as_json: bool) -> None:
    runs = {"before": learning.before, "after": learning.after}
    figures = {when: run.figures for when, run in runs.items() if run and run.figures}
    if as_json:
        counts = {key: getattr(learning, key) for key in ("added", "held_out", "promoted", "worse")}
        say_json(counts | {w: f.model_dump(include=set(_COMPARED)) for w, f in figures.items()})
        return
    if learning.held_out:
        say(f"{learning.held_out} rows were left out, because the replay has them too.")
    if not learning.added:
        say("There is nothing new to learn.")
        return
    rows = [
        [name, *(str(getattr(f, key)) for f in figures.values())] for key, name in _COMPARED.items()
    ]
    say_table(["", *figures], rows)
    for line in (*(learning.after.notes if learning.after else ()), *learning.worse):
        say(line)
    if learning.promoted:
        say(f"Learned {learning.added} rows. Gates use them from their next start.")
    else:
        say("Nothing was changed, because the replay got worse. --force overrules that.")
