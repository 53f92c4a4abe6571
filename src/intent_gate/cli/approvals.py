"""`approvals`: see and answer tickets from any shell that can reach the store."""

import json
import os
from typing import TYPE_CHECKING, Annotated, Any

import typer

from intent_gate.cli.common import (
    ConfigOption,
    JsonOption,
    note,
    open_gate,
    say,
    say_json,
    say_table,
)
from intent_gate.cli.decide import show_decision
from intent_gate.errors import NotPermitted, UsageError

if TYPE_CHECKING:
    from intent_gate.approvals.records import StandingApproval, Ticket
    from intent_gate.gate import Gate

app = typer.Typer()
group = typer.Typer(help="See and answer tickets.", no_args_is_help=True)
app.add_typer(group, name="approvals")

Id = Annotated[str, typer.Argument(metavar="ID", help="The decision's id.")]
ByOption = Annotated[
    str | None, typer.Option(envvar=["LOGNAME", "USER"], help="Who answers. By default, you.")
]


@group.command("list")
def list_(
    session: Annotated[str | None, typer.Option(help="Only this session's.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many.")] = None,
    after: Annotated[
        str | None, typer.Option(metavar="ID", help="Start after this one, for the next page.")
    ] = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """List the tickets that need a person: to answer them, or to say whether they ran."""
    from intent_gate.approvals.records import WAITING

    with open_gate(config) as gate:
        tickets = gate.tickets([*WAITING, "claimed"], session, limit=limit, after=after)
    if limit is None and after is None:  # a page stays in order of age, for the next to follow on
        tickets.sort(key=lambda ticket: ticket.state == "claimed")
    if as_json:
        for ticket in tickets:
            say_json(ticket)
    elif not tickets:
        say("No ticket is waiting.")
    else:
        rows = [[t.decision.id, _state(t), t.session or "-", t.decision.message] for t in tickets]
        say_table(["id", "state", "session", "message"], rows)
        if len(tickets) == limit:
            note(f"For the next page, add --after {tickets[-1].decision.id}")


@group.command()
def show(id: Id, as_json: JsonOption = False, config: ConfigOption = None) -> None:
    """Show a ticket, and what has become of it."""
    with open_gate(config) as gate:
        _show(gate.ticket(id), as_json)


@group.command()
def approve(
    id: Id,
    standing: Annotated[
        str | None,
        typer.Option(
            metavar="always|LENGTH",
            help="Approve the same request in future too: always, or for a time like 90m or 7d.",
        ),
    ] = None,
    by: ByOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Let a ticket run. The program that has its handlers then executes it."""
    with open_gate(config) as gate:
        try:
            ticket = gate.approve(id, by=by, standing=standing)
        except NotPermitted:
            if by is None:
                note("Name the approver with --by.")
            raise
        _show(ticket, as_json)
        for approval in gate.standing_approvals() if standing and not as_json else ():
            if approval.ticket == id:
                until = _until(approval)
                say(f"  {'standing':<10}  {approval.id}, for {approval.person}, until {until}")


@group.command("standing")
def standing_(
    person: Annotated[str | None, typer.Option(help="Only this person's.")] = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """List the standing approvals that are in force."""
    with open_gate(config) as gate:
        approvals = gate.standing_approvals(person)
    if as_json:
        for approval in approvals:
            say_json(approval)
    elif not approvals:
        say("No standing approval is in force.")
    else:
        rows = [[a.id, a.person, a.by, _until(a), str(a.uses), _covered(a)] for a in approvals]
        say_table(["id", "for", "granted by", "until", "uses", "step"], rows)


@group.command()
def revoke(
    id: Annotated[str, typer.Argument(metavar="ID", help="From `approvals standing`.")],
    by: ByOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """End a standing approval."""
    with open_gate(config) as gate:
        approval = gate.revoke(id, by=by)
    if as_json:
        say_json(approval)
    else:
        say(f"Revoked for {approval.person}: {_covered(approval)}")


@group.command()
def reject(
    id: Id, by: ByOption = None, as_json: JsonOption = False, config: ConfigOption = None
) -> None:
    """Refuse a ticket for good."""
    with open_gate(config) as gate:
        _show(gate.reject(id, by=by), as_json)


@group.command()
def revise(
    id: Id,
    changes: Annotated[
        list[str],
        typer.Argument(metavar="NAME=VALUE...", help="New values. NAME= removes a parameter."),
    ],
    step: Annotated[int, typer.Option(help="Which step, counting from 0.")] = 0,
    by: ByOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Fill in or change parameters. A new decision takes the ticket's place."""
    with open_gate(config) as gate:
        parameters = _parameters(changes, _text_parameters(gate, id, step))
        show_decision(gate.revise(id, step=step, parameters=parameters, by=by), as_json)


@group.command()
def resolve(
    id: Id,
    ran: Annotated[bool, typer.Option("--ran/--did-not-run", help="What you found out.")],
    step: Annotated[
        int | None,
        typer.Option(help="One step, counting from 0. By default, all that are unknown."),
    ] = None,
    by: ByOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Record whether steps whose outcome is unknown took effect. Nothing is run."""
    with open_gate(config) as gate:
        _show(gate.resolve(id, ran=ran, step=step, by=by), as_json)


def _text_parameters(gate: "Gate", id: str, index: int) -> set[str]:
    """Those that take `007` or `true` as it was typed. Any other value is read as YAML."""
    actions = dict(enumerate(step.action for step in gate.ticket(id).decision.steps))
    if index not in actions:
        return set()
    if (action := gate.catalog.get(actions[index])) is None:
        raise UsageError(f"`{actions[index]}` is not in this catalog: give the gate's `--config`")
    return {name for name, schema in action.properties.items() if schema.get("type") == "string"}


def _parameters(changes: list[str], texts: set[str]) -> dict[str, Any]:
    from intent_gate.config import Document

    parameters: dict[str, Any] = {}
    for change in changes:
        name, equals, value = change.partition("=")
        if not (name and equals) or name in parameters:
            raise UsageError(f"cannot use `{change}`: give each parameter once, as NAME=VALUE")
        if not value or name in texts:
            parameters[name] = value or None
        else:
            parameters[name] = Document.from_bytes(os.fsencode(value), name).data
    return parameters


def _until(approval: "StandingApproval") -> str:
    return f"{approval.expires_at.astimezone():%Y-%m-%d %H:%M %Z}"


def _covered(approval: "StandingApproval") -> str:
    return f"{approval.action} {json.dumps(approval.arguments, ensure_ascii=False)}"


def _state(ticket: "Ticket") -> str:
    return "outcome unknown" if ticket.state == "claimed" else ticket.state


def _show(ticket: "Ticket", as_json: bool) -> None:
    if as_json:
        say_json(ticket)
        return
    show_decision(ticket.decision, as_json=False)
    if ticket.asked_by:
        say(f"  {'asked by':<10}  {ticket.asked_by}")
    remarks = [ticket.by and f"answered by {ticket.by}", ticket.note]
    say(f"  {'state':<10}  {'; '.join(filter(None, [_state(ticket), *remarks]))}")
    for index, step in enumerate(ticket.steps):
        status = "outcome unknown" if step.status == "unknown" else step.status
        say(f"  {f'step {index}':<10}  {status}" + (f" ({step.error})" if step.error else ""))
