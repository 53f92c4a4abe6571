"""The `intent-gate` command. Exit 0: done; 1: a check failed or drift; 2: bad input or set-up."""

import sys
from importlib import import_module

import typer

from intent_gate.errors import GateError

# Each of these modules has a Typer `app` that holds its commands, or a named group of them.
_MODULES = (
    "setup",
    "decide",
    "chat",
    "approvals",
    "policy",
    "log",
    "shadow",
    "replay",
    "schedule",
    "learn",
    "bench",
    "report",
    "model",
)

app = typer.Typer(
    help="Keep a small model from inventing actions, and let nothing run that is not permitted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in _MODULES:
    try:  # TEMPORARY while the modules are being written
        _commands = import_module(f"intent_gate.cli.{_name}").app
    except ModuleNotFoundError:
        continue
    app.add_typer(_commands)


def main() -> None:
    try:
        app(prog_name="intent-gate")
    except GateError as error:
        typer.echo(str(error), err=True)
        sys.exit(2)
