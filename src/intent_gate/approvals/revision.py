"""Edits and spoken replies. An edit is a new decision, which goes through the pipeline again."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from intent_gate.approvals.arguments import label, utterance
from intent_gate.approvals.records import OPEN, Answer
from intent_gate.decision import Decision
from intent_gate.errors import NotPermitted, UsageError
from intent_gate.frozen import thaw
from intent_gate.pipeline import Pipeline
from intent_gate.records import Call, Heard, Request, Trace
from intent_gate.text import is_encodable

if TYPE_CHECKING:
    from intent_gate.approvals.snapshot import Stored
    from intent_gate.approvals.tickets import Tickets

NOT_UNDERSTOOD = "I did not understand that."


class Reviser:
    def __init__(self, tickets: Tickets, pipeline: Pipeline, *, may_approve: bool = True) -> None:
        self._may_approve = may_approve
        self._tickets = tickets
        self._pipeline = pipeline

    def revise(
        self, ticket_id: str, step: int, parameters: Mapping[str, Any], by: str | None
    ) -> Decision:
        by = label("by", by)
        given = self._plain(parameters)
        stored = self._tickets.load(ticket_id, OPEN)
        if type(step) is not int or not 0 <= step < len(stored.decision.steps):
            last = len(stored.decision.steps) - 1
            raise UsageError(f"there is no step {step!r:.20}: this plan's steps are 0 to {last}")
        changes = {step: Heard(stored.decision.steps[step].action, given)}
        return self._commit(stored, self._decide(stored, changes), by)

    def reply(self, ticket_id: str, text: str, by: str | None, now: datetime) -> Answer:
        from intent_gate.approvals.hearing import hear

        text, by = utterance(text), label("by", by)
        stored, components = self._tickets.load(ticket_id, OPEN), self._pipeline.components
        decision, trouble = stored.decision, NOT_UNDERSTOOD
        if len(text) <= components.config.limits.utterance_chars and is_encodable(text):
            heard = hear(text, decision, stored.text, components, now)
            match heard.kind:
                case "yes" if not self._may_approve:
                    raise NotPermitted("That is waiting for an approver.", None)
                case "yes":
                    self._tickets.approve(ticket_id, by, heard.standing)
                    return Answer(kind="approved", decision=decision, message="All right.")
                case "no":
                    self._tickets.reject(ticket_id, by)
                    return Answer(kind="rejected", decision=decision, message="I will not do it.")
                case "unrelated":
                    return Answer(kind="unrelated", decision=decision, message=decision.message)
                case "change":
                    trace = self._decide(stored, heard.changes)
                    # A misheard value should not cost the person the whole request.
                    if trace.decision.verdict != "failed":
                        revised = self._commit(stored, trace, by)
                        return Answer(kind="revised", decision=revised, message=revised.message)
                    trouble = trace.decision.message
        return Answer(kind="unclear", decision=decision, message=f"{trouble} {decision.message}")

    def _plain(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """A copy, held to the limits of any other output."""
        if not isinstance(parameters, Mapping) or not parameters:
            raise UsageError("`parameters` should map at least one name to its new value")
        limit = self._pipeline.components.config.limits.output_chars
        try:
            encoded = json.dumps(dict(parameters), allow_nan=False, ensure_ascii=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise UsageError(f"`parameters` must be JSON: {error}") from None
        if len(encoded) > limit or not is_encodable(encoded):
            raise UsageError(f"`parameters` must be valid text of at most {limit:,} characters")
        return dict(json.loads(encoded))

    def _decide(self, stored: Stored, changes: Mapping[int, Heard]) -> Trace:
        old = stored.decision
        calls, replaced = [], list(stored.replaced)
        for index, step in enumerate(old.steps):
            edit = changes.get(index)
            new = {**dict.fromkeys(edit.questions), **edit.parameters} if edit else {}
            merged = {**thaw(step.parameters), **new}
            kept = {k: value for k, value in merged.items() if value is not None or k not in new}
            calls.append(Call(step.action, kept, step.call_id))
            if gone := {k: thaw(value) for k, value in step.parameters.items() if k in new}:
                replaced.append(Call(step.action, gone))
        text = stored.text and "\n".join(
            [stored.text, *_said([dict(e.parameters) for e in changes.values()])]
        )
        catalog = self._pipeline.components.catalog
        secret = any(s.action not in catalog or catalog[s.action].sensitive for s in old.steps)
        request = Request(
            text,
            old.source,
            stored.context,
            holds_secret=secret,
            replaced=tuple(replaced),
            by=stored.row.asked_by,
        )
        trace = self._pipeline.start(request, "enforce").redecide(calls, old, changes)
        if not trace.decision.steps:  # the edit failed, and its values are in no step
            trace = replace(trace, request=replace(request, replaced=(*replaced, *calls)))
        return trace

    def _commit(self, stored: Stored, trace: Trace, by: str | None) -> Decision:
        new = trace.decision
        with self._tickets.ledger() as ledger:
            stored = ledger.load(stored.id, OPEN)  # it may have been run or answered meanwhile
            note = f"it was revised as {new.id}"
            ledger.end(stored.id, "stale", answered_by=by, note=note, replaced_by=new.id)
            ledger.log(stored.id, "revised", by, decision=new.id)
            return self._tickets.enter(ledger, trace, stored.row.session, revises=stored, by=by)


def _said(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _said(item)
    elif value is not None:
        yield str(value)
