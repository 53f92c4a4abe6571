import os
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import structlog


@pytest.fixture(autouse=True)
def unconfigured_logging():
    """Capturing logs, and the commands that keep running, configure structlog for the process."""
    yield
    structlog.reset_defaults()


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    """No test touches the user's own store. The model cache is shared, to keep runs short."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg-data"))
    monkeypatch.delenv("INTENT_GATE_CONFIG", raising=False)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def postgres_url():
    """A fresh database on the server that INTENT_GATE_TEST_POSTGRES names."""
    if not (server := os.environ.get("INTENT_GATE_TEST_POSTGRES")):
        pytest.skip("INTENT_GATE_TEST_POSTGRES is not set")
    import psycopg

    name = f"ig_test_{os.urandom(6).hex()}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def store_url(request, tmp_path):
    """Runs a test on each database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'gate.db'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def make_gate():
    """Gates with no model, screen or store unless a test asks for one. They are closed after it."""
    from intent_gate import Gate

    gates = []

    def make(path=None, **keys):
        gates.append(
            Gate.from_config(path, **{"model": None, "screen": "off", "store": None} | keys)
        )
        return gates[-1]

    yield make
    for gate in gates:
        gate.close()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process, and return its exit code, stdout and stderr."""
    from intent_gate.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["intent-gate", *map(os.fspath, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code, *capsys.readouterr())

    return run
