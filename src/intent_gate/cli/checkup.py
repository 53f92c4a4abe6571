"""The checks behind `doctor`."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from intent_gate.catalog import Catalog, read_cases
from intent_gate.cli.common import megabytes
from intent_gate.config import Config, ModelConfig
from intent_gate.errors import ConfigError, Failure, ModelError, StoreError
from intent_gate.models import CallBudget
from intent_gate.models.memory import WORKING_MEMORY
from intent_gate.models.prepare import prepared, require_llama_cpp
from intent_gate.policy import Policy
from intent_gate.validation import Validator

CONVERSION_SPACE = 8 * 2**30
"""The default model's checkpoint, its unquantized copy, and the result."""


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    fix: str | None = None


def examine(path: Path | None) -> Iterator[Finding]:
    try:
        config = Config.load(path)
    except ConfigError as error:
        yield Finding("config", "fail", str(error), "mend it, or start anew: `intent-gate init`")
        return
    yield Finding("config", "ok", str(path or "the bundled defaults"))
    yield from _files(config)
    yield _store(config.store)
    model = config.model
    local = model is not None and model.url is None
    weights = prepared(config) if local else None
    yield _cache(config.cache_dir, to_convert=local and weights is None)
    yield _encoder()
    if model is None:
        yield Finding("model", "ok", "none, so the reader plans alone")
    elif model.url:
        if model.scores != "systemone":
            yield (server := _server(model))
            if server.status == "ok":
                yield from _prompt(config)
        if model.scores:
            yield _scores(config)
    else:
        yield from _in_process(config, model, weights)
    yield _memory(weights)


def _files(config: Config) -> Iterator[Finding]:
    try:
        catalog = Catalog.load(config.catalog)
        Validator(catalog)  # it refuses patterns that cannot be run safely
        taught = {step.action for case in catalog.cases for step in case.expected}
    except ConfigError as error:
        yield Finding("catalog", "fail", str(error), "mend it, or the config's `catalog` path")
        return
    summary = f"{len(catalog)} actions, {len(catalog.cases):,} examples"
    untaught = [name for name in catalog if not (name in taught or catalog[name].description)]
    if untaught and config.screen.level != "off":
        fix = "give each action a `description`; `intent-gate catalog` shows what else would help"
        yield Finding("catalog", "warn", f"{summary}; no description of {', '.join(untaught)}", fix)
    else:
        yield Finding("catalog", "ok", summary)
    try:
        digest = Policy.load(config.policy, catalog).digest
    except ConfigError as error:
        yield Finding("policy", "fail", str(error), "mend it, or the config's `policy` path")
    else:
        yield Finding("policy", "ok", f"{config.policy} ({digest})")
    if config.replay.dataset is not None:
        yield _dataset(config.replay.dataset, catalog)


def _dataset(path: Path, catalog: Catalog) -> Finding:
    try:
        return Finding("dataset", "ok", f"{path} ({len(read_cases(path, catalog)):,} cases)")
    except ConfigError as error:
        return Finding("dataset", "fail", str(error), "mend it, or the `replay.dataset` path")


def _store(url: str | None) -> Finding:
    if url is None:
        return Finding("store", "ok", "none, so there are no tickets and no journal")
    from intent_gate.store.database import Database

    try:
        with closing(Database(url)) as database, database.write():
            return Finding("store", "ok", database.label)
    except StoreError as error:
        if url.startswith("sqlite"):
            fix = "point `store` at a file that this user can write, on a disk with room"
        else:
            fix = "check `store`, and that the server is up and lets this user create tables"
        return Finding("store", "fail", str(error), fix)


def _cache(folder: Path, *, to_convert: bool) -> Finding:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        fix = "set `cache.dir` to a folder that this user can write"
        return Finding("cache", "fail", f"cannot write to {folder}: {error.strerror}", fix)
    free = shutil.disk_usage(folder).free
    detail = f"{folder}, {megabytes(free)} free"
    if to_convert and free < CONVERSION_SPACE:
        fix = f"preparing a model can take {megabytes(CONVERSION_SPACE)}: make room, or move "
        return Finding("cache", "warn", detail, fix + "`cache.dir` and HF_HOME")
    return Finding("cache", "ok", detail)


def _encoder() -> Finding:
    from intent_gate.reader import weights

    try:
        weights.Manifest.checked(weights.FOLDER)
    except ModelError as error:
        detail, _, fix = str(error).rpartition("; ")
        return Finding("encoder", "fail", detail, fix)
    return Finding("encoder", "ok", f"the reader, in {weights.FOLDER}")


