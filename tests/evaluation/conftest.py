import json

import pytest

from intent_gate.evaluation import Dataset, run_replay
from intent_gate.testing import ScriptedModel, calls

CATALOG = """
actions:
  weather.get:
    risk: read
    destination: location
    parameters: {properties: {location: {type: string}, date: {type: string}}}
  lights.set:
    risk: write
    parameters: {properties: {change: {enum: ['on', 'off']}, room: {type: string}}}
  door.unlock:
    sensitive: code
    parameters: {properties: {code: {type: string}, floor: {type: integer}}, required: [code]}
"""
READS_RUN = """
version: 1
defaults: {cognitive.intent: confirm}
rules:
  - {id: reads-run, when: {source: cognitive.intent, risk: read}, then: allow}
"""


class Lab:
    """A small world to replay: rows, a model that knows their answers, and gates on one store."""

    def __init__(self, write, make_gate, store):
        self._write, self._make_gate = write, make_gate
        self.keys = {
            "catalog": write("catalog.yaml", CATALOG),
            "policy": write("policy.yaml", READS_RUN),
            "store": store,
            "decoding": {"retries": 0},
        }
        self.rows = [self.row(f"talk-{n}", f"nice day number {n}", "chat") for n in range(60)]
        for n in range(20):
            step = "weather.get", {"location": f"town{n}"}
            self.rows.append(self.row(f"weather-{n}", f"is it cold in town{n}", "ask", step))
        for n in range(10):
            step = "lights.set", {"change": "on", "room": f"room{n}"}
            self.rows.append(self.row(f"lights-{n}", f"lights on in room{n}", "ask", step))

    @staticmethod
    def row(id, text, category=None, *steps):
        expected = [{"action": action, "parameters": labels} for action, labels in steps]
        return {"id": id, "text": text, "category": category, "expected": expected}

    def file(self, name="cases.jsonl"):
        return self._write(name, "".join(json.dumps(row) + "\n" for row in self.rows))

    def model(self, instead=None, **options):
        """Right about every row, but for those whose id is in `instead`."""
        script = {}
        for row in self.rows:
            right = calls(*((step["action"], step["parameters"]) for step in row["expected"]))
            script[row["text"]] = (instead or {}).get(row["id"], right)
        return ScriptedModel(script, **options)

    def gate(self, model=None, **keys):
        return self._make_gate(**self.keys | {"model": model or self.model()} | keys)

    def replay(self, gate, name="cases.jsonl", **options):
        return run_replay(gate, Dataset.load(self.file(name), gate.catalog), **options)


@pytest.fixture
def lab(write, make_gate, tmp_path):
    return Lab(write, make_gate, f"sqlite:///{tmp_path / 'gate.db'}")
