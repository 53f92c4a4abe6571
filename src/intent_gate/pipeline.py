"""The one path from an utterance, or a planner's output, to a decision. It stores nothing."""

import json
import logging
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import starmap
from time import monotonic, perf_counter
from typing import Any

from intent_gate import cancellation, log, messages
from intent_gate.components import Components
from intent_gate.decision import (
    MODEL_SOURCE,
    STRICTNESS,
    Decision,
    Mode,
    Screening,
    Step,
    Verdict,
    new_id,
)
from intent_gate.errors import Failure, GateError, UsageError
from intent_gate.models import CallBudget, Model
from intent_gate.records import Call, Plan, Reading, Recovered, Request, Trace, ValidCall
from intent_gate.recovery import recover
from intent_gate.text import is_encodable
from intent_gate.validation import Validator

Edited = Container[tuple[int, str]]
"""Parameters, each by its step's position and its name."""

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
        """Have the gate's own model propose a plan, and decide on it."""
        if (model := self._components.model) is None:
            raise UsageError("`plan` needs a model, and the config says `model: null`")
        return self._closed(lambda: self._plan(model))

    def check(self, output: object) -> Trace:
        """Decide on a planner's output. None is its way to say that there is nothing to do."""
        return self._closed(lambda: self._check(output))

    def redecide(self, calls: Sequence[Call], earlier: Decision, edited: Edited) -> Trace:
        """Validate and judge an earlier decision's steps after a person has edited them.

        What they gave counts as said, and the rest is as grounded as it was: grounding it all
        afresh would let an edit of one parameter clear the marks of another.
        """

        def marked(index: int, call: ValidCall) -> ValidCall:
            step = earlier.steps[index]
            ungrounded, pasted = (
                tuple(name for name in names if (index, name) not in edited)
                for names in (step.ungrounded, step.pasted)
            )
            return replace(call, ungrounded=ungrounded, pasted=pasted)

        def path() -> Trace:
            valid = self._validate(Recovered(tuple(calls), earlier.repairs))
            return self._judge(tuple(starmap(marked, enumerate(valid))), earlier.confidence)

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
                text = self._request.text or ""
                self._reading = screen.read(text, self._budget()) if screen else _UNSCREENED
            self._evidence["screening"] = self._reading.screening
        return self._reading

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

    def _plan(self, model: Model) -> Trace:
        self._check_utterance()
        if (text := self._request.text or "").strip():
            with self._loading("model_unavailable"):
                self._components.proposer()
                model.load()
        if abstention := self._abstention():
            return abstention
        proposer, reading, attempt, failure = self._components.proposer(), self.read(), 0, None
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
                return self._judge(calls, self._confidence(calls))

    def _check(self, output: object) -> Trace:
        if abstention := self._abstention():
            with suppress(Failure):
                self._evidence["suppressed"] = self._recover(output).calls
            return replace(abstention, **self._evidence)
        calls = self._validate(self._recover(output))
        return self._judge(calls, self._confidence(calls))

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

    def _judge(self, calls: tuple[ValidCall, ...], confidence: float | None) -> Trace:
        if not calls:
            return self._abstain("empty_plan", confidence)
        request = self._request
        plan = Plan(
            calls=calls,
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
        steps = [_step(call, r.verdict, r.rule) for call, r in zip(calls, rulings, strict=True)]
        step, ruling = max(zip(steps, rulings, strict=True), key=lambda s: STRICTNESS[s[0].verdict])
        message = messages.sentence(step.verdict, steps, self._components.catalog)
        if step.verdict == "clarify":
            reason = "missing_parameter"
        else:
            reason = "policy_rule" if step.rule else "policy_default"
            if ruling.message:
                # A rule's words may explain a question, but the person must still see the steps.
                denied = step.verdict == "deny"
                message = ruling.message if denied else f"{ruling.message} {message}"
        return self._finish(
            step.verdict, reason, message, steps=steps, confidence=confidence, rule=step.rule
        )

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


def _step(call: ValidCall, verdict: Verdict, rule: str | None) -> Step:
    return Step(
        action=call.action,
        parameters=dict(call.parameters),
        verdict="clarify" if call.missing and verdict != "deny" else verdict,
        risk=call.risk,
        rule=rule,
        missing=call.missing,
        ungrounded=call.ungrounded,
        pasted=call.pasted,
        call_id=call.call_id,
        arguments=dict(call.arguments),
    )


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
