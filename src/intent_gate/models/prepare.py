"""From the model that a config names to a GGUF file on disk."""

import ctypes
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from intent_gate.config import Config, ModelConfig
from intent_gate.errors import ModelError
from intent_gate.models import hub
from intent_gate.progress import Progress, silent
from intent_gate.text import digest


def require_llama_cpp() -> None:
    """`make install-light` leaves it out."""
    if find_spec("llama_cpp") is None:
        raise ModelError(
            "a model in this process needs llama.cpp, which is not installed: set `model: null` "
            "in the config, or run `pip install .` in the intent-gate checkout"
        )


def prepared(config: Config) -> Path | None:
    """The GGUF file, if it is ready. This touches neither the network nor the cache."""
    model = _local_model(config)
    if model.repo and model.file:
        return hub.cached(model.repo, model.file, model.revision)
    file = model.path if model.path and not model.path.is_dir() else _converted(config)
    return file if file.is_file() else None


def download(config: Config, progress: Progress = silent) -> Path:
    """The GGUF file, or the folder of a checkpoint to convert. This needs no llama.cpp."""
    model = _local_model(config)
    if ready := prepared(config):
        return ready
    if model.repo and model.file:
        return _fetch(config, model.file, progress)
    if model.path and not model.path.is_dir():
        raise ModelError(f"there is no model at {model.path}")
    with _reporting_faults(model):
        return model.path or _fetch_checkpoint(config, progress)


def prepare(config: Config, progress: Progress = silent) -> Path:
    """The GGUF file: downloaded, converted and quantized first, if it needs to be."""
    require_llama_cpp()
    if not (source := download(config, progress)).is_dir():
        return source
    model, target = _local_model(config), _converted(config)
    with _reporting_faults(model):
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():  # another process may have made it while this one waited
                _build(source, target, model.quantization, progress)
    return target


@contextmanager
def _reporting_faults(model: ModelConfig) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(
            f"cannot convert {model.label}: {type(error).__name__}: {error}"
        ) from error


def _local_model(config: Config) -> ModelConfig:
    if config.model is None or config.model.url:
        raise ModelError("the config names no model that runs in this process")
    return config.model


def _converted(config: Config) -> Path:
    model = _local_model(config)
    if model.path:
        stats = [(file.name, file.stat()) for file in sorted(model.path.glob("*.*"))]
        origin = digest(model.path, [(name, s.st_size, s.st_mtime_ns) for name, s in stats])
    else:
        origin = digest(model.repo, model.revision)
    name = (model.path or Path(str(model.repo))).name
    return config.cache_dir / "models" / f"{name}-{origin[:8]}-{model.quantization}.gguf"


def _fetch(config: Config, file: str, progress: Progress) -> Path:
    model = _local_model(config)
    repo = str(model.repo)
    return hub.fetch(repo, file, model.revision, downloads=config.downloads, progress=progress)


def _fetch_checkpoint(config: Config, progress: Progress) -> Path:
    from intent_gate.models.convert import check_architecture

    described = _fetch(config, "config.json", progress)
    check_architecture(json.loads(described.read_bytes()))  # before gigabytes are fetched
    _fetch(config, "tokenizer.json", progress)
    if "chat_template" not in json.loads(
        _fetch(config, "tokenizer_config.json", progress).read_bytes()
    ):
        with suppress(ModelError):  # a base model has none
            _fetch(config, "chat_template.jinja", progress)
    try:
        _fetch(config, "model.safetensors", progress)
    except ModelError as single:
        try:
            index = _fetch(config, "model.safetensors.index.json", progress)
        except ModelError:
            raise single from None
        for shard in sorted(set(json.loads(index.read_bytes())["weight_map"].values())):
            _fetch(config, shard, progress)
    return described.parent


def _build(folder: Path, target: Path, quantization: str, progress: Progress) -> None:
    """Only a finished file gets the target's name. The lock makes fixed scratch names safe."""
    from intent_gate.models.convert import convert

    full, quantized = target.with_suffix(".full.part"), target.with_suffix(".part")
    try:
        convert(folder, full, progress)
        if quantization != "F16":
            progress(f"quantizing to {quantization}", 0, 0)
            _quantize(full, quantized, quantization)
        finished = full if quantization == "F16" else quantized
        with finished.open("rb+") as file:
            os.fsync(file.fileno())
        finished.replace(target)
    finally:
        full.unlink(missing_ok=True)
        quantized.unlink(missing_ok=True)


def _quantize(source: Path, target: Path, quantization: str) -> None:
    import llama_cpp

    from intent_gate.models.engine import usable_cores
    from intent_gate.models.weights import start_llama_cpp

    start_llama_cpp()
    params = llama_cpp.llama_model_quantize_default_params()
    params.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantization}")
    params.nthread = usable_cores()
    if llama_cpp.llama_model_quantize(bytes(source), bytes(target), ctypes.pointer(params)):
        raise ModelError(f"llama.cpp could not write {target}; is the disk full?")
