"""Loading a GGUF file, or saying why it is no model that the gate can use."""

import ctypes
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import llama_cpp as lc

from intent_gate.errors import ModelError
from intent_gate.process import PerProcess
from intent_gate.text import printable

_ERROR_LEVEL = 4
_listening = PerProcess(Lock)
_errors: list[bytes] = []


@cache
def start_llama_cpp() -> None:
    # Left unset, this logger's level makes the bindings print every line of llama.cpp's to stderr.
    if (logger := logging.getLogger("llama-cpp-python")).level == logging.NOTSET:
        logger.setLevel(logging.CRITICAL + 1)
    lc.llama_backend_init()


def load_weights(path: Path) -> Any:
    start_llama_cpp()
    params = lc.llama_model_default_params()
    params.n_gpu_layers = 0
    # Weights are repacked for the CPU, so a mapping of the file would hold them a second time.
    params.load_mode = lc.LLAMA_LOAD_MODE_NONE
    with _logged_errors() as errors:
        if not (weights := lc.llama_model_load_from_file(bytes(path), params)):
            said = errors[0].decode(errors="replace").partition(": ")[2] if errors else ""
            cause = printable(said.strip().removeprefix("error loading model: ")[:200])
            raise ModelError(f"{path} is not a GGUF model that llama.cpp can load: {cause}")
    return weights


def check_writes_text(weights: Any) -> None:
    """Refuse the kinds of model that load, and then crash the process or fail every call."""
    if lc.llama_model_has_encoder(weights):
        raise ModelError("it has an encoder, as T5 does, and the gate runs only decoders")
    if lc.llama_model_is_diffusion(weights):
        raise ModelError("it is a diffusion model, which does not write a token at a time")
    if lc.llama_vocab_type(lc.llama_model_get_vocab(weights)) == lc.LLAMA_VOCAB_TYPE_NONE:
        raise ModelError("it has no tokenizer")


@contextmanager
def _logged_errors() -> Iterator[list[bytes]]:
    """llama.cpp says what went wrong only to its log, of which a process has one."""
    with _listening.get():
        usual, its_data = lc.llama_log_callback(), ctypes.c_void_p()
        lc.llama_log_get(ctypes.byref(usual), ctypes.byref(its_data))
        _errors.clear()
        lc.llama_log_set(_listener, ctypes.c_void_p())
        try:
            yield _errors
        finally:
            lc.llama_log_set(usual, its_data)


def _note_error(level: int, text: bytes, _: object) -> None:
    if level == _ERROR_LEVEL:
        _errors.append(text)


_listener = lc.llama_log_callback(_note_error)  # never freed: another thread may be inside it
