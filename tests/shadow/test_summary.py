import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from intent_gate.decision import Screening
from intent_gate.records import Reading, Request
from intent_gate.shadow.summary import Latency, summarise
from intent_gate.testing import ScriptedModel, calls


def lights(room):
    return calls(("lights.set", {"change": "off", "room": room}))


WEATHER = calls(("weather.get", {}))

# What the planner and the gate's model answer.
TRAFFIC = {
    "same": (lights("Hall"), lights("hall")),
    "both silent": (None, calls()),
    "talk": (WEATHER, None),
    "missed": (None, WEATHER),
    "other action": (WEATHER, lights("hall")),
    "other room": (lights("attic"), lights("hall")),
    "garbled": ("{", WEATHER),
    "model down": (calls(("lights.set", {})), OSError("gone")),
}

CANDIDATE = """
version: 1
defaults: {cognitive.intent: confirm}
rules:
  - {id: reads-run, when: {source: cognitive.intent, risk: read}, then: allow}
  - {id: no-lights, when: {action: lights.set}, then: deny}
"""


@pytest.fixture
def config(make_gate, store_url, write, monkeypatch):
    model = ScriptedModel({text: own for text, (_, own) in TRAFFIC.items()})
    gate = make_gate(store=store_url, model=model, shadow={"candidate": write("c.yaml", CANDIDATE)})

    def read(text, *_):
        talk = text == "talk"
        return Reading(Screening(abstain=talk, reason="conversation" if talk else "screen_off"))

    monkeypatch.setattr(gate.components, "screen", lambda: SimpleNamespace(read=read))
    planner = gate.shadow(lambda text: TRAFFIC[text][0])
    for text in TRAFFIC:
        planner(text)
    gate.check(WEATHER)
    gate.close()
    return write("gate.yaml", f"store: {store_url}")


def test_the_summary_counts_each_kind_of_disagreement(cli, config):
    summary = json.loads(cli("shadow", "summary", "--json", "-c", config).stdout)

    assert (summary["utterances"], summary["agreement"], summary["suppressed"]) == (8, 0.25, 1)
    assert list(summary["disagreements"].values()) == [1] * 6
    assert summary["planner"]["prompts_per_100"] == 50
    assert summary["own"]["prompts_per_100"] == 62.5
    [candidate] = summary["candidates"]
    assert candidate["judged"] == 5
    assert [tuple(change.values()) for change in candidate["changes"]] == [
        ("confirm", "allow", "reads-run", True, 2),
        ("confirm", "deny", "no-lights", False, 2),
        ("clarify", "deny", "no-lights", False, 1),
    ]

    shown = cli("shadow", "summary", "-c", config).stdout
    assert "Agreement: 25.0% of 8" in shown
    assert "5 of 5 verdicts differ" in shown
    for narrower in (("--until", "1h"), ("--source", "planner.rule")):
        shown = cli("shadow", "summary", "-c", config, *narrower).stdout
        assert shown.startswith("No shadow traffic")
        assert "Candidate" not in shown


def test_latency_is_given_as_percentiles(make_gate, store_url):
    gate = make_gate(store=store_url)
    for ms in range(100, 0, -1):
        trace = gate.pipeline.start(Request("hi", "planner.rule"), "shadow").check(None)
        decision = trace.decision.model_copy(update={"timings": {"total": ms + 0.001}})
        gate.journal.record(replace(trace, decision=decision))
    gate.journal.flush()

    summary = summarise(gate.database)
    assert summary.planner.latency == Latency(p50_ms=50, p95_ms=95, n=100)
    assert (summary.agreement, summary.own.latency) == (None, None)
