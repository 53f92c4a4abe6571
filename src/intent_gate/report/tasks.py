"""A matrix's decision tasks and vision ladder, model by model."""

from dataclasses import dataclass

from intent_gate.bench import MatrixResult
from intent_gate.bench.records import DecisionsResult
from intent_gate.config.prices import Prices
from intent_gate.evaluation.cost import Cost, cost

_TITLES = {"decisions": "Decision tasks", "vision": "Vision ladder"}


@dataclass(frozen=True)
class TaskTable:
    title: str
    scored: list[tuple[str, DecisionsResult, Cost]]
    not_scored: list[tuple[str, str]]
    """Models that cannot take these tasks, each with the reason."""


def tables(matrix: MatrixResult, prices: Prices) -> list[TaskTable]:
    found = []
    for suite, title in _TITLES.items():
        scored = [
            (cell.weights, result, cost((task.usage for task in result.results), prices))
            for cell in matrix.cells
            if (result := cell.tasks.get(suite))
        ]
        not_scored = [(c.weights, why) for c in matrix.cells if (why := c.not_scored.get(suite))]
        if scored or not_scored:
            found.append(TaskTable(title, scored, not_scored))
    return found
