"""A planner turned into a function from an utterance to a Decision."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from intent_gate.approvals.arguments import label, utterance
from intent_gate.approvals.handlers import is_async
from intent_gate.approvals.intake import Intake
from intent_gate.approvals.workers import Workers
from intent_gate.decision import Decision
from intent_gate.errors import UsageError
from intent_gate.pipeline import Run

Context = Mapping[str, Any] | Callable[..., Mapping[str, Any] | None] | None
Session = str | Callable[..., str | None] | None


@dataclass(frozen=True)
class Wrapping:
    intake: Intake
    workers: Workers
    source: str
    context: Context
    session: Session
    by: Session
    always_call: bool

    def around(self, planner: Callable[..., Any]) -> Callable[..., Any]:
        if not callable(planner):
            raise UsageError(f"a planner should be a function, not a {type(planner).__name__}")

        name = _first_parameter(planner)

        def wrapped(*given: Any, **kwargs: Any) -> Decision:
            text, *args = given or [_take_utterance(kwargs, name)]
            run, session = self._begin(text, *args, **kwargs)
            trace = run.screen()
            if trace is None or self.always_call:
                try:
                    output = planner(text, *args, **kwargs)
                except Exception as error:
                    trace = trace or run.fail(error, "planner_error")
                else:
                    trace = run.check(_not_a_coroutine(output))
            return self.intake.settle(run, trace, session)

        async def awrapped(*given: Any, **kwargs: Any) -> Decision:
            text, *args = given or [_take_utterance(kwargs, name)]
            run, session = self._begin(text, *args, **kwargs)
            async with self.workers.call() as call:
                trace = await call.run("checking", run.screen)
                if trace is None or self.always_call:
                    try:
                        output = await planner(text, *args, **kwargs)
                    except Exception as error:
                        trace = trace or run.fail(error, "planner_error")
                    else:
                        trace = await call.run("checking", run.check, output)
                return await call.run("checking", self.intake.settle, run, trace, session)

        return functools.wraps(planner, updated=())(awrapped if is_async(planner) else wrapped)

    def _begin(self, text: str, /, *args: Any, **kwargs: Any) -> tuple[Run, str | None]:
        settings: list[Any] = [self.context, self.session, self.by]
        context, session, by = (
            given(text, *args, **kwargs) if callable(given) else given for given in settings
        )
        request = self.intake.request(utterance(text), self.source, context, by)
        session = label("session", session)
        return self.intake.start(request, session), session


def _first_parameter(planner: Callable[..., Any]) -> str:
    try:
        return next(iter(inspect.signature(planner).parameters), "text")
    except (TypeError, ValueError):  # some built-in callables have no signature
        return "text"


def _take_utterance(kwargs: dict[str, Any], name: str) -> str:
    """The wrapper shows the planner's signature, so the utterance may come under its name there."""
    return utterance(kwargs.pop(name if name in kwargs else "text", None))


def _not_a_coroutine(output: object) -> object:
    if inspect.iscoroutine(output):
        output.close()
        raise UsageError("the planner returned a coroutine: define it with `async def`")
    return output
