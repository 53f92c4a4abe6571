"""`serve` and `token`: the gate over HTTP, and who may call it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    load_config,
    note,
    open_gate,
    say,
    say_json,
    say_table,
)

if TYPE_CHECKING:
    from intent_gate.service.tokens import Tokens

app = typer.Typer()
group = typer.Typer(help="Say who may call the service.", no_args_is_help=True)
app.add_typer(group, name="token")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The program or person who holds it.")]


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8377,
    config: ConfigOption = None,
) -> None:
    """Serve the gate and its inbox over HTTP."""
    import uvicorn

    from intent_gate.service.app import create_app

    with open_gate(config) as gate:
        uvicorn.run(create_app(gate), host=host, port=port, access_log=False)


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
