"""The model's state after a prompt's fixed part, kept so that it is computed once."""

from collections import OrderedDict
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from intent_gate.errors import Failure
from intent_gate.models.arrays import ArrayCache, Arrays
from intent_gate.models.engine import BATCH, Engine
from intent_gate.models.queue import CallBudget
from intent_gate.text import digest


class Prefixes:
    """In memory and on disk, each capped in bytes.

    A prefix is always evaluated in the same batches, so an answer never depends on what was asked
    before it, on whether the prefix was found here, or on how many calls it took to read.
    """

    def __init__(self, engine: Engine, model: str, disk: ArrayCache, memory_bytes: int) -> None:
        self._engine = engine
        self._model = model
        self._disk = disk
        self._memory_bytes = memory_bytes
        self._memory: OrderedDict[str, Arrays] = OrderedDict()
        self._held: Sequence[int] = ()
        """The prefix, or the part of one, that the engine's sequence begins with."""

    def start_from(self, tokens: Sequence[int], budget: CallBudget) -> None:
        """Leave the engine holding just these tokens. What the deadline interrupts is kept."""
        engine, key = self._engine, digest(self._model, BATCH, tokens)
        if tokens == self._held and engine.rewind(len(tokens)):
            return
        shared, self._held = _whole_batches_in_common(tokens, self._held), ()
        kept = self._memory.get(key) or self._disk.get(key)
        if kept and kept["length"] > shared and engine.restore(kept["state"], int(kept["length"])):
            self._remember(key, kept)
        elif not engine.rewind(shared):
            engine.rewind(0)
        start = engine.length
        try:
            if start < len(tokens):
                engine.advance(tokens[start:], budget)
        except Failure as failure:
            if failure.reason == "deadline_exceeded":
                self._keep(key, tokens, start)
            raise
        self._keep(key, tokens, start)

    def _keep(self, key: str, tokens: Sequence[int], start: int) -> None:
        self._held = tokens[: self._engine.length]
        if len(self._held) > start:
            entry = {"state": self._engine.save(), "length": np.array(len(self._held))}
            self._disk.put(key, entry)
            self._remember(key, entry)

    def _remember(self, key: str, entry: Arrays) -> None:
        self._memory[key] = entry
        self._memory.move_to_end(key)
        while sum(kept["state"].nbytes for kept in self._memory.values()) > self._memory_bytes:
            self._memory.popitem(last=False)


def _whole_batches_in_common(tokens: Sequence[int], held: Sequence[int]) -> int:
    """In tokens. The last token is never counted, so that there is something left to read."""
    same = takewhile(lambda pair: pair[0] == pair[1], zip(tokens[:-1], held, strict=False))
    return len(list(same)) // BATCH * BATCH
