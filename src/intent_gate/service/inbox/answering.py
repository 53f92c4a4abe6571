"""The first tab: what waits, and an approver's answers. Each answer returns the ticket's card."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field

from intent_gate.approvals.records import WAITING, Ticket
from intent_gate.errors import Failure, NotPermitted, TicketError, UnknownTicket, UsageError
from intent_gate.frozen import thaw
from intent_gate.gate import Gate
from intent_gate.records import Call
from intent_gate.service import access
from intent_gate.service.bodies import ApproveBody, Body
from intent_gate.service.inbox.cards import card, version
from intent_gate.service.inbox.rendering import read_fields, render
from intent_gate.service.inbox.signin import PageRoute, SignedIn
from intent_gate.service.responses import respond
from intent_gate.service.state import ServiceDep
from intent_gate.service.tokens import Caller

router = APIRouter(route_class=PageRoute)

_PAGE = 50
_TOO_LATE = "Your answer came too late, and changed nothing."


class ChangesBody(Body):
    shown: Annotated[dict[str, str], Field(max_length=4 * _PAGE)]
    """The version of each card on the page that can still change, by its ticket's id."""


class EditBody(Body):
    step: int
    fields: dict[str, str]
    """Those that were changed."""


@router.post("/changes")
def changes(service: ServiceDep, me: SignedIn, body: ChangesBody) -> Response:
    """The cards that the page lacks, or that have changed."""
    gate = service.gate
    waiting = gate.tickets(WAITING, limit=_PAGE + 1)
    tickets = {ticket.decision.id: ticket for ticket in waiting[:_PAGE]}
    for id in body.shown.keys() - tickets.keys():
        with suppress(UnknownTicket):
            tickets[id] = gate.ticket(id)
    changed = [ticket for id, ticket in tickets.items() if body.shown.get(id) != version(ticket)]
    return respond(
        {
            "cards": [card(gate, ticket, me.name) for ticket in changed],
            "forgotten": list(body.shown.keys() - tickets.keys()),
            "more": len(waiting) > _PAGE,
        }
    )


@router.get("/tickets/{id}")
async def show(service: ServiceDep, me: SignedIn, id: str) -> Response:
    return await _card(service.gate, me, id)


@router.post("/tickets/{id}/reveal")
async def reveal(service: ServiceDep, me: SignedIn, id: str) -> Response:
    return await _card(service.gate, me, id, reveal=True)


@router.post("/tickets/{id}/approve")
async def approve(service: ServiceDep, me: SignedIn, id: str, body: ApproveBody) -> Response:
    return await _answer(service.gate, me, id, access.approve(service.gate, me, id, body.standing))


@router.post("/tickets/{id}/reject")
async def reject(service: ServiceDep, me: SignedIn, id: str) -> Response:
    return await _answer(service.gate, me, id, service.gate.areject(id, by=me.name))


@router.post("/tickets/{id}/edit")
async def edit(service: ServiceDep, me: SignedIn, id: str, body: EditBody) -> Response:
    gate = service.gate
    if (ticket := await gate.aticket(id)).state not in WAITING:
        return await _card(gate, me, id, notice=_TOO_LATE)
    values = await asyncio.to_thread(_edited, gate, ticket, body)
    try:
        new = await gate.arevise(id, step=body.step, parameters=values, by=me.name)
    except TicketError:
        return await _card(gate, me, id, notice=_TOO_LATE)
    # A denied edit has no ticket, so the old one's card explains it.
    return await _card(gate, me, new.id if new.expires_at else id, reveal=True)


@router.get("/standing")
def standing(service: ServiceDep, _: SignedIn) -> Response:
    approvals, zone = service.gate.standing_approvals(), service.gate.components.now().tzinfo
    return respond({"html": render("standing.html", approvals=approvals, zone=zone)})


@router.post("/standing/{id}/revoke")
async def revoke(service: ServiceDep, me: SignedIn, id: str) -> Response:
    await service.gate.arevoke(id, by=me.name)
    return respond({})


def _edited(gate: Gate, ticket: Ticket, body: EditBody) -> dict[str, Any]:
    """The new values. A revision ends the ticket even if it fails, which a typo should not."""
    step = dict(enumerate(ticket.decision.steps)).get(body.step)
    if step is None or step.action not in gate.catalog:
        raise UsageError("this step is not in the plan, or no longer in the catalog")
    if not (values := read_fields(gate.catalog[step.action], body.fields)):
        raise UsageError("no value was changed")
    merged = {**thaw(step.parameters), **values}
    kept = {k: value for k, value in merged.items() if value is not None or k not in values}
    try:
        gate.pipeline.validator.validate([Call(step.action, kept)], None)
    except Failure as failure:
        raise UsageError(failure.detail) from None
    return values


async def _answer(gate: Gate, me: Caller, id: str, answer: Awaitable[Ticket]) -> Response:
    try:
        notice = "" if (await answer).by == me.name else "Somebody else had answered already."
    except NotPermitted:
        raise  # the ticket is as it was, and so is its card
    except TicketError:
        notice = _TOO_LATE
    return await _card(gate, me, id, notice=notice)


async def _card(gate: Gate, me: Caller, id: str, **options: Any) -> Response:
    ticket = await gate.aticket(id)
    return respond({"card": await asyncio.to_thread(card, gate, ticket, me.name, **options)})
