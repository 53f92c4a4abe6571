"""How long-running work reports to a caller who wants to know."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and the total (0 when unknown)."""


def silent(task: str, done: int, total: int) -> None:
    """The library's default: it prints nothing."""
