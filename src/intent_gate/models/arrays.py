"""A folder of fitted things, kept as plain arrays. Nothing in it can run code when it is read."""

import logging
import os
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from intent_gate import log

Arrays = dict[str, np.ndarray]


def read_arrays(path: Path) -> Arrays:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        return dict(stored)


class ArrayCache:
    """Capped in bytes: the entries used longest ago go first.

    It is only a cache, so a damaged entry is made again and a folder that cannot be written to
    costs time alone.
    """

    def __init__(self, folder: Path, max_bytes: int = 512 * 2**20) -> None:
        self._folder = folder
        self._max_bytes = max_bytes

    def size_of(self, key: str) -> int:
        """0 for an entry that is not there."""
        try:
            return self._path(key).stat().st_size
        except OSError:
            return 0

    def get(self, key: str) -> Arrays | None:
        try:
            arrays = read_arrays(self._path(key))
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None
        with suppress(OSError):
            os.utime(self._path(key))
        return arrays

    def put(self, key: str, arrays: Arrays) -> None:
        if sum(array.nbytes for array in arrays.values()) > self._max_bytes:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            # mkstemp's files are private to their owner, which suits words from users' examples.
            handle, scratch = tempfile.mkstemp(dir=self._folder, suffix=".part")
            with os.fdopen(handle, "wb") as file:
                np.savez(file, allow_pickle=False, **arrays)
            Path(scratch).replace(self._path(key))
            self._evict()
        except OSError as error:
            log.event("cache_unwritable", logging.WARNING, error=str(error))

    def get_or_make(self, key: str, make: Callable[[], Arrays]) -> Arrays:
        if (arrays := self.get(key)) is None:
            self.put(key, arrays := make())
        return arrays

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.npz"

    def _evict(self) -> None:
        files = []
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):  # another process is evicting too
                files.append((path.stat(), path))
        size = 0
        for stat, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
            if (size := size + stat.st_size) > self._max_bytes:
                path.unlink(missing_ok=True)
