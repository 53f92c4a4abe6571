"""Which recorded utterances are worth a person's label, and the file that the labels go to."""

import fcntl
import json
import os
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO, Literal, get_args

from intent_gate.catalog import Catalog, Expected, read_cases
from intent_gate.catalog.dataset import is_csv
from intent_gate.errors import UsageError
from intent_gate.store.journal import Entry
from intent_gate.text import digest, is_encodable, words

Kind = Literal["disagreement", "rejection", "unsure", "abstention"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_DISAGREEMENTS = ("planner_only", "gate_only", "different_actions", "different_parameters")


@dataclass(frozen=True, slots=True)
class Candidate:
    kind: Kind
    key: str
    text: str
    entry: Entry


def key_of(text: str) -> str:
    """The same for utterances that differ only in case, spacing and punctuation."""
    return digest(words(text))


def choose(
    entries: Iterable[Entry],
    seen: Container[str],
    *,
    kinds: Container[str],
    limit: int,
    unsure: float,
    seed: int,
) -> tuple[list[Candidate], int]:
    """Up to `limit` utterances, the kinds in turn, and how many entries were too redacted to offer.

    Of abstentions it takes a random sample, and of the other kinds the first to come. It holds no
    more than `limit` of each.
    """
    found: dict[Kind, dict[str, Candidate]] = {kind: {} for kind in KINDS}
    lots: dict[str, str] = {}
    redacted = 0
    for entry in entries:
        kind = next((kind for kind in _kinds(entry, unsure) if kind in kinds), None)
        if kind is None or not entry.grounded or entry.is_revision:
            continue
        if entry.text is None or {"text", "parameters"} & set(entry.redacted):
            redacted += 1
            continue
        key, pool = key_of(entry.text), found[kind]
        if key in seen or key in pool or not (words(entry.text) and is_encodable(entry.text)):
            continue
        if kind == "abstention":
            # One lot for each utterance, so that what is said every day is no likelier to win.
            pool[key], lots[key] = Candidate(kind, key, entry.text, entry), digest(seed, key)
            if len(pool) > limit:
                loser = max(lots, key=lots.__getitem__)
                del pool[loser], lots[loser]
        elif len(pool) < limit:
            pool[key] = Candidate(kind, key, entry.text, entry)
    drawn = sorted(lots, key=lots.__getitem__)
    found["abstention"] = {key: found["abstention"][key] for key in drawn}
    chosen: dict[str, Candidate] = {}
    for turn in zip_longest(*(pool.values() for pool in found.values())):
        for candidate in filter(None, turn):
            chosen.setdefault(candidate.key, candidate)
    return list(chosen.values())[:limit], redacted


def _kinds(entry: Entry, unsure: float) -> Iterator[Kind]:
    if entry.suppressed or (entry.shadow and entry.shadow.agreement in _DISAGREEMENTS):
        yield "disagreement"
    if any(event.kind == "rejected" for event in entry.events):
        yield "rejection"
    if entry.confidence is not None and entry.confidence < unsure:
        yield "unsure"
    if entry.verdict == "no_action":
        yield "abstention"


class Labels:
    """A dataset that grows a whole row at a time. Beside it are the keys of what was skipped."""

    def __init__(self, rows: BinaryIO, skipped: BinaryIO, seen: set[str]) -> None:
        self._rows, self._skipped = rows, skipped
        self._written: list[tuple[BinaryIO, int]] = []
        self.seen = seen
        """The keys of what earlier reviews labelled or skipped."""

    @property
    def added(self) -> int:
        return sum(file is self._rows for file, _ in self._written)

    def add(self, candidate: Candidate, category: str, expected: Sequence[Expected] = ()) -> None:
        row = {
            "id": f"review-{candidate.key}",
            "text": candidate.text,
            "category": category,
            "expected": [step.model_dump() for step in expected],
            "offered_as": candidate.kind,
        }
        self._append(self._rows, json.dumps(row, ensure_ascii=False))

    def skip(self, candidate: Candidate) -> None:
        self._append(self._skipped, candidate.key)

    def undo(self) -> None:
        file, size = self._written.pop()
        file.truncate(size)

    def remove(self, candidate: Candidate) -> None:
        """Take back a label or a skip that was written earlier, and maybe not last."""
        for file in (self._rows, self._skipped):
            path = Path(file.name)
            content = path.read_bytes()
            own = rf'(?m)^(\{{"id": "review-{candidate.key}".*|{candidate.key})\n'
            if (line := re.search(own.encode(), content)) is None:
                continue
            with path.open("r+b") as editing:
                editing.seek(line.start())
                if line.end() == len(content):
                    editing.truncate()
                else:  # blanked, since a crash while moving the later rows up would lose them
                    editing.write(b" " * len(line[1]))

    def _append(self, file: BinaryIO, line: str) -> None:
        size = file.seek(0, os.SEEK_END)
        unended = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
        data = b"\n" * unended + line.encode() + b"\n"
        if file.write(data) != len(data):
            file.truncate(size)
            raise UsageError(f"there is no room for more in {file.name}")
        os.fsync(file.fileno())
        self._written.append((file, size))


@contextmanager
def open_labels(path: Path, catalog: Catalog) -> Iterator[Labels]:
    if path.exists():
        if not path.is_file():
            raise UsageError(f"{path} is not a file")
        read_cases(path, catalog)  # a file that is no dataset is left just as it is
        if is_csv(path):
            raise UsageError(f"{path} is CSV, and a review adds JSON Lines; name another file")
    aside = path.with_name(f"{path.name}.skipped")
    with _private(path) as rows, _private(aside) as skipped:
        try:
            fcntl.flock(rows, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another review is writing to {path}") from None
        labelled = {key_of(case.text) for case in read_cases(path, catalog)}
        yield Labels(rows, skipped, labelled | set(aside.read_text("ascii", "replace").split()))


def _private(path: Path) -> BinaryIO:
    path.touch(0o600)
    path.chmod(0o600)
    return path.open("ab+", buffering=0)
