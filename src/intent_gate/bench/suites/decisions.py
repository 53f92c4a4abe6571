"""Decision tasks: a state, a question and fixed options, answered without generating."""

from pathlib import Path
from time import perf_counter
from typing import Self

from pydantic import Field, model_validator

from intent_gate.bench.records import TaskResult
from intent_gate.catalog import read_rows
from intent_gate.config import Section, invalid
from intent_gate.errors import ConfigError, Problem, suggest
from intent_gate.models import CallBudget, Model, OptionScorer, Question
from intent_gate.models.questions import INSTRUCTIONS, Kind
from intent_gate.paths import BUNDLED
from intent_gate.text import digest

TASKS = BUNDLED / "datasets" / "decisions.jsonl"


class Task(Section):
    id: str = Field(min_length=1)
    type: Kind
    category: str | None = None
    state: str
    question: str = Field(min_length=1)
    options: tuple[str, ...] = Field(("yes", "no"), min_length=2, max_length=26)
    """An ordinal task lists them from lowest to highest."""
    answer: str

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if self.type == "yes_no" and self.options != ("yes", "no"):
            raise invalid("a `yes_no` task has no `options` of its own")
        if len(set(self.options)) < len(self.options):
            raise invalid("two options are the same")
        if self.answer not in self.options:
            hint = suggest(self.answer, self.options)
            raise invalid(f"the answer `{self.answer}` is not an option", hint)
        return self

    @property
    def content(self) -> str:
        return digest(INSTRUCTIONS, self.model_dump())


def read_tasks(path: Path) -> list[Task]:
    tasks: dict[str, Task] = {}
    for row in read_rows(path):
        if (task := row.parse(Task)).id in tasks:
            raise ConfigError(Problem(row.name, f"duplicate id `{task.id}`"))
        tasks[task.id] = task
    if not tasks:
        raise ConfigError(Problem(str(path), "the file has no tasks"))
    return list(tasks.values())


def answer_task(model: Model, task: Task) -> TaskResult:
    question = Question(task.state, task.question, dict.fromkeys(task.options), task.type)
    budget = CallBudget()
    with model.use(budget, OptionScorer) as backend:
        start = perf_counter()
        chances = backend.score(question, budget)
        ms = (perf_counter() - start) * 1000
    return TaskResult(
        id=task.id,
        type=task.type,
        category=task.category,
        answer=task.answer,
        probabilities=dict(zip(task.options, chances, strict=True)),
        ms=round(ms, 3),
    )
