"""A thin, typed layer over llama.cpp's C interface: one context that holds one sequence.

The gate does not use `llama_cpp.Llama`, which cannot stop part-way through the network, save a
prefix cheaply, or take forced tokens in a batch.
"""

import ctypes
import math
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llama_cpp as lc
import numpy as np
from llama_cpp._ctypes_extensions import load_shared_library

from intent_gate.errors import Failure, ModelError
from intent_gate.models.queue import CallBudget

BATCH = 64
"""Tokens in one call to llama.cpp. The deadline is checked between calls."""


def usable_cores() -> int:
    """The cores that this process may run on, within its container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = math.inf
    with suppress(OSError, ValueError):
        allowed, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        quota = int(allowed) // int(period)
    return max(1, int(min(cores or 1, quota, 8)))  # past eight, memory is the bottleneck


@cache
def _ggml() -> ctypes.CDLL:
    library: ctypes.CDLL = load_shared_library("ggml-base", lc.llama_cpp._base_path)
    library.ggml_get_name.restype = ctypes.c_char_p
    library.ggml_nelements.restype = ctypes.c_int64
    library.ggml_get_name.argtypes = library.ggml_nelements.argtypes = [ctypes.c_void_p]
    library.ggml_backend_tensor_get.argtypes = [*[ctypes.c_void_p] * 2, *[ctypes.c_size_t] * 2]
    return library


class Engine:
    def __init__(self, weights: Any, context: int, threads: int) -> None:
        self.vocab: Any = lc.llama_model_get_vocab(weights)
        self.layers = lc.llama_model_n_layer(weights)
        self.width = lc.llama_model_n_embd(weights)
        self.capacity = context
        self.length = 0
        """How many tokens the sequence holds."""
        self._vocabulary_size = lc.llama_vocab_n_tokens(self.vocab)
        self._stop_after: bytes | None = None
        self._states: list[np.ndarray] = []
        self._watcher = lc.ggml_backend_sched_eval_callback(self._watch)
        params = lc.llama_context_default_params()
        params.n_ctx = context
        params.n_batch = params.n_ubatch = BATCH
        params.n_threads = params.n_threads_batch = threads
        params.cb_eval = self._watcher
        params.flash_attn_type = lc.LLAMA_FLASH_ATTN_TYPE_DISABLED  # slower on a CPU
        if not (handle := lc.llama_init_from_model(weights, params)):
            raise ModelError(f"llama.cpp cannot make a context of {context} tokens for it")
        self._context = handle
        self._memory: Any = lc.llama_get_memory(handle)
        self._batch = lc.llama_batch_init(BATCH, 0, 1)
        self._pads = False
        """Whether batches get filler, which only a model that can go back may have."""

    def try_out(self) -> None:
        """Run two tokens, to learn whether the model predicts a next one and can take one back."""
        pools = lc.llama_pooling_type(self._context) != lc.LLAMA_POOLING_TYPE_NONE
        if pools or not self._memory:
            raise ModelError("it is an embedding model, which writes no text")
        if not np.isfinite(self.advance([0, 0], CallBudget())).all():
            raise ModelError("it computes NaN, so its weights are damaged")
        self._pads = self.rewind(1)
        self.rewind(0)

    def tokenize(self, text: str, *, control: bool = False) -> list[int]:
        """Control tokens that are spelt out stay ordinary characters, unless `control` is set."""
        if control:
            return self._tokenize(text, True)
        if lc.llama_vocab_type(self.vocab) == lc.LLAMA_VOCAB_TYPE_SPM:
            # SentencePiece opens every text with a space, and prompts here are made of many texts.
            tokens = self._tokenize(f"\n{text}", False)[len(self._tokenize("\n", False)) :]
        else:
            tokens = self._tokenize(text, False)
        # llama.cpp finds user-defined tokens, such as <think>, whatever it is told. So the text is
        # cut inside each. Some vocabularies define runs of spaces that way, which are harmless.
        found = {self.spelling(token) for token in set(tokens) if self._is_user_defined(token)}
        cuts = [
            f"(?<={re.escape(word[0])})(?={re.escape(word[1:])})"
            for word in found
            if len(word) > 1 and not word.isspace() and word in text
        ]
        if not cuts:
            return tokens
        return [token for piece in re.split("|".join(cuts), text) for token in self.tokenize(piece)]

    def spelling(self, token: int) -> str:
        """As the vocabulary lists it. A token that the model lacks has the number -1."""
        listed = lc.llama_vocab_get_text(self.vocab, token) if token >= 0 else b""
        return listed.decode(errors="replace")

    def _is_user_defined(self, token: int) -> bool:
        return bool(lc.llama_vocab_get_attr(self.vocab, token) & lc.LLAMA_TOKEN_ATTR_USER_DEFINED)

    def _tokenize(self, text: str, control: bool) -> list[int]:
        data = text.encode()
        room = (lc.llama_token * (len(data) + 8))()
        count = lc.llama_tokenize(self.vocab, data, len(data), room, len(room), False, control)
        return list(room[:count])

    def advance(self, tokens: Sequence[int], budget: CallBudget) -> np.ndarray:
        """Append tokens, and return the logits of the next one."""
        self._decode(tokens, budget)
        logits = lc.llama_get_logits_ith(self._context, (len(tokens) - 1) % BATCH)
        return np.ctypeslib.as_array(logits, (self._vocabulary_size,)).copy()

    def hidden_states(self, tokens: Sequence[int], layer: int, budget: CallBudget) -> np.ndarray:
        """Each token's state after `layer` layers. The rest are not run.

        Nothing of it is kept. A model that cannot go back loses what came before it too.
        """
        length, self._states = self.length, []
        self._stop_after = b"l_out-%d" % (layer - 1)
        try:
            self._decode(tokens, budget)
        finally:
            self._stop_after = None
            if not self.rewind(length):
                self.rewind(0)
        if not self._states:
            raise Failure("model_error", "this model cannot be probed; use `screen: light`")
        return np.concatenate(self._states).reshape(-1, self.width)[: len(tokens)]

    def rewind(self, length: int) -> bool:
        """Keep the first `length` tokens. A hybrid or recurrent model can only go back to none."""
        if length > self.length or not lc.llama_memory_seq_rm(self._memory, 0, length, -1):
            return False
        self.length = length
        return True

    def save(self) -> np.ndarray:
        state = np.empty(lc.llama_state_seq_get_size(self._context, 0), np.uint8)
        lc.llama_state_seq_get_data(self._context, _pointer(state), state.size, 0)
        return state

    def restore(self, state: np.ndarray, length: int) -> bool:
        self.rewind(0)
        if lc.llama_state_seq_set_data(self._context, _pointer(state), state.size, 0):
            self.length = length
        return self.length == length

    def close(self) -> None:
        lc.llama_batch_free(self._batch)
        lc.llama_free(self._context)

    def _decode(self, tokens: Sequence[int], budget: CallBudget) -> None:
        if self.length + len(tokens) > self.capacity:
            detail = f"the prompt needs more than the model's context of {self.capacity} tokens"
            raise Failure("context_exceeded", detail)
        batch = self._batch
        for start in range(0, len(tokens), BATCH):
            budget.remaining()
            piece = tokens[start : start + BATCH]
            # The CPU kernels take rows four at a time and pay a pass over the weights for each
            # one left over, so eight tokens cost less than six. The filler is taken back below.
            filler = -len(piece) % 4 if self._pads and len(piece) % 4 > 1 else 0
            batch.n_tokens = min(len(piece) + filler, self.capacity - self.length)
            for index in range(batch.n_tokens):
                token = piece[min(index, len(piece) - 1)]
                batch.token[index], batch.pos[index] = token, self.length + index
                batch.n_seq_id[index], batch.seq_id[index][0] = 1, 0
                batch.logits[index] = start + index == len(tokens) - 1
            if code := lc.llama_decode(self._context, batch):
                raise Failure("model_error", f"llama.cpp could not decode (code {code})")
            end = self.length + len(piece)
            self.length += batch.n_tokens
            self.rewind(end)

    def _watch(self, tensor: int, asking: bool, _: object) -> bool:
        """llama.cpp asks of each node whether it is wanted, then shows it. False ends the pass."""
        if asking:
            return (
                self._stop_after is not None and _ggml().ggml_get_name(tensor) == self._stop_after
            )
        state = np.empty(_ggml().ggml_nelements(tensor), np.float32)
        _ggml().ggml_backend_tensor_get(tensor, state.ctypes.data, 0, state.nbytes)
        self._states.append(state)
        return False


def _pointer(array: np.ndarray) -> Any:
    return array.ctypes.data_as(ctypes.POINTER(ctypes.c_uint8))
