"""The threads behind the async methods, in lanes, so that no kind of work waits behind another."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from functools import partial, wraps
from threading import Lock
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeVar

from intent_gate import cancellation, log
from intent_gate.errors import GateError
from intent_gate.models.model import SERVER_SLOTS
from intent_gate.process import PerProcess

P = ParamSpec("P")
R = TypeVar("R")

Lane = Literal["planning", "checking", "answering", "reading"]

_THREADS = 4
_UNDO_PATIENCE = 2
"""Seconds that a cancelled call waits for its undoing, which then goes on without it."""


class Workers:
    def __init__(self, queue_size: int) -> None:
        # Plans wait in the model's queue, where they are counted and timed, and not for a thread.
        # So there is one for each place in it, and some more for plans that it refuses or that
        # need no model.
        self._planners = queue_size + SERVER_SLOTS + _THREADS
        self._pools: PerProcess[dict[Lane, ThreadPoolExecutor]] = PerProcess(dict)
        self._lock = PerProcess(Lock)

    @asynccontextmanager
    async def call(self) -> AsyncIterator["AsyncCall"]:
        """One async call, of any number of turns in threads.

        If it is cancelled, the tickets that it issued are withdrawn and its claim is abandoned.
        """
        caller = cancellation.Cancellation()
        try:
            yield AsyncCall(self, caller)
        except BaseException as error:
            if not isinstance(error, Exception) and caller.cancel():
                undone = self.submit("answering", partial(_undo, caller))
                if not isinstance(error, GeneratorExit):  # a closed coroutine may not wait
                    await asyncio.wait([asyncio.wrap_future(undone)], timeout=_UNDO_PATIENCE)
            raise

    def submit(self, lane: Lane, work: Callable[[], R]) -> Future[R]:
        with self._lock.get():
            if lane not in (pools := self._pools.get()):
                threads = self._planners if lane == "planning" else _THREADS
                pools[lane] = ThreadPoolExecutor(threads, f"intent-gate-{lane}")
            return pools[lane].submit(work)

    def close(self) -> None:
        """Wait for the work in hand. Further use starts new threads."""
        with self._lock.get():
            pools = list(self._pools.get().values())
            self._pools.get().clear()
        for pool in pools:
            pool.shutdown()


class AsyncCall:
    def __init__(self, workers: Workers, caller: cancellation.Cancellation) -> None:
        self._workers = workers
        self._caller = caller

    async def run(
        self, lane: Lane, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        context = copy_context()
        context.run(cancellation.CURRENT.set, self._caller)
        work = partial(context.run, partial(function, *args, **kwargs))
        return await asyncio.wrap_future(self._workers.submit(lane, work))


class _Owner(Protocol):
    _workers: Workers


T = TypeVar("T", bound=_Owner)


def twin(
    lane: Lane, method: Callable[Concatenate[T, P], R]
) -> Callable[Concatenate[T, P], Coroutine[Any, Any, R]]:
    """The async form of a blocking method, which runs it on one of a lane's threads."""

    @wraps(method)
    async def run(self: T, /, *args: P.args, **kwargs: P.kwargs) -> R:
        async with self._workers.call() as call:
            return await call.run(lane, method, self, *args, **kwargs)

    return run


def _undo(caller: cancellation.Cancellation) -> None:
    try:
        caller.undo()
    except GateError as error:
        log.event("cancellation_not_recorded", logging.ERROR, error=str(error))
