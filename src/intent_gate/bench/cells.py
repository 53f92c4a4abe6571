"""From a matrix file to its cells, and from a cell to a gate's config."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from intent_gate.bench.matrix import Exclusion, MatrixFile, Sampling
from intent_gate.bench.records import TASK_SUITES, PipelineName
from intent_gate.config import Config, Document, ModelConfig
from intent_gate.errors import ConfigError


@dataclass(frozen=True)
class Cell:
    model: ModelConfig
    decoding: Sampling
    pipeline: PipelineName
    suites: tuple[str, ...]
    max_tokens: int | None

    @property
    def name(self) -> str:
        return _name(self.model)

    @property
    def quantization(self) -> str | None:
        return self.model.quantization if _is_converted(self.model) else None

    @property
    def label(self) -> str:
        parts = self.name, self.quantization, self.decoding.label, self.pipeline
        return " ".join(filter(None, parts))

    @property
    def overrides(self) -> dict[str, Any]:
        """The keys of a config file that this cell sets."""
        decoding = self.decoding.model_dump(exclude={"repeats"})
        if self.max_tokens:
            decoding["max_tokens"] = self.max_tokens
        keys: dict[str, Any] = {"model": _written(self.model), "decoding": decoding}
        if self.pipeline != "gate":
            decoding.update(prompt=self.pipeline, retries=0)
            keys["screen"] = "off"
        return keys

    def config(self, base: Config) -> Config:
        return base.replace(**self.overrides, store=None)


def expand(matrix: MatrixFile, document: Document) -> list[Cell]:
    """The cross product, less what is excluded, and then what is included."""
    suites, tokens = matrix.suites.names, matrix.max_tokens
    for key in ("exclude", "include"):
        for index, rule in enumerate(getattr(matrix, key)):
            for name in set(rule.suites or ()) - set(suites):
                message = f"`{name}` is not among the matrix's `suites`"
                raise ConfigError(document.problem((key, index, "suites"), message))

    axes = matrix.models, matrix.quantizations or [None], matrix.decodings, matrix.pipelines
    cells = [Cell(_quantized(m, q), d, p, suites, tokens) for m, q, d, p in product(*axes)]
    for index, exclusion in enumerate(matrix.exclude):
        if not any(_matches(exclusion, cell) for cell in cells):
            raise ConfigError(document.problem(("exclude", index), "this matches no cell"))
        kept = [name for name in suites if name not in (exclusion.suites or suites)]
        cells = [_limited(c, kept) if _matches(exclusion, c) else c for c in cells]

    listed = {_name(model): model for model in matrix.models}
    for extra in matrix.include:
        model = extra.model
        if len(_written(model)) == 1:  # a bare name stands for the listed model, with its keys
            model = listed.get(_name(model), model)
        cell = Cell(
            _quantized(model, extra.quantization), extra.decoding, extra.pipeline, suites, tokens
        )
        cells.append(_limited(cell, list(extra.suites or suites)))

    by_label: dict[str, Cell] = {}
    for cell in map(_runnable, cells):
        if by_label.get(cell.label, cell).model != cell.model:
            message = f"two different models would both be called `{cell.name}`"
            raise ConfigError(
                document.problem(("models",), message, "give each a matrix of its own")
            )
        by_label[cell.label] = cell
    if not (cells := [cell for cell in _tasks_once(list(by_label.values())) if cell.suites]):
        hint = "list `models`, or cells under `include`"
        raise ConfigError(document.problem((), "the matrix has no cells", hint))
    return cells


def _tasks_once(cells: list[Cell]) -> Iterator[Cell]:
    """Tasks depend on neither the pipeline nor the decoding."""
    asked: list[tuple[ModelConfig, str]] = []
    for cell in cells:
        yield _limited(cell, [name for name in cell.suites if (cell.model, name) not in asked])
        asked += ((cell.model, name) for name in cell.suites if name in TASK_SUITES)


def _runnable(cell: Cell) -> Cell:
    """A decision model writes no plans, so it has no pipeline but the gate."""
    return replace(cell, pipeline="gate") if cell.model.scores == "systemone" else cell


def _limited(cell: Cell, suites: list[str]) -> Cell:
    return replace(cell, suites=tuple(name for name in cell.suites if name in suites))


def _matches(rule: Exclusion, cell: Cell) -> bool:
    return (
        (rule.model is None or _name(rule.model) == cell.name)
        and rule.quantization in (None, cell.quantization)
        and rule.decoding in (None, cell.decoding)
        and rule.pipeline in (None, cell.pipeline)
    )


def _name(model: ModelConfig) -> str:
    return Path(model.label).name if model.path else model.label


def _is_converted(model: ModelConfig) -> bool:
    return model.path.is_dir() if model.path else not (model.url or model.file)


def _quantized(model: ModelConfig, quantization: str | None) -> ModelConfig:
    if quantization and _is_converted(model):
        return model.model_copy(update={"quantization": quantization})
    return model


def _written(model: ModelConfig) -> dict[str, Any]:
    """The fewest keys that name this model."""
    if model.preset is None:
        return model.model_dump(mode="json", exclude_defaults=True)
    preset = ModelConfig.model_validate(model.preset).model_dump(mode="json")
    own = {k: v for k, v in model.model_dump(mode="json").items() if v != preset[k]}
    return {"preset": model.preset, **own}
