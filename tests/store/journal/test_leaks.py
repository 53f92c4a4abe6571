"""Private text that comes by a side door: the context, an object's keys, or an edit."""

import json

import pytest
from sqlalchemy import select

from intent_gate.store.schema import metadata
from intent_gate.testing import calls

TEXT = {"type": "string"}
CARD = {"type": "object", "properties": {"number": TEXT}, "additionalProperties": True}
FIELDS = {
    "note": TEXT,
    "pin": {**TEXT, "maxLength": 12},
    "secrets": CARD,
    "tags": {"type": "object"},
}
SAVE = {
    "description": "Save secrets.",
    "risk": "write",
    "sensitive": ["pin", "secrets"],
    "parameters": {"type": "object", "properties": FIELDS},
}
SETTINGS = ["keep", "hash", "drop"]


@pytest.fixture
def open_gate(make_gate, write, monkeypatch, sqlite_url):
    monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", "k" * 32)
    catalog = write("catalog.yaml", json.dumps({"actions": {"save": SAVE}}))
    policy = write("policy.yaml", "{version: 1, defaults: {cognitive.intent: confirm}}")
    return lambda setting, store=sqlite_url: make_gate(
        catalog=catalog, policy=policy, store=store, journal={"text": setting}
    )


def save(**parameters):
    return calls(("save", parameters))


def left_behind(gate):
    """Every row of the store, once its tickets have ended. The user's id is never masked."""
    for decision in gate.pending():
        gate.reject(decision.id)
    assert {entry.context["user"] for entry in gate.journal.entries()} == {"u1"}
    with gate.database.read() as connection:
        rows = [tuple(row) for t in metadata.sorted_tables for row in connection.execute(select(t))]
    return str(rows).lower()


@pytest.mark.parametrize("setting", SETTINGS)
def test_an_utterance_past_the_limit_is_not_kept_in_the_context(open_gate, store_url, setting):
    gate, said = open_gate(setting, store_url), "la " * 400 + "zebra"
    context = {"user": "u1", "heard": said, "end": [said[-5:]], "seen": {said: 1}}
    assert gate.check(save(), said, context=context).reason == "utterance_too_long"
    assert "zebra" not in left_behind(gate)


def test_an_utterance_too_long_to_read_takes_the_whole_context_with_it(open_gate):
    gate = open_gate("drop")
    gate.check(save(), "la " * 100_000 + "zebra", context={"end": "zebra"})
    assert [entry.context for entry in gate.journal.entries()] == [{"end": "[dropped]"}]


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(("said", "note"), [("save my pin", "mine"), (None, "it is zebra")])
def test_a_value_that_was_edited_away_stays_private(open_gate, store_url, setting, said, note):
    gate, context = open_gate(setting, store_url), {"user": "u1", "clipboard": "zebra"}
    decision = gate.check(save(pin="zebra", note=note), said, context=context)
    for pin in ("okapi", None):
        decision = gate.revise(decision.id, parameters={"pin": pin})
    assert decision.verdict == "confirm"
    assert "zebra" not in left_behind(gate)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("edit", [{"note": [1]}, {"pin": "zebra" * 3}, {"pin": {"zebra": 7}}])
def test_an_edit_that_fails_leaves_no_secret(open_gate, setting, edit):
    gate = open_gate(setting)
    decision = gate.check(save(pin="zebra"), context={"user": "u1", "clipboard": "zebra"})
    assert gate.revise(decision.id, parameters=edit).verdict == "failed"
    assert "zebra" not in left_behind(gate)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(
    ("output", "said", "context"),
    [
        (save(secrets={"zebra": "okapi"}), "save zebra as okapi", {}),
        (save(secrets={"a": [{"zebra": True}]}), "save a zebra", {"last": "Zebra"}),
        (save(secrets={"zebra": None}, note="my zebra"), None, {}),
        (save(pin="zebra", tags={"zebra": 1}), None, {}),
        (save(pin="zebra"), None, {"zebra": 1, "uses": {"pin zebra": 2}}),
        (save(pin="zebra")[:-4], None, {"clipboard": "zebra"}),
        (save(pin="zebra").replace("z", "\\u007a")[:-4], None, {"clipboard": "zebra"}),
        (save(pin="0"), "the pin is zebra", {"heard": "They said: the pin is zebra"}),
    ],
    ids=lambda _: "",
)
def test_no_key_or_context_keeps_a_secret(open_gate, setting, output, said, context):
    gate = open_gate(setting)
    gate.check(output, said, context={"user": "u1", **context})
    assert "zebra" not in left_behind(gate)


@pytest.mark.parametrize("said", ["zebra", "a zebra crossing", "🦓"])
def test_a_dropped_utterance_is_not_kept_as_a_key_or_without_words(open_gate, said):
    gate = open_gate("drop")
    gate.check(save(), said, context={"user": "u1", "counts": {said: 1}, "heard": f"> {said}"})
    assert said not in left_behind(gate)


def test_keys_that_the_schema_or_the_program_chose_are_kept(open_gate):
    gate, context = open_gate("keep"), {"card": {"number": 1}}
    gate.check(save(secrets={"number": "4111"}), "my card is 4111", context=context)
    assert [(e.text, e.context) for e in gate.journal.entries()] == [
        ("my card is [masked]", context)
    ]
