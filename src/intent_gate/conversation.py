"""A session's open question and last plan: the one loop behind `converse`, `chat` and the service.

All that it remembers is in the tickets, so a conversation survives a restart, and any worker may
take its next turn.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from intent_gate import speech
from intent_gate.approvals.records import WAITING, Answer, Outcome
from intent_gate.catalog import Catalog
from intent_gate.decision import Decision, Record
from intent_gate.errors import (
    ExpiredTicket,
    NotPermitted,
    RateLimited,
    StandingNotPermitted,
    TicketError,
)

if TYPE_CHECKING:
    from intent_gate.approvals.tickets import Tickets


class Exchange(Record):
    """What came of one thing that a person said."""

    message: str | None
    """What to say. None on mere talk, so that the assistant may chat."""
    decision: Decision | None = None
    """The plan that was made or answered. None on mere talk."""
    outcome: Outcome | None = None
    """None unless the plan ran."""
    expects_reply: bool = False
    """Keep the microphone open."""
    ready: bool = False
    """The plan is allowed or approved, and is left for the caller to run: no handler was given."""


@dataclass(frozen=True)
class Turn:
    """One thing that a person says in a session."""

    tickets: Tickets
    catalog: Catalog
    session: str
    now: datetime
    reply: Callable[[str], Answer]
    """Gives the words to a ticket, by its id."""
    plan: Callable[[], Decision]
    may_approve: bool

    def take(self) -> Exchange:
        """Answer the open question, or plan. What may run comes back as `ready`."""
        asked = self.tickets.page(WAITING, self.session, None, None)
        if asked and (exchange := self._answer(asked[-1].decision)):
            return exchange
        decision = self.plan()
        is_for_another = asked and asked[-1].state == "pending" and not self.may_approve
        if asked and decision.expires_at is None and not is_for_another:
            # A question is open for one turn, so that a later yes cannot land on a forgotten one.
            self.tickets.move_on(self.session, decision.id)
        return self._present(decision)

    def _answer(self, asked: Decision) -> Exchange | None:
        try:
            answer = self.reply(asked.id)
        except StandingNotPermitted as refusal:
            again = f"{refusal.sentence} {self._say(asked)}"
            return Exchange(message=again, decision=asked, expects_reply=True)
        except (
            TicketError
        ) as refusal:  # it expired or was answered just now, or not for this person
            return Exchange(message=_refusal(refusal), decision=asked)
        match answer.kind:
            case "approved":
                return Exchange(message=answer.message, decision=asked, ready=True)
            case "rejected":
                return Exchange(message=answer.message, decision=asked)
            case "revised":
                return self._present(answer.decision)
            case "unclear":
                again = answer.message.removesuffix(asked.message) + self._say(asked)
                return Exchange(message=again, decision=asked, expects_reply=True)
        return None

    def _present(self, decision: Decision) -> Exchange:
        if decision.reason in ("conversation", "empty_utterance", "empty_plan"):
            return Exchange(message=None)
        asks = (
            decision.verdict in ("confirm", "clarify") or decision.reason == "nothing_to_refer_to"
        )
        message = self._say(decision) if decision.steps else decision.message
        ready = decision.verdict == "allow"
        return Exchange(message=message, decision=decision, expects_reply=asks, ready=ready)

    def _say(self, decision: Decision) -> str:
        return speech.question(decision, self.catalog, self.now)

    def after(self, exchange: Exchange, result: Outcome | TicketError) -> Exchange:
        """The exchange once its plan has run, or could not be claimed."""
        if isinstance(result, TicketError):
            return Exchange(message=_refusal(result), decision=exchange.decision)
        assert exchange.decision is not None
        statuses = [step.status for step in result.steps]
        message = speech.report(exchange.decision.steps, statuses, self.catalog, self.now)
        return Exchange(message=message, decision=exchange.decision, outcome=result)


def _refusal(error: TicketError) -> str:
    """The error's own text names tickets and rules, and is not for the person."""
    if isinstance(error, NotPermitted):
        return error.sentence
    if isinstance(error, RateLimited):
        return "That would go over a limit, so I have not done it."
    if isinstance(error, ExpiredTicket):
        return "That has timed out. Please ask again."
    return "That request is no longer open."
