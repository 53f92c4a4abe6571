"""A user's own planner, in the place of the gate's model."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from intent_gate.errors import UsageError
from intent_gate.text import digest, printable


@dataclass(frozen=True)
class Planner:
    name: str
    function: Callable[[str], object]
    """From an utterance to an output that `check` takes. It may be async."""
    fingerprint: str

    @classmethod
    def load(cls, name: str) -> Self:
        """Import `module:function`. Its fingerprint is that of the module's file."""
        module, _, attribute = name.partition(":")
        if not all(part.isidentifier() for part in f"{module}.{attribute}".split(".")):
            raise _refusal(name, "should be written as module:function, such as my_app.llm:plan")
        try:
            function = pkgutil.resolve_name(name)
        except (Exception, SystemExit) as error:  # importing runs the user's code
            raise _refusal(name, f"cannot be loaded: {type(error).__name__}: {error}") from None
        try:
            inspect.signature(function).bind("an utterance")
        except (TypeError, ValueError):
            raise _refusal(name, "should be a function that takes the utterance alone") from None
        file = getattr(pkgutil.resolve_name(module), "__file__", None)
        source = Path(file).read_bytes() if file and Path(file).is_file() else None
        return cls(name, function, digest(name, source))


def _refusal(name: str, why: str) -> UsageError:
    return UsageError(printable(f"the planner `{name}` {why}"))
