"""The routes that show, answer and hand out tickets."""

import hashlib
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter, Header, Query, Response

from intent_gate.approvals.records import OPEN, WAITING, Handout, Outcome, StandingApproval, Ticket
from intent_gate.decision import Decision
from intent_gate.service import access
from intent_gate.service.access import Anyone, Approver, BearerRoute, Client
from intent_gate.service.bodies import (
    Answering,
    ApproveBody,
    OutcomeBody,
    ReviseBody,
    StandingQuery,
    TicketsQuery,
    WaitQuery,
)
from intent_gate.service.responses import respond, sendable
from intent_gate.service.state import Service, ServiceDep

T = TypeVar("T")

router = APIRouter(route_class=BearerRoute)

Seen = Annotated[
    str | None, Header(alias="If-None-Match", description="The ETag of what you have seen.")
]


@router.get("/tickets", response_model=list[Ticket], tags=["either"])
async def list_tickets(
    service: ServiceDep, caller: Anyone, query: Annotated[TicketsQuery, Query()], seen: Seen = None
) -> Response:
    """Tickets, oldest first. A client sees its own. `wait` waits until there is one."""
    if query.after is not None:
        await access.visible_ticket(service.gate, caller, query.after)

    async def read() -> list[Ticket]:
        found = await service.gate.atickets(
            query.states or (*OPEN, "claimed"),
            access.scoped(caller, query.session),
            limit=query.limit,
            after=query.after,
            asked_by=caller.name if caller.role == "client" else None,
        )
        return [access.as_seen_by(caller, ticket) for ticket in found]

    return await _watch(service, read, bool, query.wait, seen)


@router.get("/tickets/{id}", response_model=Ticket, tags=["either"])
async def get_ticket(
    service: ServiceDep,
    caller: Anyone,
    id: str,
    query: Annotated[WaitQuery, Query()],
    seen: Seen = None,
) -> Response:
    """One ticket. `wait` waits until it needs a person no longer."""

    async def read() -> Ticket:
        return access.as_seen_by(caller, await access.visible_ticket(service.gate, caller, id))

    return await _watch(service, read, lambda ticket: ticket.state not in WAITING, query.wait, seen)


@router.post("/tickets/{id}/approve", response_model=Ticket, tags=["approver"])
async def approve(
    service: ServiceDep, caller: Approver, id: str, body: ApproveBody | None = None
) -> Response:
    """Let a ticket run."""
    standing = body.standing if body else None
    return respond(await access.approve(service.gate, caller, id, standing))


@router.post("/tickets/{id}/reject", response_model=Ticket, tags=["approver"])
async def reject(
    service: ServiceDep, caller: Approver, id: str, body: Answering | None = None
) -> Response:
    """End a ticket without running it."""
    return respond(await service.gate.areject(id, by=caller.name))


@router.post("/tickets/{id}/revise", response_model=Decision, tags=["approver"])
async def revise(service: ServiceDep, caller: Approver, id: str, body: ReviseBody) -> Response:
    """Edit a step. A new decision takes the ticket's place, and `replaced_by` leads to it."""
    gate = service.gate
    new = await gate.arevise(id, step=body.step, parameters=body.parameters, by=caller.name)
    return respond(new)


@router.post("/tickets/{id}/claim", response_model=Handout, tags=["client"])
async def claim(service: ServiceDep, caller: Client, id: str) -> Response:
    """Take the steps of your allowed or approved ticket, to run them. They are given once."""
    await access.visible_ticket(service.gate, caller, id)
    return respond(await service.gate.aclaim(id))


@router.post("/tickets/{id}/outcome", response_model=Ticket, tags=["client"])
async def outcome(service: ServiceDep, caller: Client, id: str, body: OutcomeBody) -> Response:
    """Say what came of the steps that you claimed. It is safe to repeat."""
    await access.visible_ticket(service.gate, caller, id)
    ticket = await service.gate.arecord_outcome(id, [step.status for step in body.steps])
    return respond(access.as_seen_by(caller, ticket))


@router.post("/tickets/{id}/execute", response_model=Outcome, tags=["client"])
async def execute(service: ServiceDep, caller: Client, id: str) -> Response:
    """Have the server run your allowed or approved ticket, if its catalog is made of functions."""
    await access.visible_ticket(service.gate, caller, id)
    return respond(sendable(await service.gate.aexecute(id)))


@router.get("/standing", response_model=list[StandingApproval], tags=["approver"])
async def list_standing_approvals(
    service: ServiceDep, caller: Approver, query: Annotated[StandingQuery, Query()]
) -> Response:
    """The standing approvals that are in force."""
    return respond(await service.gate.astanding_approvals(query.person))


@router.post("/standing/{id}/revoke", response_model=StandingApproval, tags=["approver"])
async def revoke_standing_approval(service: ServiceDep, caller: Approver, id: str) -> Response:
    """End a standing approval."""
    return respond(await service.gate.arevoke(id, by=caller.name))


async def _watch(
    service: Service,
    read: Callable[[], Awaitable[T]],
    is_awaited: Callable[[T], bool],
    seconds: float,
    seen: str | None,
) -> Response:
    """Given the ETag that the caller has `seen`, it waits for any change instead."""
    seen = seen and seen.removeprefix("W/")  # a proxy that compresses marks it as weak

    def has_changed(value: T) -> bool:
        return _etag(respond(value)) != seen

    response = respond(await service.watch(read, has_changed if seen else is_awaited, seconds))
    response.headers["ETag"] = etag = _etag(response)
    return Response(status_code=304, headers={"ETag": etag}) if etag == seen else response


def _etag(response: Response) -> str:
    return f'"{hashlib.sha256(response.body).hexdigest()[:32]}"'
