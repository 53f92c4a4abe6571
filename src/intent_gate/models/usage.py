"""What a piece of work used that has a price: this process's CPU time, and a server's tokens."""

from contextvars import ContextVar
from time import process_time
from typing import Self

from intent_gate.decision import Record


class Usage(Record):
    cpu_ms: float
    """Of all the threads of this process."""
    model: str | None = None
    """The server's model, if it was asked."""
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    """As the server counted them. None if it did not say."""


class Meter:
    """Measures a `with` block."""

    usage: Usage

    def __enter__(self) -> Self:
        self.usage, self._start = Usage(cpu_ms=0), process_time()
        self._outer = _running.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _running.reset(self._outer)
        cpu_ms = round(1000 * (process_time() - self._start), 3)
        self.usage = self.usage.model_copy(update={"cpu_ms": cpu_ms})


_running: ContextVar[Meter | None] = ContextVar("meter", default=None)


def count_tokens(model: str, input_tokens: object, output_tokens: object) -> None:
    """Tell the running meter, if there is one, what a server's answer says that it used."""
    if meter := _running.get():
        meter.usage = Usage(
            cpu_ms=0,
            model=model,
            input_tokens=_plus(meter.usage.input_tokens, input_tokens),
            output_tokens=_plus(meter.usage.output_tokens, output_tokens),
        )


def _plus(total: int | None, said: object) -> int | None:
    return total + said if total is not None and type(said) is int and 0 <= said < 2**40 else None
