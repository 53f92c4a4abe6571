"""A gate's language model: loaded on first use, and shared by taking turns."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

from intent_gate.config import Config, Decoding
from intent_gate.decision import Condition
from intent_gate.errors import Failure, ModelError, UsageError, as_model_error
from intent_gate.models.backend import Backend, Completer, Message
from intent_gate.models.queue import CallBudget, ModelQueue
from intent_gate.process import PerProcess
from intent_gate.progress import Progress, silent

SERVER_SLOTS = 4
"""How many calls one process sends to a server at once."""


class Model:
    def __init__(self, config: Config, given: object = None) -> None:
        """`given` is a Backend or a loaded `llama_cpp.Llama`, in place of the config's model."""
        if not (given is None or isinstance(given, Backend) or hasattr(given, "create_completion")):
            kind = type(given).__name__
            raise UsageError(f"`model` cannot be a {kind}: give a preset, a path or a Llama")
        self._config = config
        self._given = given
        self._backend = given if isinstance(given, Backend) else None
        self._loaded_by: int | None = None
        self._error: str | None = None
        self._loading = PerProcess(Lock)
        slots = SERVER_SLOTS if given is None and not self.in_process else 1
        self._queue = PerProcess(lambda: ModelQueue(config.queue.size, slots))

    @property
    def in_process(self) -> bool:
        """Whether llama.cpp runs it here, and so takes this process's memory."""
        if self._given is not None:
            return not isinstance(self._given, Backend)
        return self._config.model is not None and self._config.model.url is None

    def can(self, ability: Any) -> bool:
        """Whether it has one of the abilities in models/backend.py. This loads nothing."""
        if isinstance(self._given, Backend):
            return isinstance(self._given, ability)
        return issubclass(self._backend_class(), ability)

    def load(self, progress: Progress = silent) -> Backend:
        with self._loading.get():
            if self.in_process and self._loaded_by not in (None, os.getpid()):
                # llama.cpp's worker threads stay behind in the parent, and it would wait for them.
                self._error = "the model was loaded before fork; warm the gate in each worker"
                raise ModelError(self._error)
            if self._backend is None:
                try:
                    self._backend = self._open(progress)
                except ModelError as error:
                    self._error = str(error)
                    raise
                self._error, self._loaded_by = None, os.getpid()
            return self._backend

    @contextmanager
    def use(self, budget: CallBudget, ability: Any = Completer) -> Iterator[Any]:
        """Wait for a turn at the model."""
        try:
            backend = self.load()
        except ModelError as error:
            raise Failure("model_unavailable", str(error)) from None
        if not isinstance(backend, ability):
            raise UsageError(f"this model is no {ability.__name__}")
        with self._queue.get().take(budget):
            if backend is not self._backend:
                raise Failure("model_unavailable", "the gate was closed")
            try:
                yield backend
            except Failure as failure:
                if failure.reason in ("model_error", "model_unavailable"):
                    self._error = f"its last call failed: {failure.detail}"
                raise
            self._error = None

    def warm(self, prompts: Iterable[Sequence[Message]], decoding: Decoding) -> None:
        """Have the fixed part of each prompt read and cached. A server sees to that itself."""
        budget = CallBudget(background=True)
        for prompt in prompts if self.in_process else ():
            with as_model_error(), self.use(budget) as backend:
                backend.warm(prompt, decoding, budget)

    def condition(self) -> Condition:
        model = self._config.model
        label = model.label if model and self._given is None else type(self._given).__name__
        waiting = self._queue.get().waiting
        state = "not loaded yet" if self._backend is None else f"loaded, {waiting} waiting"
        return Condition(ok=self._error is None, detail=f"{label}: {self._error or state}")

    def close(self) -> None:
        if self._loaded_by == os.getpid():
            with self._queue.get().take(CallBudget(background=True)), self._loading.get():
                if self._backend is not None:
                    self._backend.close()
                self._backend = self._loaded_by = None

    def _open(self, progress: Progress) -> Backend:
        backend: Backend = self._backend_class().open(self._config, self._given, progress)
        return backend

    def _backend_class(self) -> Any:
        if self.in_process:
            from intent_gate.models.prepare import require_llama_cpp

            require_llama_cpp()
            from intent_gate.models.llama import LlamaBackend

            return LlamaBackend
        from intent_gate.models.logprobs import LogprobsBackend
        from intent_gate.models.server import ServerBackend
        from intent_gate.models.systemone import SystemOneBackend

        backends = {None: ServerBackend, "logprobs": LogprobsBackend, "systemone": SystemOneBackend}
        return backends[self._config.model.scores if self._config.model else None]
