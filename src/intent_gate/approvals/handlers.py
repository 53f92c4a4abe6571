"""Matching steps to the functions that carry them out, before anything is claimed."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any

from intent_gate.catalog import Action, Catalog
from intent_gate.catalog.conversion import Conversion, Prepared, running
from intent_gate.catalog.functions import CONTEXT, conversion_of, defaults_of
from intent_gate.decision import Step
from intent_gate.errors import UsageError
from intent_gate.frozen import thaw

Handlers = Mapping[str, Callable[..., Any]]


@dataclass(frozen=True)
class Bound:
    """A handler with the arguments of one step."""

    handler: Callable[..., Any]
    arguments: dict[str, Any]
    received: dict[str, Any] | None
    """What will reach the handler's body, as JSON. It is the step's `arguments` unless the handler
    has defaults or validators that the catalog does not know. None if they no longer convert."""
    prepared: Prepared | None = None

    def call(self) -> Any:
        with self._running():
            return self._call()

    async def acall(self) -> Any:
        with self._running():
            return await self._acall()

    @contextmanager
    def _running(self) -> Iterator[None]:
        step = None
        if self.prepared is not None:
            names = self.prepared.conversion.names
            step = {k: thaw(v) for k, v in self.arguments.items() if k in names}, self.prepared
        token = running.set(step)
        try:
            yield
        finally:
            running.reset(token)

    def _call(self) -> Any:
        result = self.handler(**self.arguments)
        if not inspect.isawaitable(result):
            return result
        if not in_event_loop():
            return asyncio.run(_awaited(result))
        # The caller's loop is blocked on this very call, so it cannot be the one to run it.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(copy_context().run, asyncio.run, _awaited(result)).result()

    async def _acall(self) -> Any:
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


def bind(step: Step, catalog: Catalog, handlers: Handlers, context: Mapping[str, Any]) -> Bound:
    if not callable(handler := handlers.get(step.action)):
        raise UsageError(f"there is no handler for `{step.action}`, so nothing was run")
    if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
        raise UsageError(f"the handler for `{step.action}` is a generator, which would not run")
    action, known = catalog[step.action], catalog.conversions.get(step.action)
    own = known if handler is catalog.handlers.get(step.action) else conversion_of(handler, action)
    arguments, prepared = thaw(step.arguments), None
    if known is not None:
        try:
            prepared = _convert_again(step, own or known)
        except Exception:  # a validator may raise anything
            return Bound(handler, arguments, None)
        if prepared.conversion.by_callee:
            arguments = thaw(prepared.values)
    # A default that the handler has too is left to it: that one has its type, and is not validated.
    defaults = {} if prepared and prepared.conversion is own else defaults_of(handler, action)
    for name in defaults.keys() - step.parameters.keys():
        if arguments.get(name) == defaults[name]:
            del arguments[name]
    if known is None and own is not None:
        with suppress(Exception):  # the handler will refuse them in the same way
            prepared = own.prepare(thaw(arguments), shown={})
    received = dict(prepared.received if prepared else step.arguments)
    received |= {name: value for name, value in defaults.items() if name not in arguments}
    try:
        signature = inspect.signature(handler)
    except ValueError:  # some built-ins have none
        return Bound(handler, arguments, received, prepared)
    for name in _not_taken(signature, arguments.keys() - step.parameters.keys()):
        del arguments[name]  # a default that this handler has no use for
        received.pop(name, None)
    _fit(step, action, signature, arguments, context)
    return Bound(handler, arguments, received, prepared)


def _not_taken(signature: inspect.Signature, names: set[str]) -> set[str]:
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
    return set() if takes_any else names - signature.parameters.keys()


def _convert_again(step: Step, conversion: Conversion) -> Prepared:
    # In a ticket of store format 1, nothing was converted before it was shown.
    shown = thaw(step.arguments) if "arguments" in step.model_fields_set else {}
    return conversion.prepare(thaw(step.parameters), shown)


def _fit(
    step: Step,
    action: Action,
    signature: inspect.Signature,
    arguments: dict[str, Any],
    context: Mapping[str, Any],
) -> None:
    """Add the context if the handler asks for it, and make sure that it can be called."""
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
