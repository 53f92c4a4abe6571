import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from itertools import count

import httpx
import pytest
import uvicorn

from intent_gate import Gate
from intent_gate.service.app import create_app
from intent_gate.service.tokens import Tokens

CATALOG = """\
actions:
  door.open:
    description: Open a door
    risk: write
    parameters:
      type: object
      properties: {door: {type: string}, seconds: {type: integer, default: 5}}
      required: [door]
  lamp.on:
    description: Switch the lamp on
    risk: write
"""
POLICY = """\
version: 1
defaults: {cognitive.intent: confirm}
rules:
  - {id: doors, when: {action: door.open}, standing: 30d}
  - {id: lamp, when: {source: cognitive.intent, action: lamp.on}, then: allow}
"""
DOOR = {"action": "door.open", "parameters": {"door": "shed"}}
LAMP = {"action": "lamp.on", "parameters": {}}


def ask(client, output=DOOR, **body):
    response = client.post("/check", json={"output": output, **body})
    assert response.status_code == 200, response.text
    return response.json()["id"]


def refusal(response):
    return response.status_code, response.json()["error"]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class Server:
    """A real server on loopback, in a thread."""

    def __init__(self, gate, url, stack):
        self.gate, self.url, self.tokens = gate, url, Tokens(gate.database)
        self._stack, self._numbers = stack, count()

    def caller(self, role, name=None, **options):
        """An HTTP client with a token of its own, and its `name`."""
        name = name or f"{role}{next(self._numbers)}"
        headers = {"Authorization": f"Bearer {self.tokens.add(name, role, **options)}"}
        # Without `verify`, each client would load the system's certificates.
        http = httpx.Client(base_url=f"{self.url}/v1", headers=headers, verify=False, timeout=30)
        http.name = name
        return self._stack.enter_context(http)

    def get(self, path):
        """Without a token."""
        return httpx.get(self.url + path, verify=False, timeout=30)


def write_config(folder):
    (folder / "catalog.yaml").write_text(CATALOG)
    (folder / "policy.yaml").write_text(POLICY)
    (folder / "gate.yaml").write_text(
        "model: null\nscreen: off\ncatalog: catalog.yaml\npolicy: policy.yaml\n"
        "store: sqlite:///gate.db\n"
    )
    return folder / "gate.yaml"


@contextmanager
def serving(folder, **keys):
    with ExitStack() as stack:
        gate = stack.enter_context(Gate.from_config(write_config(folder), **keys))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = uvicorn.Server(uvicorn.Config(create_app(gate, url), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        yield Server(gate, url, stack)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("service")) as server:
        yield server


@pytest.fixture
def serve(tmp_path):
    """Start a server of the test's own, with these config keys."""
    with ExitStack() as stack:
        yield lambda **keys: stack.enter_context(serving(tmp_path, **keys))


@pytest.fixture
def client(server):
    return server.caller("client")


@pytest.fixture
def approver(server):
    return server.caller("approver")
