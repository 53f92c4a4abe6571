"""The one path from an utterance, or a planner's output, to a decision. It stores nothing."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from time import monotonic, perf_counter
from typing import TYPE_CHECKING, Any

from intent_gate import cancellation, heeding, log, messages, verdicts
from intent_gate.components import Components
from intent_gate.decision import (
    MODEL_SOURCE,
    Decision,
    Mode,
    Screening,
    Verdict,
    new_id,
)
from intent_gate.errors import Failure, GateError
from intent_gate.models import CallBudget
from intent_gate.propose import Proposer
from intent_gate.propose.doubts import Doubts
from intent_gate.records import Call, Heard, Plan, Reading, Recovered, Request, Trace, ValidCall
from intent_gate.recovery import recover
from intent_gate.text import is_encodable
from intent_gate.validation import Validator

if TYPE_CHECKING:
    from intent_gate.route import Router

_UNSCREENED = Reading(Screening(abstain=False, reason="screen_off"))


class Pipeline:
    """Live calls, shadow calls, replays and benchmarks all start a run here."""

    def __init__(self, components: Components) -> None:
        self.components = components
        self.validator = Validator(components.catalog, components.config.limits.nesting)

    def start(self, request: Request, mode: Mode) -> "Run":
        return Run(self, request, mode)

    def screen(self, text: str) -> Screening:
        """The screen's opinion alone. Unlike a run, this raises when a part breaks."""
        run = self.start(Request(text, MODEL_SOURCE), "batch")
        try:
            return run.read().screening
        except Failure as failure:
            raise GateError(f"the screen failed: {failure.detail}") from None


