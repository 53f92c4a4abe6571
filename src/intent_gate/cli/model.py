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
def pull(as_json: JsonOption = False, config: ConfigOption = None) -> None:
    """Download and convert the language model and the screen's encoder."""
    from intent_gate.models.encoder import fetch_encoder
    from intent_gate.models.prepare import prepare

    settings = load_config(config)
    files: dict[str, str | None] = {"model": None, "encoder": None}
    with progress_bars() as progress:
        if settings.screen.level != "off":
            network, _ = fetch_encoder(downloads=settings.downloads, progress=progress)
            files["encoder"] = str(network)
        if settings.model is not None and settings.model.url is None:
            files["model"] = str(prepare(settings, progress))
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
    from intent_gate.screen.probing import write_probe

    with progress_bars() as progress:
        write_probe(load_config(config), output, rows, progress)
    if as_json:
        say_json({"output": output})
    else:
        say(str(output))
