"""A ticket as an approver sees it."""

from contextlib import suppress
from typing import NamedTuple

from intent_gate import messages, speech
from intent_gate.approvals.records import OPEN, WAITING, Ticket
from intent_gate.decision import MODEL_SOURCE, Decision
from intent_gate.errors import TicketError
from intent_gate.gate import Gate
from intent_gate.service.access import objection
from intent_gate.service.inbox.rendering import render
from intent_gate.store.journal import Entry


class Said(NamedTuple):
    words: str | None
    """None if there were none, or the journal does not keep them."""
    is_withheld: bool


def version(ticket: Ticket) -> str:
    """Changes whenever the card would."""
    return " ".join([ticket.state, *(step.status for step in ticket.steps)])


def card(gate: Gate, ticket: Ticket, me: str, *, notice: str = "", reveal: bool = False) -> str:
    """The exact values while it is live, except for sensitive ones, which wait for `reveal`."""
    catalog, decision = gate.catalog, ticket.decision
    is_live = ticket.state in (*OPEN, "claimed")
    if is_live and not reveal and _is_sensitive(gate, decision):
        decision = gate.journal.masker.decision(decision)
    entry = next(gate.journal.entries(id=decision.id, limit=1), None)
    now = gate.components.now()
    return render(
        "card.html",
        ticket=ticket,
        version=version(ticket),
        decision=decision,
        catalog=catalog,
        me=me,
        notice=notice,
        is_live=is_live,
        is_waiting=ticket.state in WAITING,
        is_masked=decision != ticket.decision,
        is_from_model=decision.source == MODEL_SOURCE,
        said=_said(gate, entry),
        is_revision=entry is not None and entry.is_revision,
        phrases=[speech.phrase(step, catalog, now) for step in decision.steps],
        rule_says=_rule_says(gate, ticket.decision),
        caveats=gate.caveats(decision.id),
        objection=objection(gate, ticket, me) if ticket.state == "pending" else None,
        seconds_left=((decision.expires_at or now) - now).total_seconds(),
        standing=gate.longest_standing(decision.id) if ticket.state == "pending" else 0,
        successor=_successor(gate, ticket),
    )


def _is_sensitive(gate: Gate, decision: Decision) -> bool:
    """Even with no such value yet: a secret may be among the words that became none."""
    actions = (gate.catalog.get(step.action) for step in decision.steps)
    return any(action.sensitive for action in actions if action is not None)


def _said(gate: Gate, entry: Entry | None) -> Said:
    """From the journal and not the ticket, so that its privacy settings hold."""
    if entry is None or gate.config.journal.text != "keep":
        return Said(None, is_withheld=entry is None or entry.grounded)
    return Said(entry.text, is_withheld=entry.grounded and entry.text is None)


def _rule_says(gate: Gate, decision: Decision) -> str:
    """What the message holds beside the gate's own sentence."""
    if any(step.action not in gate.catalog for step in decision.steps):
        return ""
    own = messages.sentence(decision.verdict, decision.steps, gate.catalog, decision.unheeded)
    return decision.message.removesuffix(own) if own and decision.message.endswith(own) else ""


def _successor(gate: Gate, ticket: Ticket) -> Decision | None:
    with suppress(TicketError):  # the journal may have forgotten it
        return gate.get(ticket.replaced_by) if ticket.replaced_by else None
    return None