class Run:
    """One request on its way through the stages. Every way out of it is a Trace."""

    def __init__(self, pipeline: Pipeline, request: Request, mode: Mode) -> None:
        self._components = pipeline.components
        self._validator = pipeline.validator
        self._policy = self._components.policy.current  # one policy for the whole run
        self._request = request
        self._mode = mode
        self._deadline: float | None = None
        self._timings: dict[str, float] = {}
        self._reading: Reading | None = None
        self._evidence: dict[str, Any] = {}
        self._repairs: tuple[str, ...] = ()

    def screen(self) -> Trace | None:
        """The decision, if the utterance settles it. Otherwise go on with `check`."""
        try:
            return self._abstention()
        except Exception as error:
            return self.fail(error)

    def plan(self) -> Trace:
        """Make a plan with the reader and the gate's own model, and decide on it."""
        self._components.require_planner()
        return self._closed(self._plan)

    def check(self, output: object) -> Trace:
        """Decide on a planner's output. None is its way to say that there is nothing to do."""
        return self._closed(lambda: self._check(output))

    def redecide(
        self, calls: Sequence[Call], earlier: Decision, edits: Mapping[int, Heard]
    ) -> Trace:
        """Validate and judge an earlier decision's steps after a person has edited them."""

        def path() -> Trace:
            valid = self._validate(Recovered(tuple(calls), earlier.repairs))
            steps = enumerate(zip(valid, earlier.steps, strict=True))
            unheeded = [
                *earlier.unheeded,
                *(words for edit in edits.values() for words in edit.unheeded),
            ]
            revised = [
                heeding.revised(call, step, edits.get(index)) for index, (call, step) in steps
            ]
            return self._judge(revised, earlier.confidence, unheeded)

        return self._closed(path)

    def fail(self, error: Exception, reason: str = "internal_error") -> Trace:
        """The `failed` decision for a fault."""
        if isinstance(error, Failure):
            return self._finish("failed", error.reason, messages.failure(error.detail))
        log.event("fault", logging.ERROR, reason=reason, error=type(error).__name__)
        return self._finish("failed", reason, messages.failure(f"{type(error).__name__}: {error}"))

    def read(self) -> Reading:
        if self._reading is None:
            self._check_utterance()
            with self._loading("screen_unavailable"):
                screen = self._components.screen()
            with self._stage("screen"):
                self._reading = self._route(screen) if screen else _UNSCREENED
            self._evidence["screening"] = self._reading.screening
        return self._reading

    def _route(self, router: "Router") -> Reading:
        """Routing goes by the words alone. Their values may show that it was mistaken."""
        from intent_gate import planner

        text, budget, filler = self._request.text or "", self._budget(), self._components.filler
        routes = (reading := router.read(text, budget, self._request.last)).routes
        if routes and routes[0].follows and planner.adds_nothing(routes[0], filler(), self._now()):
            routes = (reading := router.read(text, budget)).routes
        if len(routes) > 1 and planner.are_one_request(routes, filler(), self._now()):
            reading = router.read(text, budget, whole=True)
        return planner.by_kind(reading, filler()) if reading.routes else reading

    def _budget(self) -> CallBudget:
        """The clock starts once the parts are loaded: a first download is not a slow answer."""
        self._deadline = self._deadline or monotonic() + self._components.config.queue.deadline
        return _Cancellable(self._deadline, self._request.background)

    @contextmanager
    def _loading(self, reason: str) -> Iterator[None]:
        try:
            yield
        except GateError as error:
            raise Failure(reason, str(error)) from None

    def _closed(self, path: Callable[[], Trace]) -> Trace:
        try:
            return path()
        except Exception as error:  # whatever broke, the answer is `failed`
            return self.fail(error)

    def _check_utterance(self) -> None:
        text, limit = self._request.text or "", self._components.config.limits.utterance_chars
        if len(text) > limit:
            raise Failure("utterance_too_long", f"the utterance is over {limit} characters")
        if not is_encodable(text):
            raise Failure("utterance_malformed", "the utterance has a lone surrogate")

    def _abstention(self) -> Trace | None:
        self._check_utterance()
        if self._request.text is None or self._request.source != MODEL_SOURCE:
            return None
        if not self._request.text.strip():
            return self._abstain("empty_utterance", None)
        screening = self.read().screening
        return self._abstain(screening.reason, screening.confidence) if screening.abstain else None

    def _plan(self) -> Trace:
        self._check_utterance()
        components, text = self._components, self._request.text or ""
        if text.strip() and components.model is not None:
            with self._loading("model_unavailable"):
                components.model.load()
        if abstention := self._abstention():
            return abstention
        if (reading := self.read()).screening.reason == "other_language":
            return self._abstain("other_language", None)
        if components.proposer is None:
            return self._read_plan(reading)
        return self._written_plan(components.proposer, text, reading)

    def _read_plan(self, reading: Reading) -> Trace:
        from intent_gate import planner

        components, model = self._components, self._components.model
        with self._loading("screen_unavailable"):
            filler = components.filler()
        doubts = Doubts(model, components.config.decoding, self._budget()) if model else None
        with self._stage("propose"):
            heard = planner.plan(reading, components.catalog, filler, doubts, self._now())
            heard = [
                heeding.acceptable(
                    h, components.catalog[h.action], lambda c: self._validator.validate([c], None)
                )
                for h in heard
            ]
        self._evidence.update(attempts=1, tokens=doubts.tokens if doubts else 0)
        steps = [{"action": step.action, "parameters": step.parameters} for step in heard]
        valid = self._validate(self._recover(json.dumps({"steps": steps}, ensure_ascii=False)))
        calls = list(map(heeding.marked, valid, heard))
        if planner.refers_to_nothing(reading, calls, filler):
            return self._abstain("nothing_to_refer_to", max(reading.follow_up, 0.5))
        unheeded = [*(words for step in heard for words in step.unheeded), *reading.unsupported]
        return self._judge(calls, self._confidence(calls), unheeded)

    def _written_plan(self, proposer: Proposer, text: str, reading: Reading) -> Trace:
        attempt, failure = 0, None
        while True:
            with self._stage("propose"):
                proposal = proposer.propose(text, reading, self._budget(), attempt, failure)
            attempt += 1
            tokens = self._evidence.get("tokens", 0) + proposal.tokens
            self._evidence.update(attempts=attempt, tokens=tokens)
            try:
                calls = self._validate(self._recover(proposal.text, proposal.cut_off))
            except Failure as unusable:
                if attempt > self._components.config.decoding.retries:
                    raise
                failure = unusable
            else:
                return self._judge(calls, self._confidence(calls), self._left_out(calls))

    def _check(self, output: object) -> Trace:
        if abstention := self._abstention():
            with suppress(Failure):
                self._evidence["suppressed"] = self._recover(output).calls
            return replace(abstention, **self._evidence)
        calls = self._validate(self._recover(output))
        return self._judge(calls, self._confidence(calls), self._left_out(calls))

    def _left_out(self, calls: Sequence[ValidCall]) -> list[str]:
        if not (calls and self._reading and self._reading.routes):
            return []

        with self._loading("screen_unavailable"):
            filler = self._components.filler()
        with self._stage("screen"):
            return heeding.left_out(
                calls, self._request.text or "", self._reading, filler, self._now()
            )

    def _now(self) -> datetime:
        return self._components.now(self._request.now)

    def _recover(self, output: object, cut_off: bool = False) -> Recovered:
        self._repairs = ()
        if output is None:
            return Recovered(())
        limits = self._components.config.limits
        self._evidence.update(output=_as_text(output, limits.output_chars), parsed=False)
        with self._stage("recover"):
            recovered = recover(output, limits, cut_off=cut_off, actions=self._components.catalog)
        self._evidence["parsed"] = True
        self._repairs = recovered.repairs
        return recovered

    def _validate(self, recovered: Recovered) -> tuple[ValidCall, ...]:
        if len(recovered.calls) > (limit := self._components.config.limits.steps):
            raise Failure("too_many_steps", f"the plan has more than {limit} steps")
        with self._stage("validate"):
            calls, repairs = self._validator.validate(recovered.calls, self._request.text)
        self._repairs = tuple(dict.fromkeys((*recovered.repairs, *repairs)))
        return calls

    def _confidence(self, calls: Sequence[ValidCall]) -> float | None:
        reading = self._reading
        return reading.confidence_in([call.action for call in calls]) if reading else None

    def _judge(
        self, calls: Sequence[ValidCall], confidence: float | None, unheeded: Sequence[str]
    ) -> Trace:
        if not calls:
            return self._abstain("empty_plan", confidence)
        request = self._request
        plan = Plan(
            calls=tuple(calls),
            source=request.source,
            at=datetime.now(UTC),
            confidence=confidence,
            repairs=self._repairs,
            context=request.context,
            grounded=request.text is not None,
        )
        self._evidence["plan"] = plan
        with self._stage("policy"):
            rulings = self._policy.judge(plan)
        fields = verdicts.of(
            calls, rulings, tuple(dict.fromkeys(unheeded)), self._components.catalog
        )
        return self._finish(**fields, confidence=confidence)

    def _abstain(self, reason: str, confidence: float | None) -> Trace:
        message = messages.ABSTENTIONS[reason]
        return self._finish("no_action", reason, message, confidence=confidence)

    def _finish(self, verdict: Verdict, reason: str, message: str, **fields: Any) -> Trace:
        timings = {**self._timings, "total": sum(self._timings.values())}
        now = datetime.now(UTC)
        decision = Decision(
            id=new_id(now),
            verdict=verdict,
            reason=reason,
            message=message,
            source=self._request.source,
            mode=self._mode,
            policy=self._policy.digest,
            created_at=now,
            repairs=self._repairs,
            timings={stage: round(ms, 3) for stage, ms in timings.items()},
            **fields,
        )
        return Trace(decision, self._request, **self._evidence)

    def _stage(self, name: str) -> "_Stopwatch":
        return _Stopwatch(self._timings, name)


