"""`init`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from intent_gate.cli.common import LOCAL_CONFIG, JsonOption, note, say, say_json
from intent_gate.errors import UsageError

app = typer.Typer()

_STARTER = (LOCAL_CONFIG.name, "catalog.yaml", "policy.yaml", "dataset.jsonl")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write.")] = Path(),
    as_json: JsonOption = False,
) -> None:
    """Write a config, catalog, policy and dataset to edit."""
    from intent_gate.paths import BUNDLED

    files = [folder / name for name in _STARTER]
    # The four refer to each other, so a part of the set beside older files would not work.
    if taken := [str(file) for file in files if os.path.lexists(file)]:
        raise UsageError(f"already there: {', '.join(taken)}\n  help: name an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        with file.open("xb") as new:
            new.write((BUNDLED / "configs" / "starter" / file.name).read_bytes())
    if as_json:
        say_json({"files": [str(file) for file in files]})
        return
    for file in files:
        say(str(file))
    option = "" if files[0] == LOCAL_CONFIG else f" --config {shlex.quote(str(files[0]))}"
    note(f'now try: intent-gate plan{option} "turn off the kitchen lights"')
