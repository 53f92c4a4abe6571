"""Whatever a release has stored, every later one opens whole."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from intent_gate import Gate, errors
from intent_gate.nightly import Nightly
from intent_gate.store.database import Database
from intent_gate.store.migrations import REVISIONS
from intent_gate.store.schema import VERSION_TABLE, metadata
from intent_gate.store.tables import identity, journal, nightly, replays, service, tickets
from intent_gate.testing import ScriptedModel, calls
from tests.store.make_fixture import POLICY, RESUME

HANDLERS = {"door.open": lambda door, code=None, *, context: (door, code, context["user"])}


def test_the_migrations_make_exactly_the_tables_that_the_code_uses(store_url):
    modules = identity, journal, nightly, replays, service, tickets
    assert all(module.metadata is metadata for module in modules)
    with closing(Database(store_url)) as database, database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


@pytest.fixture(params=[f"format-{int(revision)}" for revision in REVISIONS])
def printed(request, cli, tmp_path, monkeypatch):
    """What a command prints as JSON, in a folder that has the store of one format."""
    shutil.copytree(Path(__file__).parent / request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect("gate.db")) as store, store:
        store.executescript(Path("store.sql").read_text("utf-8"))
        store.execute(RESUME, {"now": time.time()})

    def run(*arguments):
        done = cli(*arguments, "--json")
        assert done.returncode == 0, done.stdout + done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_an_old_store_gets_the_tables_of_a_new_one(printed):
    """If only the newest format fails here, run make_fixture.py."""
    with closing(Database("sqlite:///gate.db")) as database, database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def door(name, **others):
    return calls(("door.open", {"door": name, **others}))


def test_every_format_keeps_its_journal(printed):
    entries = printed("log")
    assert [(e["text"], e["verdict"], [v["kind"] for v in e["events"]]) for e in entries] == [
        ("[masked]", "confirm", []),
        ("open the other door", "clarify", []),
        ("open the garden door", "confirm", ["approved"]),
        ("open the cellar door", "confirm", ["rejected"]),
        ("open the back door", "confirm", ["revised"]),
        ("[masked]", "confirm", []),
        ("open the garage door", "confirm", ["approved", "claimed", "executed"]),
        ("open the attic door", "allow", ["claimed"]),
        ("I had a long day", "deny", []),
    ]
    assert entries[0]["steps"][0]["parameters"] == {"door": "café", "code": "[masked]"}
    assert (entries[2]["context"], entries[2]["events"][0]["by"]) == ({"user": "u2"}, "desk")
    assert entries[8]["shadow"]["own"]["verdict"] == "no_action"
    (summary,) = printed("shadow", "summary")
    assert (summary["compared"], summary["disagreements"]["planner_only"]) == (1, 1)


def test_every_format_keeps_its_tickets_keys_and_rate_limits(printed):
    ids = [entry["id"] for entry in printed("log", "--mode", "enforce")]
    cafe, other, garden, cellar, back, side, garage, attic = ids
    with Gate.from_config("gate.yaml") as gate:
        states = "pending incomplete approved rejected stale pending done claimed"
        assert " ".join(gate.ticket(id).state for id in ids) == states
        assert [decision.id for decision in gate.pending()] == [cafe, other, side]
        assert gate.get(cafe).steps[0].parameters == {"door": "café", "code": "4471"}
        assert (gate.ticket(back).replaced_by, gate.ticket(cellar).by) == (side, "desk")

        same = {"session": "café", "context": {"user": "u1"}, "key": "request-1"}
        assert gate.check(door("café", code="4471"), "open the café door", **same).id == cafe

        assert gate.execute(garden, HANDLERS).steps[0].result == ("garden", None, "u2")
        for used in (garage, attic):
            with pytest.raises(errors.UsedTicket):
                gate.execute(used, HANDLERS)
        assert gate.resolve(attic, ran=True).state == "done"

        gate.approve(side)
        with pytest.raises(errors.RateLimited):  # the garage door was this user's one
            gate.execute(side, HANDLERS)


@pytest.mark.parametrize("printed", ["format-2"], indirect=True)
def test_a_stored_standing_approval_still_covers_its_step(printed):
    Path("policy.yaml").write_text(POLICY)
    with Gate.from_config("gate.yaml") as gate:
        assert gate.check(door("shed"), "open the shed", by="ana").reason == "standing_approval"


def test_every_format_keeps_its_replays(printed):
    runs = [(r["id"], r["assessment"]["status"], bool(r["pinned_at"])) for r in printed("runs")]
    assert runs == [(2, "healthy", False), (1, "no_baseline", True)]
    (pinned,) = printed("runs", "1")
    assert [case["text"] for case in pinned["results"]] == [
        "open the front door",
        "I had a long day",
    ]
    assert pinned["right_plan_held_back"]["hits"] == 1  # the policy denied the front door
    (report,) = printed("report", "--verify", "--output", "report.html")
    assert (report["verified"]["runs"], report["verified"]["mismatches"]) == (2, [])
    assert "open the front door" in Path("report.html").read_text("utf-8")


def test_every_format_keeps_its_baseline_and_its_last_good_night(printed):
    with Gate.from_config("gate.yaml", model=ScriptedModel(calls())) as gate:
        night = Nightly(gate).run()
    assert (night.status, night.run) == ("drift", 3)
    assessment = printed("runs", "3")[0]["assessment"]
    assert (assessment["baseline"], assessment["common"], assessment["flipped"]) == (
        1,
        2,
        ["front"],
    )
    lines = Path("gate.prom").read_text().splitlines()
    (good,) = (line for line in lines if line.startswith("intent_gate_nightly_last_good"))
    assert int(float(good.split()[-1])) == 1736942401
