"""Turns a caller's arguments into a run of the pipeline, and records the decision."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from intent_gate.approvals.arguments import Key, label, moment, storable, utterance
from intent_gate.decision import MODEL_SOURCE, Decision
from intent_gate.errors import Failure, StoreError, UsageError
from intent_gate.pipeline import Pipeline, Run
from intent_gate.records import Request, Trace
from intent_gate.store.journal import Journal

if TYPE_CHECKING:
    from intent_gate.approvals.tickets import Tickets


class Intake:
    def __init__(
        self,
        pipeline: Pipeline,
        journal: Journal,
        tickets: "Tickets | None",
        observe: Callable[[Trace], None],
    ) -> None:
        """Without `tickets`, decisions are only recorded. `observe` is shown each new one."""
        self._pipeline = pipeline
        self._journal = journal
        self._tickets = tickets
        self._observe = observe
        self._config = pipeline.components.config

    def request(
        self,
        text: str | None,
        source: str,
        context: Mapping[str, Any] | None,
        by: str | None = None,
        now: datetime | None = None,
    ) -> Request:
        by, now = label("by", by), moment(now)
        if text is not None:
            utterance(text)
        if not isinstance(source, str) or not source.isprintable():
            raise UsageError("`source` should be one line of text, such as `cognitive.intent`")
        if context is None:
            return Request(text, source, by=by, now=now)
        if not isinstance(context, Mapping):
            raise UsageError(f"`context` should be a mapping, not a {type(context).__name__}")
        return Request(
            text, source, context if self._tickets is None else storable(context), by=by, now=now
        )

    def start(self, request: Request, session: str | None) -> Run:
        is_read = (
            request.text and request.source == MODEL_SOURCE and self._config.screen.level != "off"
        )
        if is_read and session and self._tickets is not None:
            with suppress(StoreError):  # storing the decision will say so
                within = self._config.conversation.follow_up
                last = self._tickets.sessions.last_plan(session, within)
                request = replace(request, last=last)
        return self._pipeline.start(request, self._config.mode)

    def decide(
        self,
        request: Request,
        path: Callable[[Run], Trace],
        given: object,
        session: str | None,
        key: str | None,
    ) -> Decision:
        """Take `path`, unless `key` has had its answer. `given` is what `path` works on."""
        session = label("session", session)
        run, keyed = self.start(request, session), None
        if key is not None and self._tickets is not None:
            keyed = Key.of(key, request, session, given, self._config.limits.output_chars)
            try:
                if earlier := self._tickets.recall(keyed):
                    return earlier
            except StoreError as error:
                return self._fail(run, error)
        return self.settle(run, path(run), session, keyed)

    def settle(
        self, run: Run, trace: Trace, session: str | None, key: Key | None = None
    ) -> Decision:
        decision = trace.decision
        try:
            if self._tickets is None:
                self._journal.record(trace)
            else:
                decision = self._tickets.issue(trace, session, key)
        except UsageError:
            raise
        except Exception as error:  # no ticket was stored, so no verdict may promise one
            return self._fail(run, error)
        if decision.id == trace.decision.id:
            self._observe(trace)
        return decision

    def _fail(self, run: Run, error: Exception) -> Decision:
        if isinstance(error, StoreError):
            # The message may be spoken to anyone. `health` says which store, and why.
            error = Failure("store_unavailable", "the store is unavailable")
        trace = run.fail(error)
        self._journal.record(trace)
        return trace.decision
