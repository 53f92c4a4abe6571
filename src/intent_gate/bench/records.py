"""A matrix that has been run. Every figure in it can be worked out from its cases."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from intent_gate.decision import Record
from intent_gate.errors import ConfigError, Problem
from intent_gate.evaluation import CaseResult, Change, Figures, Rate
from intent_gate.evaluation.cost import Cost
from intent_gate.models.usage import Usage

RESULT_FILE = "matrix.json"

PipelineName = Literal["raw", "chat", "schema", "gate"]
"""The first three are the model alone."""
SuiteKind = Literal["curated", "copy", "bfcl"]
TASK_SUITES = ("decisions", "vision")
"""The suites of questions with fixed options. The others hold utterances."""


class CopyScore(Record):
    """The shares of a tool's prompts that led to just the call that they spell out."""

    strict: Rate
    recovered: Rate


class BfclScore(Record):
    irrelevance_bfcl: Rate
    """Of irrelevant questions, those from which no call could be read, broken output included."""
    irrelevance: Rate
    """Of the same, those with the verdict `no_action`."""
    right_calls: Rate
    """Of the other questions, those with the right functions and only possible values."""


class SuiteResult(Record):
    """One cell on one suite of utterances."""

    kind: SuiteKind
    results: tuple[CaseResult, ...]
    """The first pass. Figures and tests use it alone, so that no case counts twice."""
    repeats: tuple[tuple[CaseResult, ...], ...] = ()
    """The further passes."""
    figures: Figures
    solved: tuple[str, ...]
    """The ids of the cases that are wholly right, values included."""
    solved_by_pass: tuple[Rate, ...]
    """Of the commands, those that are wholly right: in the first pass, and in each repeat."""
    determinism: Rate
    """Of the cases, those with the same output and verdict in every pass. It needs repeats."""
    shapes: dict[str, dict[str, int]]
    """How the wrong cases went wrong, counted by category and then by shape."""
    tools: dict[str, CopyScore] = Field(default_factory=dict)
    """For the copy test."""
    files: dict[str, BfclScore] = Field(default_factory=dict)
    """For BFCL."""


class TaskResult(Record):
    """The answer to one decision task."""

    id: str
    type: str
    category: str | None = None
    answer: str
    """The right option."""
    probabilities: dict[str, float]
    """By option. They add up to 1."""
    ms: float
    usage: Usage | None = None

    @property
    def chosen(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def right(self) -> bool:
        return self.chosen == self.answer


class DecisionsResult(Record):
    """One cell on the decision tasks, or on the vision ladder."""

    results: tuple[TaskResult, ...]
    accuracy: Rate
    by_type: dict[str, Rate]
    by_category: dict[str, Rate]
    chance: float
    """The accuracy of guessing."""
    brier: float
    """Summed over a task's options, so from 0 to 2."""
    ece: float
    p50_ms: float
    p95_ms: float


class CellResult(Record):
    label: str
    """Unique in the matrix: model, quantization, decoding and pipeline."""
    model: str
    quantization: str | None
    """None for a ready-made GGUF file or a server."""
    decoding: str
    pipeline: PipelineName
    config: dict[str, Any]
    """The keys that make a gate behave as this cell did."""
    error: str | None = None
    """Why it did not finish. The suites that it got through are kept."""
    suites: dict[str, SuiteResult] = Field(default_factory=dict)
    """By name: `curated`, `copy` and `bfcl`, as far as the cell has them."""
    decisions: DecisionsResult | None = None
    vision: DecisionsResult | None = None
    not_scored: dict[str, str] = Field(default_factory=dict)
    """The suites that its model cannot take, each with the reason."""
    costs: dict[str, Cost] = Field(default_factory=dict)
    """By suite."""
    load_seconds: float | None = None
    peak_bytes: int | None = None
    """The most memory that its process held. None for a server, as is the file's size."""
    file_bytes: int | None = None
    tokens_per_second: float | None = None
    """Generated tokens over all the time spent proposing, reading the utterance included."""
    seconds: float = 0
    """The time that its cases took."""

    @property
    def weights(self) -> str:
        """The model and its quantization, which are all that a task's result depends on."""
        return " ".join(filter(None, (self.model, self.quantization)))

    @property
    def tasks(self) -> dict[str, DecisionsResult]:
        both = {"decisions": self.decisions, "vision": self.vision}
        return {name: result for name, result in both.items() if result}


class PairedTest(Record):
    """McNemar's exact test between two cells, over the cases of one suite."""

    first: str
    second: str
    suite: str
    change: Change
    """From the first cell to the second."""
    p: float
    """Two-sided."""
    p_adjusted: float
    """By Holm's method, over all the pairs of cells for this suite and figure."""


class Recommendation(Record):
    cell: str | None
    """The winner's label. None when no cell qualifies."""
    suite: str | None
    """The suite that the cells were ranked on."""
    why: str
    passed_over: dict[str, str] = Field(default_factory=dict)
    """The cells that could not win, each with the reason."""
    tied: tuple[str, ...] = ()
    """Qualified cells that the paired tests cannot tell from the winner."""


class MatrixResult(Record):
    name: str
    machine: str
    finished_at: datetime
    cells: tuple[CellResult, ...]
    tests: tuple[PairedTest, ...] = ()
    recommendation: Recommendation


def load_matrix(path: Path) -> MatrixResult:
    """Read a results folder, the `matrix.json` in it, or what `bench --json` printed."""
    file = path / RESULT_FILE if path.is_dir() else path
    try:
        return MatrixResult.model_validate_json(file.read_bytes())
    except OSError as error:
        raise ConfigError(Problem(str(file), f"cannot be read: {error.strerror}")) from None
    except ValidationError:
        hint = "give the results folder that `intent-gate bench` wrote"
        raise ConfigError(Problem(str(file), "not the results of a matrix", hint)) from None
