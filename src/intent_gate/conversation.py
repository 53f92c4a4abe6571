"""A session's open question and last plan: the one loop behind `converse`, `chat` and the service.

All that it remembers is in the tickets, so a conversation survives a restart, and any worker may
take its next turn.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from intent_gate import speech
from intent_gate.approvals import answers, execution
from intent_gate.approvals.arguments import label
from intent_gate.approvals.handlers import Handlers
from intent_gate.approvals.intake import Intake
from intent_gate.approvals.records import Outcome, State, Ticket
from intent_gate.approvals.revision import NOT_UNDERSTOOD, Reviser
from intent_gate.approvals.workers import Workers
from intent_gate.decision import Decision, Record
from intent_gate.errors import (
    ExpiredTicket,
    NotPermitted,
    RateLimited,
    StandingNotPermitted,
    TicketError,
    UsageError,
)
from intent_gate.language import assent
from intent_gate.language.pointers import corrects
from intent_gate.pipeline import Pipeline, Run
from intent_gate.records import Request
from intent_gate.text import words

if TYPE_CHECKING:
    from intent_gate.approvals.tickets import Tickets

_IS_DONE = "The first is done already, and this would not undo it."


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


class Turn:
    """One thing that a person says in a session."""

    def __init__(
        self,
        tickets: Tickets,
        pipeline: Pipeline,
        intake: Intake,
        request: Request,
        session: str,
        may_approve: bool,
    ) -> None:
        if not label("session", session):
            raise UsageError("`session` should name the conversation, such as `kitchen`")
        self._tickets = tickets
        self._components = pipeline.components
        self._intake = intake
        self._reviser = Reviser(tickets, pipeline, may_approve=may_approve)
        self._now = pipeline.components.now(request.now)
        self._request = replace(request, now=self._now)
        self._session = session
        config = self._components.config
        self._memory = max(config.conversation.follow_up, config.approvals.expiry)
        self._may_approve = may_approve

    def take(self, handlers: Handlers | None) -> Exchange:
        """Answer the open question, or plan, and run what has become allowed or approved."""
        exchange = self._decide(handlers)
        if (plan := self._runnable(exchange, handlers)) is None:
            return exchange
        try:
            outcome = execution.execute(self._tickets, self._components, plan.id, handlers)
        except TicketError as refusal:
            return Exchange(message=_refusal(refusal), decision=plan)
        return self._report(plan, outcome)

    async def atake(self, handlers: Handlers | None, workers: Workers) -> Exchange:
        async with workers.call() as call:
            exchange = await call.run("planning", self._decide, handlers)
        if (plan := self._runnable(exchange, handlers)) is None:
            return exchange
        try:
            async with workers.call() as call:
                outcome = await execution.aexecute(
                    call, self._tickets, self._components, plan.id, handlers
                )
        except TicketError as refusal:
            return Exchange(message=_refusal(refusal), decision=plan)
        return self._report(plan, outcome)

    def _decide(self, handlers: Handlers | None) -> Exchange:
        """What may run comes back as `ready`."""
        sessions, text = self._tickets.sessions, self._request.text or ""
        asked = sessions.open_question(self._session, self._memory)
        named = assent.asks_after(text)
        if named is not None and (exchange := self._news(named, asked, handlers)):
            return exchange
        wants_help = assent.asks_for_help(text)
        if wants_help and asked and not self._is_for_another(asked):
            return self._ask_again(asked.decision, speech.abilities(self._components.catalog))
        if asked and (exchange := self._answer(asked)):
            return exchange
        if not asked and assent.is_yes(text) and (plan := self._approved_elsewhere(handlers)):
            return Exchange(message=None, decision=plan, ready=True)
        if asked and self._is_for_another(asked):
            sessions.set_aside(asked.decision.id)
            asked = None
        last = self._last() if corrects(words(text)) else None
        decision = self._intake.decide(self._request, Run.plan, "plan", self._session, None)
        exchange = self._present(decision)
        if decision.verdict == "no_action" and wants_help:
            exchange = Exchange(message=speech.abilities(self._components.catalog))
        if asked and decision.expires_at is None:
            # A yes cannot approve what lacks a value, so that question may be put once more.
            if asked.state == "incomplete" and sessions.repeat(asked.decision.id):
                return self._ask_again(asked.decision, exchange.message or NOT_UNDERSTOOD)
            # Otherwise it is open for one turn, so that a later yes cannot land on a forgotten one.
            sessions.move_on(self._session, decision)
        if last and _would_repeat(last, decision):
            return exchange.model_copy(update={"message": f"{_IS_DONE} {exchange.message}"})
        return exchange

    def _last(self) -> Ticket | None:
        return self._tickets.sessions.latest(self._session, self._memory)

    def _own(self, state: State) -> list[Ticket]:
        """The speaker's tickets in this session, newest first."""
        found = self._tickets.page([state], self._session, None, None)
        return [ticket for ticket in reversed(found) if ticket.asked_by == self._request.by]

    def _approved_elsewhere(self, handlers: Handlers | None) -> Decision | None:
        """The speaker's plan, if it was approved in the inbox and nobody has run it since."""
        approved = self._own("approved") if self._has_handlers(handlers) else []
        return next((t.decision for t in approved if t.by != t.asked_by or t == self._last()), None)

    def _news(
        self, named: set[str], asked: Ticket | None, handlers: Handlers | None
    ) -> Exchange | None:
        """The answer to "is it approved yet?", about the plans that the `named` words fit."""
        catalog, now, text = self._components.catalog, self._now, self._request.text or ""

        def fits(plan: Decision) -> bool:
            if not named <= speech.words_for(plan.steps, catalog, now):
                return False
            # The catalog may have a look-up of its own: "has my leave been approved?"
            wanted = answers.action_wanted(text, self._components) if named else None
            return wanted in (None, *(step.action for step in plan.steps))

        if not asked and (plan := self._approved_elsewhere(handlers)) and fits(plan):
            return self._ask_again(plan, "It is approved.")
        pending = (t.decision for t in self._own("pending") if self._is_for_another(t))
        if waiting := list(filter(fits, pending)):
            return Exchange(
                message=speech.still_waiting(waiting, catalog, now), decision=waiting[0]
            )
        if asked and asked.state == "pending" and fits(asked.decision):
            return self._ask_again(asked.decision, "It waits for your answer.")
        last = None if asked else self._last()
        if last and last.asked_by == self._request.by and fits(last.decision):
            news = speech.ending(last.decision.steps, last.state, catalog, now)
            return Exchange(message=news, decision=last.decision) if news else None
        return None

    def _ask_again(self, asked: Decision, why: str) -> Exchange:
        return Exchange(message=f"{why} {self._say(asked)}", decision=asked, expects_reply=True)

    def _is_for_another(self, asked: Ticket) -> bool:
        if not self._may_approve:
            return asked.state == "pending"
        return self._tickets.why_not(asked.decision.id, self._request.by) is not None

    def _answer(self, ticket: Ticket) -> Exchange | None:
        asked, text, by = ticket.decision, self._request.text or "", self._request.by
        try:
            answer = self._reviser.reply(asked.id, text, by, self._now)
        except StandingNotPermitted as refusal:
            return self._ask_again(asked, refusal.sentence)
        except NotPermitted as refusal:
            waits = " It waits for someone who may." if self._may_approve else ""
            return Exchange(message=refusal.sentence + waits, decision=asked)
        except TicketError as refusal:  # it has just ended
            return Exchange(message=_refusal(refusal), decision=asked)
        match answer.kind:
            case "approved":
                return Exchange(message=answer.message, decision=asked, ready=True)
            case "rejected":
                return Exchange(message="All right, I won't.", decision=asked)
            case "revised":
                return self._present(answer.decision)
            case "unclear" if answer.message.startswith(NOT_UNDERSTOOD) and self._is_for_another(
                ticket
            ):
                return None  # the question is not this person's to answer
            case "unclear":
                return self._ask_again(asked, answer.message.removesuffix(asked.message).strip())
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
        return speech.question(decision, self._components.catalog, self._now)

    def _runnable(self, exchange: Exchange, handlers: Handlers | None) -> Decision | None:
        return exchange.decision if exchange.ready and self._has_handlers(handlers) else None

    def _has_handlers(self, handlers: Handlers | None) -> bool:
        return handlers is not None or bool(self._components.catalog.handlers)

    def _report(self, plan: Decision, outcome: Outcome) -> Exchange:
        statuses = [step.status for step in outcome.steps]
        message = speech.report(plan.steps, statuses, self._components.catalog, self._now)
        return Exchange(message=message, decision=plan, outcome=outcome)


def _would_repeat(last: Ticket, correction: Decision) -> bool:
    """Whether a correction came too late, and would do a second time what cannot be taken back."""
    done = {step.action for step in last.decision.steps if step.risk != "read"}
    is_again = any(step.action in done for step in correction.steps)
    return last.state == "done" and is_again and correction.verdict in ("confirm", "clarify")


def _refusal(error: TicketError) -> str:
    """The error's own text names tickets and rules, and is not for the person."""
    if isinstance(error, NotPermitted):
        return error.sentence
    if isinstance(error, RateLimited):
        return "That would go over a limit, so I have not done it."
    if isinstance(error, ExpiredTicket):
        return "That has timed out. Please ask again."
    return "That request is no longer open."
