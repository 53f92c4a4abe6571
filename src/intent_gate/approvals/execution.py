"""Running a ticket's steps at most once: check again, commit the claim, and only then call."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from time import monotonic
from typing import TYPE_CHECKING, Any, NoReturn

from intent_gate import log
from intent_gate.approvals.handlers import Bound, Handlers, bind, in_event_loop, is_async
from intent_gate.approvals.records import Outcome, Status, StepOutcome
from intent_gate.components import Components
from intent_gate.errors import GateError, UsageError
from intent_gate.policy import Policy
from intent_gate.records import Plan, Ruling, ValidCall

if TYPE_CHECKING:
    from intent_gate.approvals.ledger import Ledger, Stored
    from intent_gate.approvals.tickets import Tickets


def execute(
    tickets: Tickets, components: Components, ticket_id: str, handlers: Handlers | None
) -> Outcome:
    claim = _claim(tickets, components, ticket_id, handlers, blocks_loop=in_event_loop())
    while call := claim.next_call():
        try:
            claim.returned(call.call())
        except Exception as error:
            claim.raised(error)
        except BaseException:
            claim.interrupted()
            raise
        finally:
            claim.record()
    return claim.outcome()


async def aexecute(
    tickets: Tickets, components: Components, ticket_id: str, handlers: Handlers | None
) -> Outcome:
    claim = await asyncio.to_thread(
        _claim, tickets, components, ticket_id, handlers, blocks_loop=False
    )
    while call := claim.next_call():
        try:
            claim.returned(await call.acall())
        except Exception as error:
            claim.raised(error)
        except BaseException:
            claim.interrupted()
            raise
        finally:
            await asyncio.to_thread(claim.record)
    return claim.outcome()


class Claim:
    """The sole right to run a ticket's steps, and how far they have come.

    The claim covers the whole plan, so a store that fails now cannot strand it half way.
    """

    def __init__(self, tickets: Tickets, stored: Stored, calls: list[Bound], left: float) -> None:
        self._tickets = tickets
        self._decision = stored.decision
        self._calls = calls
        self._deadline = monotonic() + left
        self._outcomes: list[StepOutcome] = []
        self._recorded = True

    def next_call(self) -> Bound | None:
        return None if self._finished else self._calls[len(self._outcomes)]

    def returned(self, result: Any) -> None:
        self._add("done", result=result)
        if monotonic() >= self._deadline:
            self._skip_rest("the ticket expired")

    def raised(self, error: Exception) -> None:
        self._add("failed", error=f"{type(error).__name__}: {error}", exception=error)
        self._skip_rest("an earlier step failed")

    def interrupted(self) -> None:
        self._add("unknown")
        self._skip_rest("an earlier step was interrupted")

    def record(self) -> None:
        if not (self._recorded or self._finished):
            return  # a dead store may be slow to say so, and is tried once more at the end
        try:
            with self._tickets.ledger() as ledger:
                self._write(ledger)
        except Exception as error:  # whatever broke, the caller must learn what has run
            self._recorded = False
            fault = str(error) if isinstance(error, GateError) else type(error).__name__
            log.event("outcome_not_recorded", logging.ERROR, id=self._decision.id, error=fault)
        else:
            self._recorded = True

    def outcome(self) -> Outcome:
        return Outcome(id=self._decision.id, steps=tuple(self._outcomes), recorded=self._recorded)

    @property
    def _finished(self) -> bool:
        return len(self._outcomes) == len(self._calls)

    def _write(self, ledger: Ledger) -> None:
        steps = ledger.load(self._decision.id).row.progress
        if any(step["status"] != "unknown" for step in steps[len(self._outcomes) :]):
            self._skip_rest("a person resolved the ticket")  # and may be doing the rest by hand
        for index, outcome in enumerate(self._outcomes):
            if outcome.status in ("done", "failed") or steps[index]["status"] == "unknown":
                # An exception's message may quote a sensitive value, so only its type is stored.
                error = type(outcome.exception).__name__ if outcome.exception else outcome.error
                steps[index] = {"status": outcome.status, "error": error}
        ledger.progress(self._decision.id, steps)

    def _add(self, status: Status, **fields: Any) -> None:
        step = self._decision.steps[len(self._outcomes)]
        outcome = StepOutcome(action=step.action, call_id=step.call_id, status=status, **fields)
        self._outcomes.append(outcome)

    def _skip_rest(self, why: str) -> None:
        while not self._finished:
            self._add("skipped", error=why)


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
        stored = ledger.load(ticket_id, ("allowed", "approved"))
        for action, definition in stored.definitions.items():
            if action not in components.catalog or components.catalog[action].digest != definition:
                _retire(ledger, stored, f"`{action}` has changed in the catalog, or left it")
        policy = components.policy.current
        rulings = _judge_again(ledger, stored, policy)
        steps = stored.decision.steps
        calls = [bind(s, components.catalog, handlers, stored.context) for s in steps]
        if any(call.received != step.arguments for call, step in zip(calls, steps, strict=True)):
            rulings = _judge_received(ledger, stored, policy, calls, rulings)
        if blocks_loop and any(is_async(call.handler) for call in calls):
            raise UsageError("inside an event loop, async handlers need `await gate.aexecute(…)`")
        ledger.claim(ticket_id, rulings)
        return Claim(tickets, stored, calls, stored.row.deadline - ledger.now)


def _plan(stored: Stored) -> Plan:
    decision = stored.decision
    return Plan(
        calls=tuple(map(ValidCall.of, decision.steps)),
        source=decision.source,
        at=datetime.now(UTC),
        confidence=decision.confidence,
        repairs=decision.repairs,
        context=stored.context,
        grounded=stored.text is not None,
    )


def _judge_again(ledger: Ledger, stored: Stored, policy: Policy) -> tuple[Ruling, ...]:
    plan = _plan(stored)
    rulings = policy.judge(plan)
    permitted = ("allow", "confirm") if stored.row.state == "approved" else ("allow",)
    for call, ruling in zip(plan.calls, rulings, strict=True):
        if ruling.verdict not in permitted:
            rule = f" (rule `{ruling.rule}`)" if ruling.rule else ""
            why = f"the policy now says `{ruling.verdict}` to `{call.action}`{rule}"
            _retire(ledger, stored, why)
    return rulings


def _judge_received(
    ledger: Ledger, stored: Stored, policy: Policy, calls: list[Bound], shown: tuple[Ruling, ...]
) -> tuple[Ruling, ...]:
    """A handler may add what nobody was shown, but only where no rule would have minded."""
    plan, received = _plan(stored), []
    for call, bound in zip(plan.calls, calls, strict=True):
        if bound.received is None:
            _retire(ledger, stored, f"the handler's validation no longer passes `{call.action}`")
        received.append(replace(call, parameters=bound.received, arguments=bound.received))
    rulings = policy.judge(replace(plan, calls=tuple(received)))
    for call, before, ruling in zip(received, shown, rulings, strict=True):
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
