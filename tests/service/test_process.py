"""`intent-gate serve` as a process of its own."""

import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from intent_gate import Gate
from intent_gate.service.tokens import Tokens
from tests.service.conftest import LAMP, ask, until, write_config
from tests.test_docs import ROOT, title, tokens

BLOCKED = "SELECT count(*) FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"


@contextmanager
def started(*command, **options):
    """A process, none of whose children outlives the test."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_the_guides_examples_print_what_it_shows(write, tmp_path):
    fences = tokens(ROOT / "docs/service.md", "fence")
    for fence in filter(title, fences):
        write(title(fence), fence.content)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = "".join(f.content for f in fences if f.info == "sh").replace("8377", str(port))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
    stopped = script + "kill $!; wait $!"
    with started("bash", "-ec", stopped, cwd=tmp_path, env=environment) as shell:
        printed, errors = shell.communicate(timeout=300)
    assert shell.returncode == 0, errors
    assert printed.splitlines() == re.findall(r"^# (.*)", script, re.MULTILINE)
    assert f"Serving on http://127.0.0.1:{port}" in errors


def test_workers_share_a_store_and_finish_what_is_in_flight(tmp_path, postgres_url):
    config = write_config(tmp_path)
    config.write_text(config.read_text().replace("sqlite:///gate.db", postgres_url))
    command = sys.executable, "-m", "intent_gate", "serve", "--port=0", "--workers=2", "-c", config
    with Gate.from_config(config) as gate, ThreadPoolExecutor(8) as pool:
        token = Tokens(gate.database).add("agent", "client")
        with started(*command) as server:
            (url,) = {server.stderr.readline().split()[-1] for _ in range(2)}
            headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
            client = httpx.Client(base_url=f"{url}/v1", headers=headers, verify=False, timeout=50)
            waiting = pool.submit(client.get, "/tickets?states=pending&wait=60")
            id = ask(client, LAMP)
            claims = pool.map(lambda _: client.post(f"/tickets/{id}/claim").status_code, range(8))
            assert sorted(claims) == [200] + [409] * 7
            for _ in range(4):  # whichever worker answers
                assert 'route="claim",status="409"} 7.0' in client.get(f"{url}/metrics").text

            with gate.database.write() as connection:  # the check waits for this lock
                checking = pool.submit(ask, client, LAMP)
                until(lambda: connection.exec_driver_sql(BLOCKED).scalar())
                server.terminate()
                assert waiting.result().json() == []
            assert gate.ticket(checking.result()).state == "allowed"
            assert server.wait(60) == 0


@pytest.fixture
def serve_command(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return lambda *flags: cli("serve", "--config", write_config(tmp_path), *flags)


def test_a_port_in_use_is_named(serve_command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = serve_command("--port", port)
    assert done.returncode == 2
    assert f"cannot listen on 127.0.0.1:{port}" in done.stderr


def test_a_missing_extra_is_named(serve_command, monkeypatch):
    monkeypatch.setitem(sys.modules, "intent_gate.service.app", None)
    done = serve_command("--port", "0")
    assert done.returncode == 2
    assert 'pip install ".[serve]"' in done.stderr
