"""What the commands share: options, opening a gate, and the two output streams.

Command modules import only this at their top, and the library inside each command, so that
`--help` stays instant.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer

from intent_gate.progress import Progress
from intent_gate.text import printable

if TYPE_CHECKING:
    from intent_gate.config import Config
    from intent_gate.gate import Gate

LOCAL_CONFIG = Path("gate.yaml")
SECONDS_PER_LINE = 15


def _or_local(path: Path | None) -> Path | None:
    if path is None and LOCAL_CONFIG.exists():
        note(f"using ./{LOCAL_CONFIG}")
        return LOCAL_CONFIG
    return path


ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        "-c",
        envvar="INTENT_GATE_CONFIG",
        callback=_or_local,
        metavar="FILE",
        help="The config file. By default ./gate.yaml if it exists, or else the bundled set-up.",
        show_default=False,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def load_config(path: Path | None, **overrides: Any) -> "Config":
    from intent_gate.config import Config

    return Config.load(path, **overrides)


def open_gate(path: Path | None, **overrides: Any) -> "Gate":
    from intent_gate.gate import Gate

    return Gate.from_config(path, **overrides)


def say(line: str = "") -> None:
    """One line of a result. Whatever text is in it cannot drive the terminal."""
    typer.echo(printable(line))


def note(line: str) -> None:
    """One line that is not a result."""
    typer.echo(printable(line), err=True)


def say_json(value: Any) -> None:
    """A pydantic model or plain data, as one line of ASCII JSON."""
    data = value.model_dump(mode="json") if hasattr(value, "model_dump") else value
    typer.echo(json.dumps(data, default=str, allow_nan=False))


def megabytes(size: float) -> str:
    return f"{size / 2**20:,.0f} MB"


def say_table(header: list[str], rows: list[list[str]]) -> None:
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Progress on stderr: bars on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
        shown: dict[str, tuple[float, int]] = {}

        def line(task: str, done: int, total: int) -> None:
            then, so_far = shown.get(task, (0, None))
            is_due = total and (done == total or monotonic() - then >= SECONDS_PER_LINE)
            if so_far is None or (is_due and done != so_far):
                shown[task] = monotonic(), done
                note(f"{task}: {done:,} of {total:,}" if total else task)

        yield line
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bars

    bars = Bars(console=Console(stderr=True), transient=True, redirect_stdout=False)
    tasks: dict[str, Any] = {}

    def bar(task: str, done: int, total: int) -> None:
        if task not in tasks:
            for earlier in tasks.values():  # one with no total would otherwise pulse for ever
                bars.update(earlier, visible=False)
            tasks[task] = bars.add_task(escape(printable(task)))
        bars.update(tasks[task], completed=done, total=total or None, visible=True)

    with bars:
        yield bar


def log_to_stderr() -> None:
    """For the commands that keep running: the library's events, as JSON lines."""
    import logging

    import structlog

    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
