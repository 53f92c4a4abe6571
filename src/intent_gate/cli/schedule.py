"""`schedule`: the nightly job in a process of its own."""

import os
import signal
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    log_to_stderr,
    open_gate,
    progress_bars,
    say,
    say_json,
)
from intent_gate.errors import UsageError

if TYPE_CHECKING:
    from intent_gate.nightly import Nightly, NightlyResult

app = typer.Typer()

NICENESS = 10


@app.command()
def schedule(
    once: Annotated[
        bool, typer.Option("--once", help="Run now. Exit 1 on drift, or if broken or skipped.")
    ] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Replay on the config's cron line, and raise the alarm on drift."""
    if json and not once:
        raise UsageError("--json prints the result of --once; the scheduler's log is JSON already")
    # First, because on Linux a thread keeps the priority that it started with.
    os.setpriority(os.PRIO_PROCESS, 0, max(NICENESS, os.getpriority(os.PRIO_PROCESS, 0)))
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda received, _: sys.exit(128 + received if once else 0))

    from intent_gate.evaluation import Planner
    from intent_gate.nightly.scheduler import Standalone

    if not (once and sys.stderr.isatty()):  # a person gets the same in plain words
        log_to_stderr()
    # What a planner prints must not get into the results.
    with open_gate(config) as gate, redirect_stdout(sys.stderr):
        if planner := gate.config.nightly.planner:
            sys.path.insert(0, str(Path.cwd()))  # as `python -m` does
            Planner.load(planner)  # a misspelt name should not wait for the night
        nightly = Standalone(gate, config)
        if not once:
            with nightly:
                while True:
                    time.sleep(3600)
        result = _run(nightly)
    if json:
        say_json(result)
    else:
        for line in result.text.splitlines():
            say(line)
    if result.status not in ("healthy", "no_baseline"):
        raise typer.Exit(1)


def _run(nightly: "Nightly") -> "NightlyResult":
    from concurrent.futures import ThreadPoolExecutor

    # In another thread, so that a signal ends the run between cases and not inside one.
    with progress_bars() as progress, ThreadPoolExecutor(1) as pool:
        try:
            result = pool.submit(nightly.run, progress).result()
        finally:
            nightly.stop()
    assert result is not None
    return result
