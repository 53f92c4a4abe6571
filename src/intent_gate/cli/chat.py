"""`chat`: type to a gate, answer its questions, and watch the steps run."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from intent_gate.cli.common import ConfigOption, note, open_gate, say
from intent_gate.cli.decide import AskerOption, ContextOption, describe, parse_context, warm
from intent_gate.errors import GateError, UsageError

if TYPE_CHECKING:
    from intent_gate.approvals.handlers import Handlers
    from intent_gate.conversation import Exchange

app = typer.Typer()


@app.command()
def chat(
    handlers: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:NAME",
            help="The functions that really run the actions: a list, a mapping or a Catalog. "
            "Without it, steps are only rehearsed, in a store that is thrown away.",
        ),
    ] = None,
    context: ContextOption = "{}",
    config: ConfigOption = None,
    by: AskerOption = None,
) -> None:
    """Talk to the gate, see each verdict, and answer its questions."""
    known = parse_context(context)
    real = None if handlers is None else _imported(handlers)
    with ExitStack() as stack:
        overrides = {}
        if real is None:
            # A rehearsal must not count against real limits, or be on record as having run.
            folder = stack.enter_context(TemporaryDirectory())
            overrides = {"store": f"sqlite:///{folder}/chat.db", "mode": "enforce"}
        gate = stack.enter_context(open_gate(config, **overrides))
        if gate.config.mode != "enforce" or gate.database is None:  # before the wait for the model
            raise UsageError("with `store: null` or in `mode: shadow` nothing is answered or run")
        warm(gate)
        rehearsal = dict.fromkeys(gate.catalog, lambda **_: "rehearsed, with no effect")
        session = f"chat-{os.urandom(4).hex()}"
        note(f"Actions: {', '.join(gate.catalog)}.")
        note("Ask for one, or just talk. `quit` or Ctrl-D ends the chat.")
        if by is None:
            note("If your policy says who may approve, name yourself with --by.")
        for line in _lines():
            try:
                running = rehearsal if real is None else real
                _show(gate.converse(line, session=session, by=by, context=known, handlers=running))
            except GateError as error:
                say(f"refused: {error}")


def _show(exchange: "Exchange") -> None:
    decision, outcome = exchange.decision, exchange.outcome
    say("(That asks for nothing.)" if exchange.message is None else exchange.message)
    if decision is not None and outcome is None:
        for step in decision.steps:
            say(f"  {describe(step)}")
    for ran in outcome.steps if outcome else ():
        detail = ran.error if ran.result is None else ran.result
        say(f"  {ran.status}: {ran.action}" + ("" if detail is None else f": {detail}"))
    if outcome is not None and not outcome.recorded:
        say("The store could not record this outcome.")


def _lines() -> Iterator[str]:
    if interactive := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (importing it gives `input` editing and history)
    with suppress(EOFError):
        while True:
            if (line := input("> " if interactive else "").strip()).lower() in ("quit", "exit"):
                return
            if line:
                if not interactive:
                    say(f"> {line}")
                yield line


def _imported(name: str) -> "Handlers":
    from intent_gate.catalog import Catalog

    if name.endswith(".py"):
        raise UsageError(f"`--handlers` takes MODULE:NAME, such as `{Path(name).stem}:ACTIONS`")
    sys.path.insert(0, "")
    try:
        found = resolve_name(name)
    except Exception as error:  # it is the user's code, and may raise anything
        raise UsageError(f"cannot import `{name}`: {type(error).__name__}: {error}") from None
    if isinstance(found, Catalog | list | tuple):  # whatever `catalog: MODULE:NAME` may name
        return Catalog.of(found).handlers
    if not isinstance(found, Mapping):
        raise UsageError(f"`{name}` should be a mapping from actions to functions, or a list")
    return found