@dataclass(frozen=True)
class _Cancellable(CallBudget):
    """Runs out early if the caller stops waiting, so that the model does not work for nobody."""

    caller: cancellation.Cancellation = field(default_factory=cancellation.current)

    def remaining(self) -> float:
        if self.caller.is_cancelled:
            raise Failure("deadline_exceeded", "the caller stopped waiting")
        return super().remaining()


class _Stopwatch:
    """Adds a block's milliseconds to a stage's. A class, because `contextmanager` is slower."""

    def __init__(self, timings: dict[str, float], stage: str) -> None:
        self._timings = timings
        self._stage = stage

    def __enter__(self) -> None:
        self._start = perf_counter()

    def __exit__(self, *_: object) -> None:
        ms = (perf_counter() - self._start) * 1000
        self._timings[self._stage] = self._timings.get(self._stage, 0) + ms


def _as_text(output: object, limit: int) -> str | None:
    """An output as the journal keeps it; None for one that is too large or has no text form."""
    if isinstance(output, str):
        return output if len(output) <= limit else None
    pieces, size = [], 0
    with suppress(Exception):
        for piece in json.JSONEncoder(ensure_ascii=False, default=repr).iterencode(output):
            pieces.append(piece)
            if (size := size + len(piece)) > limit:
                return None
        return "".join(pieces)
    return None
