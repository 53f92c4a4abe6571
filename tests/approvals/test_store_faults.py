"""Tickets in a store that is busy, crowded, or taken away."""

import json
import re
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import event, func, insert, select, text

from intent_gate import StoreError, UsageError, errors
from intent_gate.store import engines
from intent_gate.store.database import Database
from intent_gate.store.tables.tickets import tickets
from intent_gate.testing import calls

OFF = ("lights.set", {"change": "off"})
MILK = ("todo.add", {"item": "milk"})
EMAIL = calls(("email.send", {"to": "Bob", "body": "tangerine"}))


@pytest.fixture
def other(store_url):
    """The store as another process has it."""
    with closing(Database(store_url)) as database:
        yield database


def multiply(database, decision, count):
    """Copies of a ticket, in two states and with equal times among them."""
    with database.write() as connection:
        row = connection.execute(select(tickets).where(tickets.c.id == decision.id)).one()._asdict()
        start = connection.scalar(select(func.count()).select_from(tickets))
        copies = [
            row
            | {"id": (id := f"copy-{n:06}"), "created": row["created"] + n // 3 / 1000}
            | {"state": ("pending", "incomplete")[n % 2]}
            | {"exact": row["exact"] | {"decision": row["exact"]["decision"] | {"id": id}}}
            for n in range(start, start + count)
        ]
        connection.execute(insert(tickets), copies)


def test_reads_answer_while_another_process_holds_the_write_lock(
    make_gate, store_url, other, wait, monkeypatch
):
    monkeypatch.setattr(engines, "LOCK_TIMEOUT", 0.2)
    gate = make_gate(store=store_url)
    old = gate.check(EMAIL)
    wait(gate, 200)
    new = gate.check(calls(OFF), key="k")
    wait(gate, 200)
    with other.write():
        nothing = gate.check(None)
        assert gate.pending() == [new]
        assert gate.get(new.id) == gate.ticket(new.id).decision == new
        assert gate.check(calls(OFF), key="k") == new
        assert gate.get(nothing.id) == nothing
        assert gate.unresolved() == []
        assert gate.ticket(old.id).state == "expired"
        assert gate.get(old.id).steps[0].parameters["body"] == "[masked]"
        assert make_gate(store=store_url).pending() == [new]
    assert gate.health().parts["store"].ok


def test_reads_answer_when_nothing_can_be_written(make_gate, sqlite_url, wait):
    gate = make_gate(store=sqlite_url)
    decision = gate.check(calls(OFF))
    wait(gate, 301)
    with gate.database.write() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER full BEFORE UPDATE ON ig_clock "
            "BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END"
        )
    assert (gate.ticket(decision.id).state, gate.pending()) == ("expired", [])


def test_pages_hold_each_ticket_once_while_tickets_are_answered(gate, other):
    multiply(other, gate.check(calls(OFF)), 24)
    everything, paged = gate.pending(), []
    while page := gate.pending(limit=4, after=paged[-1].id if paged else None):
        assert len(page) <= 4
        paged += page
        gate.reject(page[-1].id)
    assert (len(paged), paged) == (25, everything)


@pytest.mark.parametrize(
    "wrong", [{"limit": 0}, {"limit": "5"}, {"limit": 10**30}, {"after": 7}, {"states": "pending"}]
)
def test_a_page_that_makes_no_sense_is_refused(make_gate, sqlite_url, wrong):
    with pytest.raises(UsageError, match=r"limit|`id`|states"):
        make_gate(store=sqlite_url).tickets(**{"states": ["pending"]} | wrong)


def test_a_page_takes_no_more_work_in_a_larger_store(make_gate, sqlite_url):
    gate, instructions = make_gate(store=sqlite_url), []
    first = gate.check(calls(OFF))

    def work(after):
        instructions.clear()
        assert len(gate.pending(limit=10) + gate.pending(limit=10, after=after)) == 20
        assert gate.pending(session="s") == []
        return len(instructions)

    def count(connection, *_):
        connection.set_progress_handler(lambda: instructions.append(1), 1)

    with gate.database.read() as connection:
        event.listen(connection.engine, "checkout", count)
    multiply(gate.database, first, 100)
    small = work("copy-000050")
    multiply(gate.database, first, 900)
    assert 0 < work("copy-000950") < 1.2 * small


def test_postgres_reads_no_more_rows_than_a_page_has(make_gate, postgres_url):
    gate, rows = make_gate(store=postgres_url), []
    multiply(gate.database, gate.check(calls(OFF)), 1000)

    def explain(connection, cursor, statement, parameters, *_):
        if statement.startswith("SELECT ig_tickets"):
            plan = cursor.execute(f"EXPLAIN ANALYZE {statement}", parameters).fetchall()
            rows.extend(map(int, re.findall(r"actual .*? rows=(\d+)", str(plan))))

    with gate.database.read() as connection:
        event.listen(connection.engine, "before_cursor_execute", explain)
    gate.pending(limit=50, after="copy-000100")
    assert max(rows) == 50


def test_the_command_line_pages(cli, write, make_gate, sqlite_url):
    config = write("gate.yaml", f"{{model: null, screen: off, store: '{sqlite_url}'}}")
    ids = [make_gate(store=sqlite_url).check(calls(OFF)).id for _ in range(3)]
    first = cli("approvals", "list", "--limit=2", "-c", config)
    assert (ids[2] not in first.stdout, f"--after {ids[1]}" in first.stderr) == (True, True)
    rest = cli("approvals", "list", "--limit=2", "--after", ids[1], "--json", "-c", config)
    assert json.loads(rest.stdout)["decision"]["id"] == ids[2]


