"""What a cell has done so far: a line for each case, so that an interruption loses one at most."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from intent_gate.bench.records import TaskResult
from intent_gate.decision import Record
from intent_gate.evaluation import CaseResult


class Line(Record):
    key: str
    """A digest of everything that the result depends on."""
    result: CaseResult | TaskResult
    load_seconds: float | None
    peak_bytes: int | None
    file_bytes: int | None


class Logbook:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.lines: dict[str, Line] = {}
        for text in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValidationError):  # a torn line: its case is run again
                line = Line.model_validate_json(text)
                self.lines[line.key] = line

    def is_done(self, key: str) -> bool:
        """A case that got no answer is tried again by the next run."""
        line = self.lines.get(key)
        return line is not None and not (isinstance(line.result, CaseResult) and line.result.outage)

    def add(self, line: Line) -> None:
        with open(self._path, "ab", opener=private) as file:
            # The break comes first, so that it also ends a line that a crash left unfinished.
            file.write(b"\n" + line.model_dump_json().encode())
        self.lines[line.key] = line


def private(path: str, flags: int) -> int:
    """Opens a file for its owner alone: results may hold the words of a user's dataset."""
    return os.open(path, flags, 0o600)
