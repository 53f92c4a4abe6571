"""`model pull` and `model probe`."""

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
)

app = typer.Typer(name="model", help="Prepare models ahead of time.", no_args_is_help=True)


@app.command()
def pull(
    download_only: Annotated[
        bool, typer.Option("--download-only", help="Convert nothing, and so need no llama.cpp.")
    ] = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Download and convert the language model, and check the reader's files."""
    from intent_gate.models.prepare import download, prepare
    from intent_gate.reader import weights

    settings = load_config(config)
    files: dict[str, str | None] = {"model": None, "encoder": None}
    with progress_bars() as progress:
        if settings.screen.level != "off":
            weights.Manifest.checked(weights.FOLDER)
            files["encoder"] = str(weights.FOLDER / weights.FILES[0])
        if settings.model is not None and settings.model.url is None:
            files["model"] = str((download if download_only else prepare)(settings, progress))
    if as_json:
        say_json(files)
    elif not any(files.values()):
        note("nothing to pull: the screen is off, and no model runs in this process")
    else:
        for part, file in files.items():
            if file:
                say(f"{part:<7}  {file}")


@app.command()
def probe(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .npz file to write.")],
    rows: Annotated[int, typer.Option(min=100, help="How many bundled rows to fit on.")] = 4000,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Fit the screen's probe for the config's model, as the bundled probes were made."""
    from intent_gate.route.probing import write_probe

    with progress_bars() as progress:
        write_probe(load_config(config), output, rows, progress)
    if as_json:
        say_json({"output": output})
    else:
        say(str(output))
