"""The `intent-gate` command. Exit 0: done; 1: a check failed or drift; 2: bad input or set-up."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from intent_gate.cli.common import note, say
from intent_gate.errors import GateError

# Each of these modules has a Typer `app` that holds its commands, or a named group of them.
_MODULES = (
    "setup",
    "doctor",
    "decide",
    "chat",
    "approvals",
    "serve",
    "policy",
    "log",
    "shadow",
    "replay",
    "schedule",
    "review",
    "catalog",
    "fit",
    "bench",
    "report",
    "model",
)

_BROKEN_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # Typer would exit with 1, which here means that a check failed. What is still in the
            # buffer must go somewhere, or Python complains as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(_BROKEN_PIPE) from None
        return result


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"intent-gate {version('intent-gate')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Keep a small model from inventing actions, and let nothing run that is not permitted."""


for _name in _MODULES:
    app.add_typer(import_module(f"intent_gate.cli.{_name}").app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every locale has every letter
    try:
        app(prog_name="intent-gate")
    except GateError as error:
        for line in str(error).split("\n"):
            note(line)
        sys.exit(2)
    except OSError as error:
        note(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(2)
