"""`serve` and `token`: the gate over HTTP, and who may call it."""

import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    load_config,
    log_to_stderr,
    note,
    open_gate,
    progress_bars,
    say,
    say_json,
    say_table,
)
from intent_gate.errors import UsageError

if TYPE_CHECKING:
    from fastapi import FastAPI

    from intent_gate.gate import Gate
    from intent_gate.service.tokens import Tokens

app = typer.Typer()
group = typer.Typer(help="Say who may call the service.", no_args_is_help=True)
app.add_typer(group, name="token")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The program or person who holds it.")]


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8377,
    workers: Annotated[int, typer.Option(min=1, help="Processes, each with its own model.")] = 1,
    config: ConfigOption = None,
) -> None:
    """Serve the gate and its inbox over HTTP."""
    for number in (signal.SIGTERM, signal.SIGINT):  # a server raises it again once it has stopped
        signal.signal(number, lambda *_: sys.exit(0))
    try:
        from intent_gate.service import server
        from intent_gate.service.app import create_app
    except ImportError as error:
        extra = 'In the intent-gate checkout, run: pip install ".[serve]"'
        raise UsageError(f"`serve` needs an extra, for {error.name}. {extra}") from None

    with _tokens(config) as tokens:
        if not tokens.callers():
            note("Nobody has a token yet. Add one with: intent-gate token add NAME --role client")
    with server.bind(host, port) as listener:
        if not server.is_loopback(listener):
            note("Other machines can connect, and tokens travel in the clear: put TLS in front.")
        app = partial(_worker, config, listener)
        if workers > 1:  # a fault is reported once, and what they share is in the cache
            with _warm_gate(config) as gate:
                create_app(gate)
        server.run(app, listener, workers)


def _worker(config: Path | None, listener: socket.socket) -> "FastAPI":
    from intent_gate.service import server
    from intent_gate.service.app import create_app

    log_to_stderr()
    address = server.address(listener)
    app = create_app(_warm_gate(config), address)
    listener.listen()  # whoever reads the next line may connect at once
    note(f"Serving on {address}")
    return app


def _warm_gate(config: Path | None) -> "Gate":
    gate = open_gate(config)
    with progress_bars() as progress:
        gate.warm(progress)
    return gate


@group.command()
def add(
    name: Name,
    role: Annotated[
        Literal["client", "approver"], typer.Option(help="A client asks; an approver answers.")
    ],
    may_confirm: Annotated[
        bool,
        typer.Option("--may-confirm", help="Let a yes in this client's conversations approve."),
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    with _tokens(config) as tokens:
        say(tokens.add(name, role, may_confirm=may_confirm))


@group.command("list")
def list_(as_json: JsonOption = False, config: ConfigOption = None) -> None:
    """List who holds a token."""
    with _tokens(config) as tokens:
        callers = tokens.callers()
    if as_json:
        for caller in callers:
            say_json(caller)
    elif not callers:
        say("There are no tokens.")
    else:
        rows = [
            [c.name, c.role + ", may confirm" * c.may_confirm, f"{c.created_at:%Y-%m-%d %H:%M} UTC"]
            for c in callers
        ]
        say_table(["name", "role", "added"], rows)


@group.command()
def revoke(name: Name, config: ConfigOption = None) -> None:
    """End a token, from its next request on."""
    with _tokens(config) as tokens:
        tokens.revoke(name)
    note(f"Revoked the token of {name}.")


@contextmanager
def _tokens(config: Path | None) -> Iterator["Tokens"]:
    from intent_gate.service.tokens import Tokens
    from intent_gate.store.database import Database

    url = load_config(config).store
    database = None if url is None else Database(url)
    tokens = Tokens(database)
    assert database is not None
    with closing(database):
        yield tokens
