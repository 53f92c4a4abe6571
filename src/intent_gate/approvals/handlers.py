"""Matching steps to the functions that carry them out, before anything is claimed."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any

from intent_gate.catalog import Action
from intent_gate.catalog.importing import CONTEXT
from intent_gate.decision import Step
from intent_gate.errors import UsageError
from intent_gate.frozen import thaw

Handlers = Mapping[str, Callable[..., Any]]


@dataclass(frozen=True)
class Bound:
    """A handler with the arguments of one step."""

    handler: Callable[..., Any]
    arguments: dict[str, Any]

    def call(self) -> Any:
        result = self.handler(**self.arguments)
        if not inspect.isawaitable(result):
            return result
        if not in_event_loop():
            return asyncio.run(_awaited(result))
        # The caller's loop is blocked on this very call, so it cannot be the one to run it.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(copy_context().run, asyncio.run, _awaited(result)).result()

    async def acall(self) -> Any:
        if is_async(self.handler):
            result = self.handler(**self.arguments)
        else:
            result = await asyncio.to_thread(self._call_in_thread)
        return await result if inspect.isawaitable(result) else result

    def _call_in_thread(self) -> Any:
        try:
            return self.handler(**self.arguments)
        except StopIteration as error:  # a future cannot carry it, and would never finish
            raise RuntimeError("the handler raised StopIteration") from error


def bind(step: Step, action: Action, handlers: Handlers, context: Mapping[str, Any]) -> Bound:
    if not callable(handler := handlers.get(step.action)):
        raise UsageError(f"there is no handler for `{step.action}`, so nothing was run")
    if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
        raise UsageError(f"the handler for `{step.action}` is a generator, which would not run")
    arguments = thaw(step.parameters)
    try:
        signature = inspect.signature(handler)
    except ValueError:  # some built-ins have none
        return Bound(handler, arguments)
    asked = signature.parameters.get(CONTEXT)
    if asked is not None and (
        asked.kind is asked.KEYWORD_ONLY
        or (asked.kind is asked.POSITIONAL_OR_KEYWORD and CONTEXT not in action.properties)
    ):
        if CONTEXT in arguments:
            # What a model wrote must never arrive as what the caller vouched for.
            raise UsageError(
                f"`{step.action}` has a parameter named `{CONTEXT}`, so its handler cannot ask "
                "for the caller's: declare it in the catalog, and take it as an ordinary "
                "parameter, not a keyword-only one"
            )
        arguments[CONTEXT] = thaw(context)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise UsageError(f"the handler for `{step.action}` does not fit: {error}") from None
    return Bound(handler, arguments)


def is_async(function: Callable[..., Any]) -> bool:
    """Whether calling it gives a coroutine, as far as that can be told without calling it."""
    candidates = function, inspect.unwrap(function), type(function).__call__
    return any(map(inspect.iscoroutinefunction, candidates))


def in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


async def _awaited(awaitable: Awaitable[Any]) -> Any:
    return await awaitable
