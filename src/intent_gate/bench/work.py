"""A cell's work: passes over cases, each case under a key that says when its result is stale."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import chain
from typing import Self

from intent_gate.bench.cells import Cell
from intent_gate.bench.suites.decisions import Task
from intent_gate.bench.suites.loading import Syllabus
from intent_gate.config import Config
from intent_gate.evaluation.dataset import Item
from intent_gate.text import digest

_DECISIVE = {"model", "screen", "decoding", "limits", "queue", "journal"}


@dataclass(frozen=True)
class Pass:
    suite: str
    config: Config
    public: bool
    items: dict[str, Item]


@dataclass(frozen=True)
class Work:
    config: Config
    passes: tuple[Pass, ...]
    tasks: dict[str, dict[str, Task]]
    """By suite, and then by key."""

    @classmethod
    def of(cls, cell: Cell, base: Config, syllabus: Syllabus) -> Self:
        config, passes = cell.config(base), []
        software = version("intent-gate"), version("llama-cpp-python")
        weights = digest(software, cell.model.model_dump(), _stamp(cell))
        for name, suite in syllabus.suites.items():
            for repeat in range(cell.decoding.repeats if name in cell.suites else 0):
                seed = {"seed": cell.decoding.seed + repeat}
                own = config.replace(**suite.overrides, decoding=seed)
                keys = own.model_dump(include=_DECISIVE), own.replay.context
                setting = digest(weights, keys, name, suite.fingerprint)
                items = {digest(setting, i.id, i.content, i.case.category): i for i in suite.items}
                passes.append(Pass(name, own, suite.public, items))
        tasks = {
            name: {digest(weights, task.content): task for task in listed}
            for name, listed in syllabus.tasks.items()
            if name in cell.suites
        }
        return cls(config, tuple(passes), tasks)

    @property
    def keys(self) -> list[str]:
        return [*chain(*(each.items for each in self.passes), *self.tasks.values())]

    def without(self, is_done: Callable[[str], bool]) -> Self:
        passes = (
            replace(each, items={key: i for key, i in each.items.items() if not is_done(key)})
            for each in self.passes
        )
        tasks = {
            name: left
            for name, keyed in self.tasks.items()
            if (left := {key: task for key, task in keyed.items() if not is_done(key)})
        }
        return replace(self, passes=tuple(each for each in passes if each.items), tasks=tasks)


def _stamp(cell: Cell) -> list[tuple[int, int]]:
    """Changes when a local model's files do."""
    if (path := cell.model.path) is None or not path.exists():
        return []
    files = sorted(path.glob("*.*")) if path.is_dir() else [path]
    return [(stat.st_size, stat.st_mtime_ns) for stat in (file.stat() for file in files)]
