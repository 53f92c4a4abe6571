"""The shadow of a gate: it sees what a planner returns, and judges it later on another thread."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from time import perf_counter
from typing import Any, ParamSpec, TypeVar

from intent_gate import log
from intent_gate.decision import MODEL_SOURCE, STRICTNESS, Condition, Verdict
from intent_gate.errors import Failure, UsageError
from intent_gate.pipeline import Pipeline
from intent_gate.policy import LivePolicy
from intent_gate.records import Request, Trace
from intent_gate.shadow.agreement import compare
from intent_gate.shadow.backlog import Backlog
from intent_gate.shadow.planner_wrapper import Ending, watch
from intent_gate.shadow.snapshot import snapshot
from intent_gate.store.journal import Journal, Observation

P = ParamSpec("P")
R = TypeVar("R")
Context = Mapping[str, Any] | Callable[..., Mapping[str, Any] | None] | None


class Shadow:
    def __init__(self, pipeline: Pipeline, journal: Journal) -> None:
        components = pipeline.components
        self._pipeline = pipeline
        self._journal = journal
        self._limits = components.config.limits
        self._config = config = components.config.shadow
        self._candidate = (
            LivePolicy(config.candidate, components.catalog) if config.candidate else None
        )
        self._backlog = Backlog(config.queue, config.threads, journal.flush)
        # Not the shared generator: a host that seeds it must draw what it would have drawn.
        self._random = Random()

    def wrap(
        self, planner: Callable[P, R], *, source: str = MODEL_SOURCE, context: Context = None
    ) -> Callable[P, R]:
        """`context` is a mapping, or a function of the planner's own arguments."""
        if not callable(planner):
            raise UsageError(f"a planner must be callable, and this is a {type(planner).__name__}")
        if not (context is None or callable(context) or isinstance(context, Mapping)):
            raise UsageError("`context` must be a mapping, or a function that returns one")
        if not isinstance(source, str):
            raise UsageError("`source` must be text, such as `cognitive.intent`")
        return watch(planner, partial(self._begin, source, context))

    def observe(self, trace: Trace) -> None:
        """Record the candidate policy's verdict on a decision's plan. This never raises."""
        if self._candidate is None or trace.plan is None or not trace.decision.steps:
            return
        try:
            policy = self._candidate.current
            verdicts: list[tuple[Verdict, str | None]] = [
                ("clarify" if call.missing and r.verdict != "deny" else r.verdict, r.rule)
                for call, r in zip(trace.plan.calls, policy.judge(trace.plan), strict=True)
            ]
            verdict, rule = max(verdicts, key=lambda pair: STRICTNESS[pair[0]])
            live = trace.decision.verdict
            detail = {"policy": policy.digest, "live": live, "verdict": verdict, "rule": rule}
            self._journal.record_event(trace.decision.id, "candidate", detail=detail)
        except Exception as error:
            log.event("shadow_fault", logging.ERROR, error=type(error).__name__)

    def condition(self) -> Condition:
        detail = f"{self._backlog.waiting} waiting, {self._backlog.dropped} dropped"
        if self._candidate is None:
            return Condition(ok=True, detail=detail)
        candidate = self._candidate.condition()
        return Condition(ok=candidate.ok, detail=f"{detail}; candidate: {candidate.detail}")

    def close(self) -> None:
        """Drain the queue. Wrapped planners go on working, unobserved."""
        self._backlog.close(self._config.drain)

    def _begin(
        self,
        source: str,
        context: Context,
        text: str | None,
        args: tuple[Any, ...],
        kwargs: Mapping[str, Any],
    ) -> Ending | None:
        if self._random.random() >= self._config.sample:
            return None
        fault = None
        try:
            given = context(*args, **kwargs) if callable(context) else context
            known = snapshot(dict(given), self._limits, dump_models=False) if given else {}
        except Exception as error:
            known, fault = {}, Failure("context_error", f"no context: {type(error).__name__}")
        request = Request(text, source, known, background=True)
        return partial(self._end, request, fault, perf_counter())

    def _end(
        self,
        request: Request,
        fault: Failure | None,
        started: float,
        result: object,
        raised: Exception | None,
    ) -> None:
        ms = (perf_counter() - started) * 1000
        output = None
        if raised is not None:
            fault = Failure("planner_error", f"the planner raised {type(raised).__name__}")
        else:
            try:
                output = snapshot(result, self._limits, dump_models=True)
            except Failure as failure:
                fault = Failure(failure.reason, failure.detail)  # without the caller's frames
            except Exception as error:
                fault = Failure("planner_error", f"unreadable result: {type(error).__name__}")
        self._backlog.add(partial(self._judge, request, output, fault, ms))

    def _judge(self, request: Request, output: object, fault: Failure | None, ms: float) -> None:
        run = self._pipeline.start(request, "shadow")
        trace = run.check(output) if fault is None else run.fail(fault)
        own = self._own_plan(trace)
        if dropped := self._backlog.take_dropped():
            log.event("shadow_dropped", logging.WARNING, calls=dropped)
        seen = Observation(round(ms, 3), own, compare(trace, own) if own else None, dropped)
        self._journal.record(trace, seen=seen)
        self.observe(trace)

    def _own_plan(self, checked: Trace) -> Trace | None:
        request = checked.request
        if self._pipeline.components.model is None or request.text is None:
            return None
        if checked.screening and checked.screening.abstain:
            # The screen would say the same again, and asking it may cost a pass of the model.
            return Trace(checked.decision, request, screening=checked.screening)
        own = Request(request.text, MODEL_SOURCE, request.context, background=True)
        return self._pipeline.start(own, "shadow").plan()
