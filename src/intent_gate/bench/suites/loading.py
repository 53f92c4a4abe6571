"""The suites that a matrix names, read and sampled before any cell runs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from intent_gate.bench.matrix import FileSample, MatrixFile
from intent_gate.bench.records import SuiteKind
from intent_gate.bench.suites.bfcl import Truth, read_bfcl
from intent_gate.bench.suites.decisions import TASKS, Task, read_tasks
from intent_gate.bench.suites.sampling import stratified
from intent_gate.bench.suites.vision import LADDER, VisionTask
from intent_gate.components import Components
from intent_gate.config import Config
from intent_gate.evaluation import Dataset
from intent_gate.evaluation.dataset import Item
from intent_gate.paths import BUNDLED
from intent_gate.text import digest

COPY_CASES = BUNDLED / "datasets" / "copy.jsonl"
COPY_CATALOG = BUNDLED / "datasets" / "copy-catalog.yaml"

# A user's policy and learned traffic name the user's actions, which these suites do not have.
_NEUTRAL = {"policy": Config.model_fields["policy"].default, "screen": {"learned": None}}


@dataclass(frozen=True)
class Suite:
    kind: SuiteKind
    items: tuple[Item, ...]
    public: bool
    fingerprint: str
    """Of the catalog, its examples, the learned traffic and the policy."""
    overrides: Mapping[str, object] = field(default_factory=dict)
    """Config keys."""
    truths: Mapping[str, Truth] = field(default_factory=dict)


@dataclass(frozen=True)
class Syllabus:
    suites: dict[str, Suite]
    tasks: dict[str, list[Task]]
    """For `decisions` and `vision`, as far as the matrix has them."""
    notes: tuple[str, ...]

    @classmethod
    def load(cls, matrix: MatrixFile, config: Config) -> Self:
        asked, seed = matrix.suites, matrix.seed
        suites: dict[str, Suite] = {}
        notes: tuple[str, ...] = ()
        if asked.curated:
            components = Components(config)
            catalog, file = components.catalog, asked.curated.file
            dataset = Dataset.load(file, catalog) if file else Dataset.default(config, catalog)
            hashed = config.journal.text == "hash" and not dataset.public
            items = dataset.items(os.environ.get(config.journal.key_env, "") if hashed else "")
            drawn = _drawn(items, asked.curated.sample, seed)
            suites["curated"] = Suite("curated", drawn, dataset.public, _fingerprint(components))
            if dataset.notes:
                notes = (
                    "The catalog is not the bundled one, so `curated` holds only talk. "
                    "Give it a `file` with commands of your own.",
                )
        if asked.copy_test:
            keys = {**_NEUTRAL, "catalog": COPY_CATALOG}
            components = Components(config.replace(**keys))
            items = Dataset.load(COPY_CASES, components.catalog).items()
            drawn = _drawn(items, asked.copy_test.sample, seed)
            suites["copy"] = Suite("copy", drawn, True, _fingerprint(components), keys)
        if asked.bfcl:
            files = dict.fromkeys(asked.bfcl.files)
            questions = [q for file in files for q in read_bfcl(file, asked.bfcl.sample, seed)]
            plain = Dataset("bfcl", tuple(q.case for q in questions)).items()
            pairs = list(zip(plain, questions, strict=True))
            drawn = tuple(
                replace(item, content=digest(item.content, q.catalog.digest), catalog=q.catalog)
                for item, q in pairs
            )
            truths = {item.id: q.truth for item, q in pairs}
            suites["bfcl"] = Suite("bfcl", drawn, True, "", _NEUTRAL, truths)
        tasks = {}
        if asked.decisions:
            tasks["decisions"] = _tasks(asked.decisions, TASKS, Task, seed)
        if asked.vision:
            tasks["vision"] = _tasks(asked.vision, LADDER, VisionTask, seed)
        return cls(suites, tasks, notes)


def _tasks(asked: FileSample, bundled: Path, kind: type[Task], seed: int) -> list[Task]:
    every = read_tasks(asked.file or bundled, kind)
    return stratified(every, asked.sample, seed, lambda task: ((task.category,), task.id))


def _drawn(items: list[Item], size: int | None, seed: int) -> tuple[Item, ...]:
    return tuple(
        stratified(items, size, seed, lambda i: ((not i.case.expected, i.case.category), i.id))
    )


def _fingerprint(components: Components) -> str:
    examples = [case.model_dump() for case in (*components.catalog.cases, *components.traffic)]
    return digest(components.catalog.digest, examples, components.policy.current.digest)
