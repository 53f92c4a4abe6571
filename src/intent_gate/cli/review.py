"""`review`: turn recorded traffic into a labelled dataset."""

from contextlib import suppress
from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from intent_gate.cli.common import ConfigOption, note, open_gate, say
from intent_gate.cli.log import SinceOption, parse_time
from intent_gate.errors import UsageError, suggest

app = typer.Typer()


@app.command()
def review(
    invocation: typer.Context,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The dataset to add to, in place of `replay.labels`."),
    ] = Path("labels.jsonl"),
    kind: Annotated[
        list[str] | None,
        typer.Option(help="Only this: disagreement, rejection, unsure or abstention. Repeatable."),
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="How many to offer.")] = 50,
    since: SinceOption = "30d",
    unsure: Annotated[
        float, typer.Option(min=0, max=1, help="A confidence below this is unsure.")
    ] = 0.8,
    seed: Annotated[int, typer.Option(help="For the sample of abstentions.")] = 0,
    config: ConfigOption = None,
) -> None:
    """Label disagreements, rejections, unsure cases and a sample of abstentions."""
    from intent_gate.cli.labelling import Labeller
    from intent_gate.evaluation.review import KINDS, choose, open_labels

    for name in kind or ():
        if name not in KINDS:
            raise UsageError(f"--kind cannot be `{name}`; {suggest(name, KINDS)}")
    with open_gate(config) as gate:
        if (source := invocation.get_parameter_source("output")) and source.name == "DEFAULT":
            output = gate.config.replay.labels
        entries = gate.journal.entries(newest_first=True, since=parse_time(since, "--since"))
        with open_labels(output, gate.catalog) as labels:
            candidates, redacted = choose(
                entries, labels.seen, kinds=kind or KINDS, limit=limit, unsure=unsure, seed=seed
            )
            if redacted:
                note(f"Left out, because the journal redacted them: {redacted:,}.")
            if not candidates:
                say("There is nothing new to review.")
                return
            try:
                with suppress(EOFError):
                    Labeller(gate.catalog, gate.pipeline.validator, labels).walk(candidates)
            finally:
                say()
                say(f"Rows added to {output}: {labels.added}.")
            if labels.added:
                say(f"Next: intent-gate fit --data {quote(str(output))}")
