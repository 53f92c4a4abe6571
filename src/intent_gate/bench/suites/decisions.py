"""Decision tasks: a state, a question and fixed options, answered without generating."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import monotonic, perf_counter
from typing import Self

from pydantic import Field, model_validator

from intent_gate.bench.records import TaskResult
from intent_gate.catalog import read_rows
from intent_gate.config import Section, invalid
from intent_gate.errors import ConfigError, Problem, suggest
from intent_gate.models import CallBudget, Model, OptionScorer, Question
from intent_gate.models.questions import INSTRUCTIONS, Kind
from intent_gate.models.usage import Meter
from intent_gate.paths import BUNDLED
from intent_gate.text import digest

TASKS = BUNDLED / "datasets" / "decisions.jsonl"
REHEARSAL = Question("The lamp is lit.", "Is it lit?", {"yes": None, "no": None}, "yes_no")
"""Asked first and not scored, so that no task pays for the prompt's fixed part."""

Ask = Callable[[Question], dict[str, float]]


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
        return digest(INSTRUCTIONS, self.model_dump(exclude={"image"}), self.as_question().image)

    def as_question(self) -> Question:
        return Question(self.state, self.question, dict.fromkeys(self.options), self.type)


def read_tasks(path: Path, kind: type[Task] = Task) -> list[Task]:
    tasks: dict[str, Task] = {}
    for row in read_rows(path):
        if (task := replace(row, folder=path.parent).parse(kind)).id in tasks:
            raise ConfigError(Problem(row.name, f"duplicate id `{task.id}`"))
        tasks[task.id] = task
    if not tasks:
        raise ConfigError(Problem(str(path), "the file has no tasks"))
    return list(tasks.values())


def asker(model: Model, seconds: float) -> Ask:
    """Puts questions to `model`, each within this many seconds."""

    def ask(question: Question) -> dict[str, float]:
        budget = CallBudget(monotonic() + seconds)
        with model.use(budget, OptionScorer) as backend:
            return dict(zip(question.options, backend.score(question, budget), strict=True))

    return ask


def answer_task(ask: Ask, task: Task) -> TaskResult:
    question, start = task.as_question(), perf_counter()
    with Meter() as meter:
        probabilities = ask(question)
    ms = (perf_counter() - start) * 1000
    return TaskResult(
        id=task.id,
        type=task.type,
        category=task.category,
        answer=task.answer,
        probabilities=probabilities,
        ms=round(ms, 3),
        usage=meter.usage,
    )
