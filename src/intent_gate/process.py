"""State that must not be inherited across `fork`."""

import os
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

at_fork: Callable[..., None] = getattr(os, "register_at_fork", lambda **hooks: None)
"""`os.register_at_fork`, which a system without `fork`, such as Windows, neither has nor needs."""


class PerProcess(Generic[T]):
    """A value that a forked child makes anew: the thread that held the parent's lock is gone."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values = {os.getpid(): make()}

    def get(self) -> T:
        if (pid := os.getpid()) not in self._values:
            self._values.setdefault(pid, self._make())
        return self._values[pid]
