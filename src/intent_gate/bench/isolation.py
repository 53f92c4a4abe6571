"""Running a function in a new process, whose memory and crashes are its own."""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from intent_gate.errors import Failure, GateError

T = TypeVar("T")
Send = Callable[[Any], None]


def isolated(function: Callable[[T, Send], None], argument: T, receive: Send) -> str | None:
    """`receive` gets what the function sends, as it comes. Returns why it failed, if it did."""
    context = multiprocessing.get_context("spawn")  # a fork would start with this one's memory
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_child, args=(function, argument, theirs), daemon=True)
    error = None
    with ours:
        with theirs:
            process.start()
        try:
            with suppress(EOFError):
                while True:
                    message, error = ours.recv()
                    if error is None:
                        receive(message)
            process.join()
        finally:
            process.kill()
            process.join()
    if error or not (code := process.exitcode):
        return error
    if code == -signal.SIGKILL:
        return "its process was killed, perhaps for lack of memory"
    return f"its process crashed ({signal.strsignal(-code) if code < 0 else f'exit code {code}'})"


def _child(function: Callable[[T, Send], None], argument: T, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends this process
    with suppress(BrokenPipeError):  # the parent has gone
        try:
            function(argument, lambda message: pipe.send((message, None)))
        except Failure as failure:
            pipe.send((None, failure.detail))
        except GateError as error:
            pipe.send((None, str(error)))
        except Exception as error:
            pipe.send((None, f"{type(error).__name__}: {error}"))
