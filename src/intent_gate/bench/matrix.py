"""The matrix file: which cells to run, on which suites, and within which limits."""

from typing import Any, Literal

from pydantic import ByteSize, Field, field_validator, model_validator

from intent_gate.bench.records import PipelineName
from intent_gate.config import FilePath, ModelConfig, Seconds, Section, invalid
from intent_gate.config.model import Quantization

SuiteName = Literal["curated", "copy", "bfcl", "decisions", "vision"]


class Sampling(Section):
    """`greedy`, or these keys."""

    temperature: float = Field(0, ge=0, le=2)
    seed: int = Field(0, ge=0)
    """Of the first pass. Each repeat takes the next one."""
    repeats: int = Field(1, ge=1, le=100)
    """How many passes are made over the cases."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, str) and data != "greedy":
            hint = "write `greedy`, or keys such as {temperature: 0.7, seed: 1, repeats: 3}"
            raise invalid(f"unknown decoding `{data}`", hint)
        return {} if data == "greedy" else data

    @property
    def label(self) -> str:
        label = f"t={self.temperature:g},seed={self.seed}" if self.temperature else "greedy"
        return label + (f",x{self.repeats}" if self.repeats > 1 else "")


class Sample(Section):
    sample: int | None = Field(None, ge=1)
    """How many cases to draw. By default, all."""


class FileSample(Sample):
    file: FilePath | None = None
    """Cases of your own, in place of the bundled ones."""


class BfclSample(Sample):
    files: tuple[FilePath, ...] = Field(min_length=1)
    """Question files. The sample is drawn from each."""


class Suites(Section):
    """A list of names, or a mapping from each name to its keys: `{}` for the whole suite."""

    curated: FileSample | None = None
    copy_test: Sample | None = Field(None, alias="copy")
    bfcl: BfclSample | None = None
    decisions: FileSample | None = None
    vision: FileSample | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, list) and all(isinstance(name, str) for name in data):
            data = {name: {} for name in data}
        if not data or (isinstance(data, dict) and all(keys is None for keys in data.values())):
            raise invalid("`suites` cannot be empty")
        return data

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.model_dump(by_alias=True, exclude_none=True))


class Exclusion(Section):
    """Leaves out the cells that match every key given; with `suites`, only those of theirs."""

    model: ModelConfig | None = None
    quantization: Quantization | None = None
    decoding: Sampling | None = None
    pipeline: PipelineName | None = None
    suites: tuple[SuiteName, ...] | None = Field(None, min_length=1)


class Inclusion(Section):
    """One more cell."""

    model: ModelConfig
    quantization: Quantization | None = None
    decoding: Sampling = Sampling()
    pipeline: PipelineName = "gate"
    suites: tuple[SuiteName, ...] | None = Field(None, min_length=1)


class Budget(Section):
    """What a cell may cost and still be recommended."""

    memory: ByteSize | None = None
    p95: Seconds | None = None

    @field_validator("memory")
    @classmethod
    def _has_a_unit(cls, size: ByteSize | None) -> ByteSize | None:
        if size is not None and size < 10**6:
            raise invalid(f"`memory` is {size:d} bytes", "give it a unit, as in 2GB or 1500MB")
        return size


class MatrixFile(Section):
    models: tuple[ModelConfig, ...] = ()
    quantizations: tuple[Quantization, ...] = ()
    """By default, each model's own."""
    decodings: tuple[Sampling, ...] = Field((Sampling(),), min_length=1)
    pipelines: tuple[PipelineName, ...] = Field(("chat", "gate"), min_length=1)
    exclude: tuple[Exclusion, ...] = ()
    include: tuple[Inclusion, ...] = ()
    suites: Suites = Field(["curated"], validate_default=True)
    seed: int = Field(0, ge=0)
    """Decides which cases are drawn."""
    max_tokens: int | None = Field(None, ge=1)
    """In place of the config's. A model that never stops spends this many on every case."""
    limits: Budget = Budget()
