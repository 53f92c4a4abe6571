"""Who is calling, and what is theirs.

A client's askers, sessions and keys are stored under its name, as `tablet/kitchen`. A token's name
has no slash, so no client can spell another's.
"""

import asyncio
import json
from collections.abc import Callable, Coroutine
from math import isfinite
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders

from intent_gate.approvals.records import Ticket
from intent_gate.errors import NotPermitted, UnknownTicket
from intent_gate.gate import Gate
from intent_gate.service.responses import Refusal
from intent_gate.service.state import service_of
from intent_gate.service.tokens import Caller, Role

_OWN_REQUEST = "Whoever asked for this may not approve it."


class BearerRoute(APIRoute):
    """A route that checks the token and its rate before it reads the body."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            service = await service_of(request)
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer":
                raise Refusal(401, "no_token", "send a token as `Authorization: Bearer TOKEN`")
            if (caller := await asyncio.to_thread(service.tokens.find, token.strip())) is None:
                raise Refusal(401, "unknown_token", "this token is unknown, or was revoked")
            request.state.caller = caller
            # No browser sends a bearer token by itself, so the label on the body guards nothing.
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            with service.throttle.admit(caller.name):
                return await handle(_StrictRequest(request.scope, request.receive))

        return guarded


class _StrictRequest(Request):
    async def json(self) -> Any:
        """JSON that can be read in one way only."""
        body = await self.body()
        try:
            return json.loads(
                body, object_pairs_hook=_unique, parse_float=_finite, parse_constant=_finite
            )
        except (ValueError, RecursionError) as error:
            raise Refusal(422, "bad_json", f"the body is not valid JSON: {error}") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r:.80} occurs twice")
        found[key] = value
    return found


def _finite(text: str) -> float:
    if not isfinite(number := float(text)):
        raise ValueError(f"{text:.40} is not a finite number")
    return number


def _holder(*roles: Role) -> Any:
    async def caller(request: Request) -> Caller:
        found: Caller = request.state.caller
        if found.role not in roles:
            why = f"this route needs the role `{roles[0]}`, and the token has `{found.role}`"
            raise Refusal(403, "wrong_role", why)
        return found

    return Depends(caller)


Client = Annotated[Caller, _holder("client")]
Approver = Annotated[Caller, _holder("approver")]
Anyone = Annotated[Caller, _holder("client", "approver")]


def scoped(caller: Caller, name: str | None) -> str | None:
    """The stored name of a session or key. Approvers see stored names as they are."""
    return name if name is None or caller.role == "approver" else f"{caller.name}/{name}"


def asker(client: Caller, by: str | None) -> str:
    return client.name if by in (None, client.name) else f"{client.name}/{by}"


def as_seen_by(caller: Caller, ticket: Ticket) -> Ticket:
    if caller.role == "approver" or ticket.session is None:
        return ticket
    return ticket.model_copy(update={"session": ticket.session.removeprefix(f"{caller.name}/")})


async def visible_ticket(gate: Gate, caller: Caller, id: str) -> Ticket:
    """To a client, another's ticket looks just like one that does not exist."""
    try:
        ticket = await gate.aticket(id)
    except UnknownTicket:
        pass
    else:
        if caller.role == "approver" or (ticket.asked_by or "").partition("/")[0] == caller.name:
            return ticket
    raise UnknownTicket(f"there is no ticket {id!r:.80}")


async def approve(gate: Gate, approver: Caller, id: str, standing: str | float | None) -> Ticket:
    """`gate.approve`, for anyone but the asker: the client, or the person whom it named."""
    if _is_own(await gate.aticket(id), approver.name):
        raise NotPermitted(_OWN_REQUEST, None)
    return await gate.aapprove(id, by=approver.name, standing=standing)


def objection(gate: Gate, ticket: Ticket, approver: str) -> str | None:
    """Why `approve` would refuse this person, if it would."""
    return (
        _OWN_REQUEST if _is_own(ticket, approver) else gate.objection(ticket.decision.id, approver)
    )


def _is_own(ticket: Ticket, name: str) -> bool:
    return name in (ticket.asked_by or "").split("/", 1)
