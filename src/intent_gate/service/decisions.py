"""The routes on which a client asks."""

from typing import Any

from fastapi import APIRouter, Response

from intent_gate.conversation import Exchange
from intent_gate.decision import MODEL_SOURCE, Decision, Record
from intent_gate.service.access import BearerRoute, Client, asker, scoped
from intent_gate.service.bodies import CheckBody, ConverseBody, PlanBody
from intent_gate.service.responses import Refusal, respond, sendable
from intent_gate.service.state import Service, ServiceDep
from intent_gate.service.tokens import Caller

router = APIRouter(route_class=BearerRoute, tags=["client"])

_RETRY_AFTER = {"queue_full": 1, "store_unavailable": 5}


@router.post("/plan", response_model=Decision)
async def plan(service: ServiceDep, caller: Client, body: PlanBody) -> Response:
    """Make a plan for an utterance, and decide on it."""
    decision = await service.gate.aplan(**_arguments(caller, body))
    return _deliver(service, decision, decision)


@router.post("/check", response_model=Decision)
async def check(service: ServiceDep, caller: Client, body: CheckBody) -> Response:
    """Decide on what your own planner wrote."""
    # The policy may allow another source outright. A client that runs its own steps gains nothing
    # by naming one, but here it could have the server's functions run with nobody asked.
    if body.source != MODEL_SOURCE and service.gate.catalog.handlers and not caller.may_confirm:
        why = "this server runs steps, so only a token with `--may-confirm` may name a `source`"
        raise Refusal(403, "not_permitted", why)
    decision = await service.gate.acheck(**_arguments(caller, body))
    return _deliver(service, decision, decision)


@router.post("/converse", response_model=Exchange)
async def converse(service: ServiceDep, caller: Client, body: ConverseBody) -> Response:
    """Take one thing that a person says. A yes approves only if the token has `--may-confirm`."""
    arguments = _arguments(caller, body)
    exchange = await service.gate.aconverse(**arguments, may_approve=caller.may_confirm)
    if exchange.outcome is not None:
        exchange = exchange.model_copy(update={"outcome": sendable(exchange.outcome)})
    return _deliver(service, exchange, exchange.decision)


def _arguments(caller: Caller, body: PlanBody | CheckBody | ConverseBody) -> dict[str, Any]:
    given = {name: value for name, value in body if name in body.model_fields_set}
    names = {name: scoped(caller, given[name]) for name in given.keys() & {"session", "key"}}
    return given | names | {"by": asker(caller, body.by)}


def _deliver(service: Service, answer: Record, decision: Decision | None) -> Response:
    """A `failed` that asking again may mend is a 503. Any other is the answer to this input."""
    service.monitor.decisions.labels(decision.verdict if decision else "no_action").inc()
    if decision is not None and (wait := _RETRY_AFTER.get(decision.reason)):
        raise Refusal(503, decision.reason, decision.message, retry_after=wait)
    return respond(answer)
