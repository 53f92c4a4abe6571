"""Teaching the gate from labelled traffic, if a replay shows that it does no harm."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from intent_gate.catalog import Case
from intent_gate.components import Components
from intent_gate.errors import UsageError
from intent_gate.evaluation.dataset import Dataset
from intent_gate.evaluation.drift import regressions
from intent_gate.evaluation.records import Replay
from intent_gate.evaluation.runner import run_replay
from intent_gate.gate import Gate
from intent_gate.progress import Progress
from intent_gate.text import words


@dataclass(frozen=True)
class Learning:
    added: int
    held_out: int
    """Rows that the replay also has. Learning them would make the replay a test of memory."""
    before: Replay | None = None
    after: Replay | None = None
    worse: tuple[str, ...] = ()
    promoted: bool = False


def learn(
    components: Components,
    rows: Sequence[Case],
    dataset: Dataset,
    *,
    force: bool,
    progress: Progress,
) -> Learning:
    """Add rows to those learned so far. A new label for an utterance replaces the old one."""
    if components.config.screen.level == "off":
        raise UsageError("`fit --data` needs a screen to fit, and the config says `screen: off`")
    with _locked(components) as learned:
        known = {_key(case): case for case in components.traffic}
        tested = {_key(case) for case in dataset.cases}
        given = {_key(case): case.model_copy(update={"id": None}) for case in rows}
        new = {k: case for k, case in given.items() if k not in tested and known.get(k) != case}
        held_out = len(given.keys() & tested)
        if not new:
            return Learning(0, held_out)
        with _scratch(learned, [*(known | new).values()]) as candidate:
            before = _replay(components, learned, dataset, "before", progress)
            after = _replay(components, candidate, dataset, "after", progress)
            worse = tuple(regressions(before, after))
            if promoted := force or not worse:
                kept = _earlier(learned, len(_history(learned)) + 1)
                if learned.exists():
                    shutil.copy2(learned, kept)
                else:
                    kept.touch(mode=0o600)
                candidate.replace(learned)
        return Learning(len(new), held_out, before, after, worse, promoted)


def roll_back(components: Components) -> Path:
    """Undo the latest promotion. Returns where the rows that were in force have been put."""
    with _locked(components) as learned:
        if not (history := _history(learned)):
            raise UsageError("there is no `fit --data` to roll back")
        undone = learned.with_name(f"{learned.name}.undone")
        if learned.exists():
            shutil.copy2(learned, undone)
        history[-1].replace(learned)
        return undone


def _replay(
    components: Components, learned: Path, dataset: Dataset, when: str, progress: Progress
) -> Replay:
    config = components.config.replace(store=None, screen={"learned": learned})
    with Gate(Components(config, components.catalog, components.model)) as gate:
        return run_replay(gate, dataset, progress=lambda task, *n: progress(f"{task} ({when})", *n))


def _key(case: Case) -> tuple[str, ...]:
    return tuple(words(case.text))


def _earlier(learned: Path, number: int) -> Path:
    return learned.with_name(f"{learned.name}.{number}")


def _history(learned: Path) -> list[Path]:
    history: list[Path] = []
    while (path := _earlier(learned, len(history) + 1)).exists():
        history.append(path)
    return history


@contextmanager
def _locked(components: Components) -> Iterator[Path]:
    if components.learned is None:
        raise UsageError("set `screen.learned`: this catalog has no file to keep rows beside")
    components.learned.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(components.learned.with_name(f".{components.learned.name}.lock")):
        yield components.learned


@contextmanager
def _scratch(learned: Path, cases: Sequence[Case]) -> Iterator[Path]:
    """The rows in a file beside `learned` that only its owner can read."""
    handle, name = tempfile.mkstemp(dir=learned.parent, suffix=".jsonl")
    try:
        with os.fdopen(handle, "w") as file:
            file.writelines(
                json.dumps(case.model_dump(mode="json", exclude={"id"})) + "\n" for case in cases
            )
            file.flush()
            os.fsync(handle)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
