"""Notices a store that was deleted, replaced or rolled back under a process that has it open.

SQLite goes on writing to a deleted file, so its files are watched. On either database, an id tells
another store from this one, and a count of writes tells an older copy.
"""

from pathlib import Path

from sqlalchemy import Connection, select, update

from intent_gate.errors import StoreError
from intent_gate.store.tables.identity import identity

_READ = select(identity)
_COUNT = update(identity).values(writes=identity.c.writes + 1).returning(identity)


class StoreChanged(Exception):
    """The store is not the one that this process has been using."""


class Files:
    """Some files as they are now."""

    def __init__(self, *paths: Path) -> None:
        self._ids = {path: _file_id(path) for path in paths}

    def check(self) -> None:
        for path, file_id in self._ids.items():
            if _file_id(path) != file_id:
                raise StoreChanged(f"{path.name} was deleted, emptied or replaced")


class Continuity:
    def __init__(self) -> None:
        self._id: str | None = None
        self._writes = 0

    def check(self, connection: Connection, *, write: bool) -> int:
        """A transaction's first query. Returns the number of writes, this one included."""
        known = self._writes  # before the snapshot is taken, which therefore holds them all
        found = connection.execute(_COUNT if write else _READ).first()
        if found is None or self._id not in (None, found.id):
            raise StoreChanged("it was replaced by another")
        if found.writes - write < known:
            raise StoreChanged("it was replaced by an older copy")
        self._id = found.id
        return int(found.writes)

    def committed(self, writes: int) -> None:
        self._writes = max(self._writes, writes)


def _file_id(path: Path) -> tuple[int, int, bool] | None:
    try:
        found = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:  # this may pass
        raise StoreError(f"the store's file cannot be reached: {error}") from None
    # The log is empty at times, but a database never is.
    return found.st_dev, found.st_ino, found.st_size > 0 or path.name.endswith("-wal")
