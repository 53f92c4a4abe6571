"""`chat`: type to a gate, answer its questions, and watch the steps run."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from intent_gate.cli.common import ConfigOption, note, open_gate, say
from intent_gate.cli.decide import ContextOption, parse_context, show_decision, warm
from intent_gate.errors import ExpiredTicket, GateError, TicketError, UsageError

if TYPE_CHECKING:
    from intent_gate.approvals.handlers import Handlers
    from intent_gate.decision import Decision
    from intent_gate.gate import Gate

app = typer.Typer()


@app.command()
def chat(
    handlers: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:NAME",
            help="A mapping from actions to the functions that really run them. Without it, steps "
            "are only rehearsed, in a store that is thrown away.",
        ),
    ] = None,
    context: ContextOption = "{}",
    config: ConfigOption = None,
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
        conversation = Conversation(gate, rehearsal if real is None else real, known)
        note(f"Actions: {', '.join(gate.catalog)}.")
        note("Ask for one, or just talk. Ctrl-D ends the chat.")
        for line in _lines():
            try:
                conversation.hear(line)
            except GateError as error:
                say(f"refused: {error}")


class Conversation:
    def __init__(self, gate: "Gate", handlers: "Handlers", context: Mapping[str, Any]) -> None:
        self._gate = gate
        self._handlers = handlers
        self._context = context
        self._session = f"chat-{os.urandom(4).hex()}"
        self._asked: Decision | None = None

    def hear(self, line: str) -> None:
        # A question is open for one turn, so a later yes cannot land on a forgotten one.
        asked, self._asked = self._asked, None
        if asked is None or not self._answers(asked, line):
            self._follow(self._gate.plan(line, context=self._context, session=self._session))

    def _answers(self, asked: "Decision", line: str) -> bool:
        try:
            answer = self._gate.reply(asked.id, line, by=self._session)
        except TicketError as error:
            say("The question has expired." if isinstance(error, ExpiredTicket) else str(error))
            return False
        match answer.kind:
            case "revised":
                self._follow(answer.decision)
            case "approved":
                self._run(asked)
            case "rejected" | "unclear":
                say(f"{answer.kind}: {answer.message}")
                self._asked = asked if answer.kind == "unclear" else None
        return answer.kind != "unrelated"

    def _follow(self, decision: "Decision") -> None:
        show_decision(decision, as_json=False)
        if decision.verdict == "allow":
            self._run(decision)
        elif decision.verdict in ("confirm", "clarify"):
            self._asked = decision

    def _run(self, decision: "Decision") -> None:
        outcome = self._gate.execute(decision.id, self._handlers)
        for step in outcome.steps:
            detail = step.error if step.result is None else step.result
            say(f"{step.status}: {step.action}" + ("" if detail is None else f": {detail}"))
        if not outcome.recorded:
            say("The store could not record this outcome.")


def _lines() -> Iterator[str]:
    if interactive := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (importing it gives `input` editing and history)
    with suppress(EOFError):
        while True:
            if line := input("> " if interactive else "").strip():
                if not interactive:
                    say(f"> {line}")
                yield line


def _imported(name: str) -> "Handlers":
    sys.path.insert(0, "")
    try:
        found = resolve_name(name)
    except Exception as error:  # it is the user's code, and may raise anything
        raise UsageError(f"cannot import `{name}`: {type(error).__name__}: {error}") from None
    if not isinstance(found, Mapping):
        raise UsageError(f"`{name}` should be a mapping from actions to functions")
    return found
