"""Remakes the test store of the newest format, until a release fixes it for good.

    python tests/store/make_fixture.py

It is the store of the format before, migrated, plus the rows that `fill` adds.
"""

import shutil
import sqlite3
import time
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from intent_gate import Gate
from intent_gate.service.tokens import Tokens
from intent_gate.store.migrations import REVISIONS
from intent_gate.store.tables import journal

NEWEST = int(REVISIONS[-1])
HEADING = f"-- A store of format {NEWEST}, made by make_fixture.py. Fixed once released."
POLICY = """version: 1
defaults: {cognitive.intent: confirm}
rules: [{id: stands, when: {}, standing: 30d}]
"""
# Tickets go by the wall clock plus `lead`. This resumes their time where it stopped.
RESUME = "UPDATE ig_clock SET lead = lead + wall - :now, wall = :now, boot = 'another'"


def fill():
    """Put a row in each table that this format adds, for test_migrations.py to read back."""
    Path("policy.yaml").write_text(POLICY)
    with Gate.from_config("gate.yaml") as gate:
        output = {"action": "door.open", "parameters": {"door": "shed"}}
        ticket = gate.check(output, "open the shed", by="ana").id
        gate.approve(ticket, by="ben", standing="always")
        gate.reject(ticket)
        Tokens(gate.database).add("tablet", "client")
        with gate.database.write() as connection:  # all formats' journals are then alike
            connection.execute(journal.decisions.delete().filter_by(id=ticket))
            connection.execute(journal.events.delete().filter_by(decision_id=ticket))


def main():
    old, new = (Path(__file__).resolve().with_name(f"format-{n}") for n in (NEWEST - 1, NEWEST))
    shutil.copytree(old, new, dirs_exist_ok=True)
    with TemporaryDirectory() as scratch, chdir(shutil.copytree(old, scratch, dirs_exist_ok=True)):
        with closing(sqlite3.connect("gate.db")) as store:
            store.executescript(Path("store.sql").read_text("utf-8"))
            store.execute(RESUME, {"now": time.time()})
            store.commit()
        fill()
        with closing(sqlite3.connect("gate.db")) as store:
            store.execute(RESUME, {"now": time.time()})  # and forget this machine's boot
            (new / "store.sql").write_text("\n".join([HEADING, *store.iterdump(), ""]), "utf-8")


if __name__ == "__main__":
    main()
