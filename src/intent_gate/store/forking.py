"""Keeps connections from crossing a fork.

It is not enough for a child to open its own. SQLite tracks file locks per process, so a child
that inherits an open connection believes that it holds locks which stayed with its parent.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol
from weakref import WeakSet

from intent_gate.process import at_fork

_DRAIN_TIMEOUT = 5


class Member(Protocol):
    def before_fork(self) -> None: ...
    def in_child(self) -> None: ...


class ForkGuard:
    """Has a fork wait for transactions under way, and new ones wait for the fork."""

    def __init__(self) -> None:
        self._members: WeakSet[Member] = WeakSet()
        self._changed = threading.Condition()
        self._inside: list[tuple[Member, int]] = []
        self._forks = 0
        at_fork(before=self._before, after_in_parent=self._in_parent, after_in_child=self._in_child)

    @contextmanager
    def hold(self, member: Member) -> Iterator[None]:
        entry = member, threading.get_ident()
        with self._changed:
            self._changed.wait_for(lambda: not self._forks or entry in self._inside)
            self._members.add(member)
            self._inside.append(entry)
        try:
            yield
        finally:
            with self._changed:
                self._inside.remove(entry)
                self._changed.notify_all()

    def is_held_by(self, member: Member) -> bool:
        return any(holder is member for holder, _ in self._inside)

    def _before(self) -> None:
        me = threading.get_ident()
        self._changed.acquire()
        self._forks += 1
        self._changed.wait_for(
            lambda: all(thread == me for _, thread in self._inside), _DRAIN_TIMEOUT
        )
        for member in self._members:
            member.before_fork()

    def _in_parent(self) -> None:
        self._forks -= 1
        self._changed.notify_all()
        self._changed.release()

    def _in_child(self) -> None:
        for member in self._members:
            member.in_child()
        me = threading.get_ident()
        self._inside = [entry for entry in self._inside if entry[1] == me]
        self._changed, self._forks = threading.Condition(), 0


GUARD = ForkGuard()
