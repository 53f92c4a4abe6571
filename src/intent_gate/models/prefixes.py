"""The model's state after a prompt's fixed part, kept so that it is computed once."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from intent_gate.models.arrays import ArrayCache
from intent_gate.models.engine import Engine
from intent_gate.models.queue import CallBudget
from intent_gate.text import digest


class Prefixes:
    """In memory and on disk, each capped in bytes.

    A prefix is always evaluated by itself and from an empty sequence, so an answer never depends
    on what was asked before it, or on whether the prefix was found here.
    """

    def __init__(self, engine: Engine, model: str, disk: ArrayCache, memory_bytes: int) -> None:
        self._engine = engine
        self._model = model
        self._disk = disk
        self._memory_bytes = memory_bytes
        self._memory: OrderedDict[str, np.ndarray] = OrderedDict()
        self._current: str | None = None

    def start_from(self, tokens: Sequence[int], budget: CallBudget) -> None:
        """Leave the engine holding just these tokens."""
        key = digest(self._model, tokens)
        if key == self._current:
            self._engine.rewind(len(tokens))
            return
        self._current = None
        state = self._memory.pop(key, None)
        if state is None:
            state = (self._disk.get(key) or {}).get("state")
        if state is None or not self._engine.restore(state, len(tokens)):
            self._engine.rewind(0)
            self._engine.advance(tokens, budget)
            state = self._engine.save()
            self._disk.put(key, {"state": state})
        self._current = key
        self._memory[key] = state
        while sum(kept.nbytes for kept in self._memory.values()) > self._memory_bytes:
            self._memory.popitem(last=False)