def _weights(config: Config, model: ModelConfig, file: Path | None) -> Finding:
    if file is not None:
        with suppress(OSError), file.open("rb") as weights:
            if weights.read(4) == b"GGUF":
                return Finding("model", "ok", f"{file}, {megabytes(file.stat().st_size)}")
        fix = "check its permissions, or delete it and download it again"
        return Finding("model", "fail", f"{file} cannot be read as a GGUF file", fix)
    if model.path is None:
        return _not_pulled("model", model.label, config)
    if model.path.is_dir():
        detail = f"{model.path} is not converted yet"
        return Finding("model", "warn", detail, "run `intent-gate model pull`")
    fix = "correct `model.path`, which is relative to the config file"
    return Finding("model", "fail", f"there is no model at {model.path}", fix)


def _not_pulled(name: str, label: str, config: Config) -> Finding:
    if config.downloads:
        fix = "run `intent-gate model pull`, or the first utterance waits for it"
        return Finding(name, "warn", f"{label} is not in the cache yet", fix)
    fix = "run `intent-gate model pull` once with `downloads: true`, or copy the caches here"
    return Finding(name, "fail", f"{label} is not in the cache, and downloads are off", fix)


def _server(model: ModelConfig) -> Finding:
    from intent_gate.models.server_checks import probe_schema

    try:
        condition = probe_schema(model)
    except ModelError as error:
        fix = "start the server, or correct the model's `url`, `name` and `api_key_env`"
        return Finding("server", "fail", str(error), fix)
    if condition.ok:
        return Finding("server", "ok", condition.detail)
    fix = "upgrade the server, or turn on its structured output; until then more plans will fail"
    return Finding("server", "fail", condition.detail, fix)


def _prompt(config: Config) -> Iterator[Finding]:
    """Send the prompt that plans will have, to see whether the server has room for it."""
    from intent_gate.components import Components

    try:
        proposer = Components(config).proposer
    except ConfigError:  # the catalog's or the policy's own check has said so
        return
    if proposer is None:
        return
    try:
        proposer.try_prompt(CallBudget(time.monotonic() + config.queue.deadline))
    except Failure as failure:
        fixes = {
            "context_exceeded": "give the server's model a longer context, or shorten the catalog",
            "deadline_exceeded": "raise `queue.deadline`, or use a smaller model",
        }
        fix = fixes.get(failure.reason, "see the server's log")
        yield Finding("prompt", "fail", failure.detail, fix)
    else:
        yield Finding("prompt", "ok", "the server has room for this catalog's prompt")


def _scores(config: Config) -> Finding:
    from intent_gate.models.server_checks import probe_scores

    if (condition := probe_scores(config)).ok:
        return Finding("scores", "ok", condition.detail)
    fix = "check that the server is up, and that it and its model offer what `model.scores` names"
    return Finding("scores", "fail", condition.detail, fix)


def _in_process(config: Config, model: ModelConfig, weights: Path | None) -> Iterator[Finding]:
    try:
        require_llama_cpp()
    except ModelError as error:
        detail, _, fix = str(error).partition(": ")
        yield Finding("model", "fail", detail, fix)
        return
    yield _weights(config, model, weights)
    yield _cores(model)


def _cores(model: ModelConfig) -> Finding:
    from intent_gate.models.engine import usable_cores

    cores = usable_cores()
    threads = model.threads or cores
    detail = f"{threads} for the model, of {cores} that it can make use of"
    if threads > cores:
        return Finding(
            "cores", "warn", detail, "remove `model.threads`: spare threads only contend"
        )
    if cores == 1:
        return Finding("cores", "warn", detail, "allow a second core, or use a smaller model")
    return Finding("cores", "ok", detail)


def _memory(weights: Path | None) -> Finding:
    needed = WORKING_MEMORY + (weights.stat().st_size if weights else 0)
    limit = memory_limit()
    detail = f"{megabytes(limit)}, of which a gate needs about {megabytes(needed)}"
    if limit < needed:
        fix = "allow more memory, or use a smaller model (smollm2-360m) or a model server"
        return Finding("memory", "warn", detail, fix)
    return Finding("memory", "ok", detail)


def memory_limit() -> int:
    """The machine's memory, or the container's share of it."""
    limit = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):
        limit = min(limit, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return limit
