import json
from datetime import UTC, datetime

import pytest

from intent_gate.catalog import Action, Catalog
from intent_gate.config import Document
from intent_gate.policy import Policy
from intent_gate.records import Plan, ValidCall

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def action(risk, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return Action(risk=risk, parameters=schema)


@pytest.fixture(scope="session")
def catalog():
    line = {"type": "object", "properties": {"price": NUMBER}}
    order = {
        "type": "object",
        "properties": {"address": {"$ref": "#/$defs/address"}, "lines": {"items": line}},
        "$defs": {"address": {"type": "object", "properties": {"city": TEXT}}},
    }
    order["properties"]["lines"]["type"] = "array"
    return Catalog(
        {
            "pay.send": action("destructive", ["amount"], amount=NUMBER, to=TEXT),
            "pay.list": action("read"),
            "mail.send": action("write", to=TEXT, cc={"type": "array", "items": TEXT}),
            "file.delete": action("destructive", path=TEXT, force={"type": "boolean"}),
            "lights.set": action("write", change={"enum": ["on", "off", "dim"]}),
            "order.place": Action(risk="write", parameters=order),
            "free.form": Action(parameters={"type": "object", "additionalProperties": True}),
        }
    )


@pytest.fixture(scope="session")
def load(catalog):
    """A policy with one rule a line, starting on line 4. Each source is named for its default."""

    def load(*rules):
        head = "version: 1\ndefaults: {open: allow, asks: confirm, shut: deny}\nrules:"
        body = "".join(f"\n- {r if isinstance(r, str) else json.dumps(r)}" for r in rules) or " []"
        return Policy(Document.from_bytes((head + body).encode(), "policy.yaml"), catalog)

    return load


@pytest.fixture(scope="session")
def plan(catalog):
    def plan(name="pay.send", parameters=None, source="open", *, steps=1, **facts):
        marks = {key: facts.pop(key, ()) for key in ("missing", "ungrounded", "pasted")}
        call = ValidCall(name, parameters or {}, catalog[name].risk, **marks)
        return Plan((call,) * steps, source, **{"at": datetime(2030, 1, 1, tzinfo=UTC), **facts})

    return plan


@pytest.fixture(scope="session")
def truth(load, plan):
    """What a condition comes to, told from verdicts alone: None for unknown."""

    def truth(when, *call, **facts):
        policy = load(
            f"{{id: a, when: {{source: shut, all: [{when}]}}, then: allow}}",
            f"{{id: d, when: {{source: open, all: [{when}]}}, then: deny}}",
        )
        verdicts = [
            policy.judge(plan(*call, source=s, **facts))[0].verdict for s in ("shut", "open")
        ]
        return {"allow deny": True, "deny allow": False, "deny deny": None}[" ".join(verdicts)]

    return truth
