"""Running a matrix, one cell after another, from wherever an earlier run stopped."""

import os
import platform
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from intent_gate.bench import worker
from intent_gate.bench.cells import Cell, expand
from intent_gate.bench.isolation import isolated
from intent_gate.bench.logbook import Line, Logbook, private
from intent_gate.bench.matrix import MatrixFile
from intent_gate.bench.pairing import paired_tests
from intent_gate.bench.recommending import recommend
from intent_gate.bench.records import RESULT_FILE, CellResult, MatrixResult, TaskResult
from intent_gate.bench.scoring import score_decisions, score_suite, tokens_per_second
from intent_gate.bench.suites.loading import Syllabus
from intent_gate.bench.work import Work
from intent_gate.config import Config, Document
from intent_gate.errors import UsageError
from intent_gate.evaluation import CaseResult
from intent_gate.evaluation.cost import cost
from intent_gate.progress import Progress, silent
from intent_gate.text import digest


class Bench:
    def __init__(self, path: Path, config: Config, folder: Path) -> None:
        """Reads every file now, so that a mistake in one costs no run."""
        document = Document.load(path)
        self._name = path.stem
        self._matrix = document.parse(MatrixFile)
        self._floor = config.replay.floors.action_accuracy
        self._prices = config.prices
        self._folder = folder
        self.cells = expand(self._matrix, document)
        self.syllabus = Syllabus.load(self._matrix, config)
        self._work = {cell.label: Work.of(cell, config, self.syllabus) for cell in self.cells}

    def count(self, cell: Cell) -> tuple[int, int]:
        """How many of a cell's cases are done, and how many it has."""
        keys, logbook = self._work[cell.label].keys, Logbook(self._log(cell))
        return sum(map(logbook.is_done, keys)), len(keys)

    def run(self, *, fresh: bool = False, progress: Progress = silent) -> MatrixResult:
        (self._folder / "cells").mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise UsageError(f"another run is writing to {self._folder}") from None
        with lock:
            for cell in self.cells if fresh else ():
                self._log(cell).unlink(missing_ok=True)
            cells = tuple(self._run_cell(cell, progress) for cell in self.cells)
            tests = paired_tests(cells)
            result = MatrixResult(
                name=self._name,
                machine=f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPUs",
                finished_at=datetime.now(UTC),
                cells=cells,
                tests=tests,
                recommendation=recommend(cells, tests, self._matrix.limits, self._floor),
            )
            scratch = self._folder / f"{RESULT_FILE}.part"
            with open(scratch, "wb", opener=private) as file:
                file.write(result.model_dump_json().encode())
            scratch.replace(self._folder / RESULT_FILE)
        return result

    def _log(self, cell: Cell) -> Path:
        return self._folder / "cells" / f"{digest(cell.label)}.jsonl"

    def _run_cell(self, cell: Cell, progress: Progress) -> CellResult:
        logbook, work = Logbook(self._log(cell)), self._work[cell.label]
        left, total = work.without(logbook.is_done), len(work.keys)
        done, error = total - len(left.keys), None
        not_scored = {}

        def keep(message: Line | worker.NotScored) -> None:
            nonlocal done
            if isinstance(message, Line):
                logbook.add(message)
                done += 1
            else:
                not_scored[message.suite] = message.why
                done += len(left.tasks[message.suite])
            progress(cell.label, done, total)

        if done < total:
            progress(cell.label, done, total)
            if worker.needs_preparing(left):
                error = isolated(worker.get_ready, left, lambda step: progress(*step))
            error = error or isolated(worker.measure, left, keep)
        return self._scored(cell, logbook, error, not_scored)

    def _scored(
        self, cell: Cell, logbook: Logbook, error: str | None, not_scored: dict[str, str]
    ) -> CellResult:
        work = self._work[cell.label]
        kept = {key: logbook.lines[key] for key in work.keys if key in logbook.lines}
        cases = {k: v.result for k, v in kept.items() if isinstance(v.result, CaseResult)}
        answers = {k: v.result for k, v in kept.items() if isinstance(v.result, TaskResult)}
        tasks = {
            name: score_decisions([answers[key] for key in keyed])
            for name, keyed in work.tasks.items()
            if answers.keys() >= keyed.keys()
        }
        passes = defaultdict(list)
        for each in work.passes:
            if cases.keys() >= each.items.keys():  # a part of a pass is no fair sample
                passes[each.suite].append([cases[key] for key in each.items])
        usages = {name: [r.usage for r in first] for name, (first, *_) in passes.items()}
        usages |= {name: [r.usage for r in scored.results] for name, scored in tasks.items()}
        suites, lines = self.syllabus.suites, list(kept.values())
        return CellResult(
            label=cell.label,
            model=cell.name,
            quantization=cell.quantization,
            decoding=cell.decoding.label,
            pipeline=cell.pipeline,
            config=cell.overrides,
            error=error,
            suites={n: score_suite(suites[n].kind, p, suites[n].truths) for n, p in passes.items()},
            decisions=tasks.get("decisions"),
            vision=tasks.get("vision"),
            not_scored=not_scored,
            costs={name: cost(used, self._prices) for name, used in usages.items()},
            load_seconds=lines[0].load_seconds if lines else None,
            peak_bytes=max((line.peak_bytes or 0 for line in lines), default=0) or None,
            file_bytes=lines[0].file_bytes if lines else None,
            tokens_per_second=tokens_per_second(cases.values()),
            seconds=sum(line.result.ms for line in lines) / 1000,
        )
