"""Tickets whose steps the caller runs: handed out once, and settled by what it then reports."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, get_args

from intent_gate.approvals.execution import check_again
from intent_gate.approvals.records import Handout, Status, Ticket
from intent_gate.components import Components
from intent_gate.errors import UsageError, UsedTicket

if TYPE_CHECKING:
    from intent_gate.approvals.snapshot import Stored
    from intent_gate.approvals.tickets import Tickets

_STATUSES = get_args(Status)


def claim(tickets: Tickets, components: Components, ticket_id: str) -> Handout:
    with tickets.ledger() as ledger:
        policy = components.policy.current
        stored, rulings, cover = check_again(tickets, ledger, components.catalog, policy, ticket_id)
        ledger.claim(ticket_id, rulings, handed_out=True)
        tickets.standing.record_use(ledger, ticket_id, cover)
        ledger.undo.append(partial(_take_back, tickets, stored))
    return Handout(
        id=ticket_id, steps=stored.decision.steps, seconds_left=ledger.seconds_left(stored)
    )


def record_outcome(tickets: Tickets, ticket_id: str, statuses: Sequence[Status]) -> Ticket:
    """Saying the same again changes nothing, so a caller whose answer was lost can repeat it."""
    if not isinstance(statuses, list | tuple) or any(s not in _STATUSES for s in statuses):
        raise UsageError(f"each step's status should be one of {', '.join(_STATUSES)}")
    with tickets.ledger() as ledger:
        before = ledger.load(ticket_id, ("claimed", "done", "failed")).row.progress
        if len(statuses) != len(before):
            raise UsageError(f"give one status for each step: {len(before)}, not {len(statuses)}")
        steps = list(before)
        for index, (step, status) in enumerate(zip(before, statuses, strict=True)):
            if status in ("unknown", step["status"]):
                continue
            if step["status"] != "unknown":
                raise UsedTicket(f"step {index} of ticket {ticket_id} is {step['status']} already")
            if not step.get("handed_out"):  # or `skipped` would refund a step that is running
                raise UsedTicket(f"ticket {ticket_id} was claimed by `execute`, not handed out")
            steps[index] = {"status": status}
        if steps != before:
            ledger.progress(ticket_id, steps)
        return ledger.load(ticket_id).ticket()


def _take_back(tickets: Tickets, before: Stored) -> None:
    """The async caller was cancelled, and never got the steps."""
    with tickets.ledger() as ledger:
        if all(step["status"] == "unknown" for step in ledger.load(before.id).row.progress):
            ledger.release(before)
