"""Running a ticket's steps at most once: check again, commit the claim, and only then call."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from intent_gate.approvals.claim import Claim
from intent_gate.approvals.handlers import Bound, Handlers, bind, in_event_loop, is_async
from intent_gate.approvals.records import Outcome
from intent_gate.catalog import Catalog
from intent_gate.components import Components
from intent_gate.decision import STANDING_REASON
from intent_gate.errors import UsageError
from intent_gate.policy import Policy
from intent_gate.records import Plan, Ruling

if TYPE_CHECKING:
    from intent_gate.approvals.ledger import Ledger
    from intent_gate.approvals.snapshot import Stored
    from intent_gate.approvals.standing import Cover
    from intent_gate.approvals.tickets import Tickets
    from intent_gate.approvals.workers import AsyncCall


def execute(
    tickets: Tickets, components: Components, ticket_id: str, handlers: Handlers | None
) -> Outcome:
    claim = _claim(tickets, components, ticket_id, handlers, blocks_loop=in_event_loop())
    try:
        while step := claim.next_call():
            with claim.noting_failure():
                claim.begin()
                claim.returned(step.call())
            claim.record()
    except BaseException:
        claim.abandon()
        raise
    return claim.outcome()


async def aexecute(
    call: AsyncCall,
    tickets: Tickets,
    components: Components,
    ticket_id: str,
    handlers: Handlers | None,
) -> Outcome:
    """If `call` is cancelled, it abandons the claim."""
    claim = await call.run(
        "answering", _claim, tickets, components, ticket_id, handlers, blocks_loop=False
    )
    while step := claim.next_call():
        with claim.noting_failure():
            if is_async(step.handler):
                claim.begin()
            else:  # it begins only once it has a thread
                step = replace(step, handler=partial(claim.call_in_thread, step.handler))
            claim.returned(await step.acall())
        await call.run("answering", claim.record)
    return claim.outcome()


def _claim(
    tickets: Tickets,
    components: Components,
    ticket_id: str,
    handlers: Handlers | None,
    *,
    blocks_loop: bool,
) -> Claim:
    if not (handlers is None or isinstance(handlers, Mapping)):
        raise UsageError("`handlers` should map each action's name to a function")
    handlers = {**components.catalog.handlers, **(handlers or {})}
    with tickets.ledger() as ledger:
        policy = components.policy.current
        stored, rulings, cover = check_again(tickets, ledger, components.catalog, policy, ticket_id)
        steps = stored.decision.steps
        calls = [bind(s, components.catalog, handlers, stored.context) for s in steps]
        if any(call.received != step.arguments for call, step in zip(calls, steps, strict=True)):
            plan = _as_received(ledger, stored, stored.plan(), calls)
            rulings = _judge_received(ledger, stored, policy, plan, rulings)
            _check_approval(tickets, ledger, stored, policy, plan)
        if blocks_loop and any(is_async(call.handler) for call in calls):
            raise UsageError("inside an event loop, async handlers need `await gate.aexecute(…)`")
        ledger.claim(ticket_id, rulings)
        tickets.standing.record_use(ledger, ticket_id, cover)
        claim = Claim(tickets, stored, calls, ledger.seconds_left(stored))
        ledger.undo.append(claim.abandon)
        return claim


def check_again(
    tickets: Tickets, ledger: Ledger, catalog: Catalog, policy: Policy, ticket_id: str
) -> tuple[Stored, tuple[Ruling, ...], Cover]:
    """A ticket that may be claimed now, under today's catalog and policy. Any other is refused."""
    stored = ledger.load(ticket_id, ("allowed", "approved"))
    if action := stored.redefined(catalog):
        _retire(ledger, stored, f"`{action}` has changed in the catalog, or left it")
    plan = stored.plan()
    rulings = _judge_again(ledger, stored, policy, plan)
    return stored, rulings, _check_approval(tickets, ledger, stored, policy, plan)


def _judge_again(ledger: Ledger, stored: Stored, policy: Policy, plan: Plan) -> tuple[Ruling, ...]:
    rulings = policy.judge(plan)
    is_approved = stored.row.state == "approved" or stored.decision.reason == STANDING_REASON
    permitted = ("allow", "confirm") if is_approved else ("allow",)
    for call, ruling in zip(plan.calls, rulings, strict=True):
        if ruling.verdict not in permitted:
            rule = f" (rule `{ruling.rule}`)" if ruling.rule else ""
            why = f"the policy now says `{ruling.verdict}` to `{call.action}`{rule}"
            _retire(ledger, stored, why)
    return rulings


def _check_approval(
    tickets: Tickets, ledger: Ledger, stored: Stored, policy: Policy, plan: Plan
) -> Cover:
    """The ticket's approval must hold now. Returns the standing ones that it relies on."""
    if stored.row.state == "approved":
        for terms in policy.terms(plan):
            if refusal := terms.refusal(stored.row.answered_by, stored.askers):
                _retire(ledger, stored, f"the rule `{refusal.rule}` does not accept its approver")
    elif stored.decision.reason == STANDING_REASON:
        cover = tickets.standing.cover(ledger, stored.decision, plan, stored.row.asked_by, policy)
        if cover is None:
            _retire(ledger, stored, "its standing approval was revoked, or no longer holds")
        return cover
    return {}


def _as_received(ledger: Ledger, stored: Stored, plan: Plan, calls: list[Bound]) -> Plan:
    received = []
    for call, bound in zip(plan.calls, calls, strict=True):
        if bound.received is None:
            _retire(ledger, stored, f"the handler's validation no longer passes `{call.action}`")
        received.append(replace(call, parameters=bound.received, arguments=bound.received))
    return replace(plan, calls=tuple(received))


def _judge_received(
    ledger: Ledger, stored: Stored, policy: Policy, plan: Plan, shown: tuple[Ruling, ...]
) -> tuple[Ruling, ...]:
    """A handler may add what nobody was shown, but only where no rule would have minded."""
    rulings = policy.judge(plan)
    for call, before, ruling in zip(plan.calls, shown, rulings, strict=True):
        is_same = (ruling.verdict, ruling.rule) == (before.verdict, before.rule)
        if ruling.verdict != "allow" and not is_same:
            rule = f" (rule `{ruling.rule}`)" if ruling.rule else ""
            why = (
                f"the handler for `{call.action}` has a default or a validator that the catalog "
                f"lacks, and the policy says `{ruling.verdict}` to what it would run{rule}"
            )
            _retire(ledger, stored, why)
    return rulings


def _retire(ledger: Ledger, stored: Stored, why: str) -> NoReturn:
    ledger.end(stored.id, "stale", note=why)
    ledger.log(stored.id, "stale")
    raise ledger.load(stored.id).refusal()
