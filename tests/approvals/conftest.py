import json
import os

import pytest
from sqlalchemy import update

from intent_gate.store.tables.tickets import clock


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'gate.db'}"


@pytest.fixture
def gate(make_gate, store_url):
    return make_gate(store=store_url)


@pytest.fixture
def policy(tmp_path):
    """Writes the default policy plus some rules, as a file that has long since settled."""

    def write(*rules, name="policy.yaml"):
        defaults = {"cognitive.intent": "confirm", "planner.rule": "allow"}
        path = tmp_path / name
        path.write_text(json.dumps({"version": 1, "defaults": defaults, "rules": rules}))
        os.utime(path, (0, 0))
        return path

    return write


@pytest.fixture
def wait():
    """Moves a gate's store on in time."""

    def wait(gate, seconds):
        with gate.database.write() as connection:
            connection.execute(update(clock).values(lead=clock.c.lead + seconds))

    return wait


class Recorder(dict):
    """A handler for each action that the tests use, and what they were called with."""

    def __init__(self):
        self.calls = []
        for action in ("lights.set", "payment.send", "email.send", "todo.add", "web.search"):
            self[action] = lambda action=action, **given: self.calls.append((action, given))


@pytest.fixture
def handlers():
    return Recorder()
