"""`plan` and `check`. Both exit with 0 whenever they print a decision, whatever its verdict."""

import json
import os
import sys
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    open_gate,
    progress_bars,
    say,
    say_json,
)
from intent_gate.errors import ConfigError, UsageError

if TYPE_CHECKING:
    from intent_gate.decision import Decision, Step
    from intent_gate.gate import Gate

app = typer.Typer()

Said = tuple[str, datetime | None]
ContextOption = Annotated[
    str, typer.Option(help="For the policy, as JSON or YAML: '{user: guest}'.", show_default=False)
]
AskerOption = Annotated[
    str | None,
    typer.Option("--by", envvar=["LOGNAME", "USER"], help="Who asks. By default, you."),
]


@app.command()
def plan(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="What was said.")] = None,
    batch: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="JSON Lines or CSV with `text`, or - for stdin. Prints JSON, and stores nothing.",
        ),
    ] = None,
    context: ContextOption = "{}",
    by: AskerOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Decide on an utterance with the gate's own model."""
    if (text is None) == (batch is None):
        raise UsageError("give either an utterance or `--batch FILE`")
    known = parse_context(context)
    if text is not None:
        with open_gate(config) as gate:
            warm(gate)
            show_decision(gate.plan(text, context=known, by=by), as_json)
    elif batch is not None:
        _plan_batch(_utterances(batch), known, config)


@app.command()
def check(
    output: Annotated[
        str, typer.Argument(metavar="OUTPUT", help="What the planner wrote, or - for stdin.")
    ],
    text: Annotated[
        str | None, typer.Option(help="What was said. Without it, no model is loaded.")
    ] = None,
    source: Annotated[str, typer.Option(help="Who made the plan.")] = "cognitive.intent",
    context: ContextOption = "{}",
    by: AskerOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Decide on the output of your own planner."""
    from intent_gate.decision import MODEL_SOURCE

    known = parse_context(context)
    with open_gate(config) as gate:
        if output == "-":
            # However wide its characters, output that fills this is over the limit, and fails.
            content = sys.stdin.buffer.read(4 * gate.config.limits.output_chars + 4)
            output = content.decode("utf-8-sig", "surrogateescape")
        if text is not None and source == MODEL_SOURCE:
            with progress_bars() as progress:
                if gate.components.screen(progress):
                    gate.components.filler(progress)
        show_decision(gate.check(output, text=text, source=source, context=known, by=by), as_json)


def _plan_batch(utterances: list[Said], context: dict[str, Any], config: Path | None) -> None:
    from intent_gate.decision import MODEL_SOURCE
    from intent_gate.records import Request

    with open_gate(config, store=None) as gate:
        if utterances:
            warm(gate)
        for text, now in utterances:
            run = gate.pipeline.start(Request(text, MODEL_SOURCE, context, now=now), "batch")
            say_json(run.plan().decision)


def warm(gate: "Gate") -> None:
    """Load first, so that progress shows and a bad set-up is an error, not a `failed` verdict."""
    gate.components.require_planner()
    with progress_bars() as progress:
        gate.warm(progress)


def _utterances(file: str) -> list[Said]:
    from intent_gate.catalog import Case, read_rows

    utterances, problems = [], []
    for row in read_rows(sys.stdin.buffer if file == "-" else Path(file), ["text"]):
        if isinstance(text := row.data.get("text"), str):
            timed = {"text": text, "expected": [], "now": row.data.get("now")}
            utterances.append((text, replace(row, data=timed).parse(Case).now))
        else:
            fault = "should be text" if "text" in row.data else "is missing"
            problems.append(row.problem((), f"`text` {fault}", 'a row is like {"text": "hello"}'))
    if problems:
        raise ConfigError(*problems)
    return utterances


def parse_context(given: str) -> dict[str, Any]:
    from intent_gate.config import Document

    document = Document.from_bytes(os.fsencode(given), "--context")
    if not isinstance(document.data, dict):
        raise ConfigError(document.problem((), "not a mapping", "write '{user: guest}'"))
    return document.data


def show_decision(decision: "Decision", as_json: bool) -> None:
    if as_json:
        say_json(decision)
        return
    say(f"{decision.verdict}: {decision.message}")
    rows = [("step", describe(step)) for step in decision.steps]
    rows.append(("reason", decision.reason))
    if decision.confidence is not None:
        rows.append(("confidence", f"{decision.confidence:.2f}"))
    if decision.repairs:
        rows.append(("repairs", ", ".join(decision.repairs)))
    if decision.expires_at is not None:
        until = decision.expires_at.astimezone()
        rows.append(("ticket", f"{decision.id}, until {until:%Y-%m-%d %H:%M:%S %Z}"))
    if decision.mode != "enforce":
        rows.append(("mode", decision.mode))
    for label, value in rows:
        say(f"  {label:<10}  {value}")


def describe(step: "Step") -> str:
    remarks = [step.risk, f"{step.verdict} by rule {step.rule}" if step.rule else step.verdict]
    if step.standing:
        remarks[-1] = f"allow by standing approval {step.standing}"
    for mark in ("missing", "ungrounded", "pasted", "carried"):
        if names := getattr(step, mark):
            remarks.append(f"{mark}: {', '.join(names)}")
    parameters = json.dumps(step.arguments, ensure_ascii=False)
    return f"{step.action} {parameters} ({'; '.join(remarks)})"
