"""A wrapper that reports how a planner's call ended, and changes nothing about it."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

Ending = Callable[[Any, Exception | None], None]
"""Takes the planner's result, or what it raised. It must not raise."""
Beginning = Callable[[str | None, tuple[Any, ...], Mapping[str, Any]], Ending | None]
"""Takes the utterance and all the arguments, and returns None to leave this call alone."""


def watch(planner: Callable[..., Any], begin: Beginning) -> Callable[..., Any]:
    keyword = _first_parameter(planner)

    def start(args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Ending | None:
        if args and isinstance(args[0], str):
            return begin(args[0], args, kwargs)
        # The utterance was given by keyword, or the planner is a method and `self` came first.
        named = kwargs.get(keyword, kwargs.get("text"))
        text = next((value for value in (named, *args[1:2]) if isinstance(value, str)), None)
        return begin(text, args, kwargs)

    @functools.wraps(planner, updated=())
    def watched(*args: Any, **kwargs: Any) -> Any:
        if (end := start(args, kwargs)) is None:
            return planner(*args, **kwargs)
        try:
            result = planner(*args, **kwargs)
        except Exception as error:
            end(None, error)
            raise
        if inspect.iscoroutine(result):
            return _awaited(result, end)
        if hasattr(type(result), "add_done_callback"):
            result.add_done_callback(functools.partial(_resolved, end))
        else:
            end(result, None)
        return result

    @functools.wraps(planner, updated=())
    async def watched_async(*args: Any, **kwargs: Any) -> Any:
        return await watched(*args, **kwargs)

    is_async = any(map(inspect.iscoroutinefunction, (planner, type(planner).__call__)))
    return watched_async if is_async else watched


async def _awaited(pending: Awaitable[Any], end: Ending) -> Any:
    try:
        result = await pending
    except Exception as error:
        end(None, error)
        raise
    end(result, None)
    return result


def _resolved(end: Ending, future: Any) -> None:
    if not future.cancelled():
        error = future.exception()
        end(None if error is not None else future.result(), error)


def _first_parameter(planner: Callable[..., Any]) -> str:
    with suppress(TypeError, ValueError):  # some built-in callables have no signature
        return next((name for name in inspect.signature(planner).parameters if name != "self"), "")
    return ""
