import multiprocessing
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from sqlalchemy import Column, MetaData, Table, insert, inspect, select, text

from intent_gate import StoreError
from intent_gate.store.database import Database
from intent_gate.store.schema import Json, UtcDateTime


@pytest.fixture
def database(store_url):
    database = Database(store_url)
    yield database
    database.close()


def test_processes_may_migrate_at_once(store_url, database):
    context = multiprocessing.get_context("fork")
    start = context.Barrier(3)

    def first_use():
        start.wait()
        sys.exit(not Database(store_url).condition().ok)

    processes = [context.Process(target=first_use) for _ in range(3)]
    for process in processes:
        process.start()
    for process in processes:
        process.join(60)
    assert [process.exitcode for process in processes] == [0, 0, 0]
    with database.read() as connection:
        assert {name[:3] for name in inspect(connection).get_table_names()} == {"ig_"}


def test_writers_never_overlap_and_a_fault_rolls_back(store_url, database):
    with database.write() as connection:
        connection.execute(text("CREATE TABLE tally AS SELECT 0 AS n"))

    def count(_):
        own = Database(store_url)
        for _ in range(10):
            with own.write() as connection:
                n = connection.scalar(text("SELECT n FROM tally"))
                connection.execute(text("UPDATE tally SET n = :n"), {"n": n + 1})
        own.close()

    def break_half_way():
        with database.write() as connection:
            connection.execute(text("UPDATE tally SET n = 0"))
            connection.execute(text("SELECT * FROM nowhere"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(4)))
    with pytest.raises(StoreError, match="nowhere"):
        break_half_way()
    assert not database.condition().ok
    with database.read() as connection:
        assert connection.scalar(text("SELECT n FROM tally")) == 40


def test_times_and_json_come_back_as_they_went_in(database):
    table = Table("t", MetaData(), Column("at", UtcDateTime), Column("data", Json))
    row = datetime(2030, 1, 2, 3, tzinfo=timezone(timedelta(hours=9))), {"z": "\0\ud800", "a": 1}
    with database.write() as connection:
        table.create(connection)
        connection.execute(insert(table).values(row))
        assert tuple(connection.execute(select(table)).one()) == row


def test_a_store_from_a_newer_release_is_refused(store_url, database):
    with database.write() as connection:
        connection.execute(text("UPDATE ig_version SET version_num = '9999'"))
    newer = Database(store_url)
    with pytest.raises(StoreError, match=r"newer release.*upgrade intent-gate"), newer.write():
        pass
    newer.close()


def test_files_are_made_on_first_use_for_their_owner_alone(tmp_path):
    folder = tmp_path / "new? 100%"
    database = Database(f"sqlite:///{folder / 'gate.db'}")
    assert not folder.exists()
    with database.write():
        modes = {path.name: path.stat().st_mode & 0o777 for path in folder.iterdir()}
    database.close()
    assert modes == dict.fromkeys(["gate.db", "gate.db-wal", "gate.db-shm"], 0o600)


def test_a_missing_driver_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert 'pip install ".[postgres]"' in Database("postgresql:///gate").condition().detail


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@127.0.0.1:{port}/gate",
        "postgres://ann@127.0.0.1:{port}/gate?password=hunter2",
        "postgresql://ann:x@hunter2@127.0.0.1:{port}/gate",
        "postgresql://ann:hunter2/gate",
    ],
)
def test_a_password_never_appears_in_an_error(url):
    pytest.importorskip("psycopg")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with (
            pytest.raises(StoreError) as fault,
            Database(url.format(port=closed.getsockname()[1])).write(),
        ):
            pass
    assert "hunter2" not in str(fault.getrepr(style="native").reprcrash)
    assert fault.value.__cause__ is None
