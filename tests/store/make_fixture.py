"""Remakes the test store of the newest format, until a release fixes it for good.

    python tests/store/make_fixture.py

It is the store of the format before, migrated, plus the rows that `fill` adds.
"""

import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from intent_gate import Gate
from intent_gate.store.migrations import REVISIONS

NEWEST = int(REVISIONS[-1])
HEADING = f"-- A store of format {NEWEST}, made by make_fixture.py. Fixed once released."


def fill(gate):
    """Put a row in each table that this format adds, for test_migrations.py to read back."""
    with gate.database.write():  # migrates, and counts in ig_identity
        pass


def main():
    old, new = (Path(__file__).resolve().with_name(f"format-{n}") for n in (NEWEST - 1, NEWEST))
    shutil.copytree(old, new, dirs_exist_ok=True)
    with TemporaryDirectory() as scratch, chdir(shutil.copytree(old, scratch, dirs_exist_ok=True)):
        with closing(sqlite3.connect("gate.db")) as store:
            store.executescript(Path("store.sql").read_text("utf-8"))
        with Gate.from_config("gate.yaml") as gate:
            fill(gate)
        with closing(sqlite3.connect("gate.db")) as store:
            (new / "store.sql").write_text("\n".join([HEADING, *store.iterdump(), ""]), "utf-8")


if __name__ == "__main__":
    main()