@pytest.mark.parametrize("use", ["health", "pending"])
def test_one_use_erases_every_expired_ticket(gate, other, wait, use):
    multiply(other, gate.check(EMAIL), 700)
    wait(gate, 301)
    gate.journal.close()  # its pruning could hold the lock, which a read does not wait for
    getattr(gate, use)()
    with other.read() as connection:
        assert connection.scalar(select(func.count(tickets.c.exact))) == 0
        assert connection.scalar(text("SELECT count(*) FROM ig_journal_events")) == 701


def assert_refuses(gate, decision):
    with pytest.raises(StoreError):
        gate.approve(decision.id)
    assert gate.check(calls(OFF)).reason == "store_unavailable"
    assert not gate.health().parts["store"].ok


@pytest.mark.parametrize("connected", [True, False])
@pytest.mark.parametrize("fate", ["deleted", "all deleted", "emptied", "swapped", "made anew"])
def test_a_file_that_is_gone_shows_in_health_and_takes_no_approval(
    make_gate, sqlite_url, tmp_path, fate, connected
):
    gate, file = make_gate(store=sqlite_url), tmp_path / "gate.db"
    decision = gate.check(calls(OFF))
    gate.journal.close()
    if not connected:
        gate.close()
    if fate == "emptied":
        file.write_bytes(b"")
    elif fate == "swapped":
        with make_gate(store=f"sqlite:///{tmp_path / 'other.db'}") as another:
            another.health()
        (tmp_path / "other.db").replace(file)
    else:
        for each in tmp_path.glob("gate.db" if fate == "deleted" else "gate.db*"):
            each.unlink()
    if fate == "made anew":
        kept = (fresh := make_gate(store=sqlite_url)).check(calls(OFF))

    assert_refuses(gate, decision)
    assert "replaced" in gate.health().parts["store"].detail
    gate.close()
    assert file.exists() == ("deleted" not in fate)
    if fate == "made anew":
        assert fresh.pending() == make_gate(store=sqlite_url).pending() == [kept]
        assert {each.stat().st_mode & 0o777 for each in tmp_path.glob("gate.db*")} == {0o600}


def test_no_approval_goes_to_a_deleted_log(make_gate, sqlite_url, tmp_path):
    gate = make_gate(store=sqlite_url)
    decision = gate.check(calls(OFF))
    gate.journal.close()
    (tmp_path / "gate.db-wal").unlink()
    with pytest.raises(StoreError, match=r"gate\.db-wal was deleted"):
        gate.approve(decision.id)


def test_a_file_that_goes_during_the_approval_fails_it(make_gate, sqlite_url, tmp_path):
    gate = make_gate(store=sqlite_url)
    gate.health()
    with pytest.raises(StoreError, match="deleted"), gate.database.write():
        (tmp_path / "gate.db").unlink()


def test_a_restored_backup_does_not_run_a_ticket_again(make_gate, sqlite_url, tmp_path, handlers):
    gate = make_gate(store=sqlite_url)
    decision = gate.check(calls(OFF), source="planner.rule")
    gate.close()
    shutil.copy(tmp_path / "gate.db", tmp_path / "backup")
    gate.execute(decision.id, handlers)
    gate.close()
    with (
        closing(sqlite3.connect(tmp_path / "backup")) as backup,
        closing(sqlite3.connect(tmp_path / "gate.db")) as store,
    ):
        backup.backup(store)
    with pytest.raises(StoreError, match="older copy"):
        gate.execute(decision.id, handlers)
    assert len(handlers.calls) == 1


def test_a_postgres_database_that_was_made_anew_shows_in_health(make_gate, postgres_url):
    gate = make_gate(store=postgres_url)
    decision = gate.check(calls(OFF))
    gate.journal.close()
    with closing(Database(postgres_url)) as admin, admin.write() as connection:
        connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    assert_refuses(gate, decision)
    assert make_gate(store=postgres_url).health().ok
    assert_refuses(gate, decision)


@pytest.mark.parametrize("before", ["an empty file", "a link to nothing"])
def test_a_new_store_is_for_its_owner_alone(make_gate, sqlite_url, tmp_path, before):
    if before == "an empty file":
        (tmp_path / "gate.db").touch()
        (tmp_path / "gate.db").chmod(0o644)
    else:
        (tmp_path / "gate.db").symlink_to(tmp_path / "gate.db.real")
    make_gate(store=sqlite_url).check(EMAIL)
    assert {file.stat().st_mode & 0o777 for file in tmp_path.glob("gate.db*")} == {0o600}


def hold(database, seconds):
    """Have another writer take the lock now, and keep it for a while."""
    taken = threading.Event()

    def keep():
        with database.write():
            taken.set()
            time.sleep(seconds)

    threading.Thread(target=keep).start()
    taken.wait()


def test_a_wait_for_the_lock_does_not_lengthen_a_ticket(make_gate, store_url, other, handlers):
    gate = make_gate(store=store_url, approvals={"expiry": "200ms"})
    gate.health()
    hold(other, 0.3)
    decision = gate.check(calls(OFF), source="planner.rule")
    time.sleep(max((decision.expires_at - datetime.now(UTC)).total_seconds(), 0))
    with pytest.raises(errors.ExpiredTicket):
        gate.execute(decision.id, handlers)


def test_no_step_starts_late_after_a_wait_to_record_the_last(gate, other, handlers, wait):
    decision = gate.check(calls(OFF, MILK), source="planner.rule")
    wait(gate, (decision.expires_at - datetime.now(UTC)).total_seconds() - 0.6)
    outcome = gate.execute(decision.id, handlers | {"lights.set": lambda change: hold(other, 0.6)})
    assert [step.status for step in outcome.steps] == ["done", "skipped"]
    assert gate.ticket(decision.id).state == "failed"
