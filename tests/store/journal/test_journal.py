import json
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import func, select
from structlog.testing import capture_logs

from intent_gate.components import Components
from intent_gate.config import Config
from intent_gate.config.recording import JournalConfig
from intent_gate.errors import UsageError
from intent_gate.pipeline import Pipeline
from intent_gate.records import Request
from intent_gate.store.journal import Entry, Masker, export, reader, writer
from intent_gate.store.journal.compose import compose
from intent_gate.store.journal.rows import entry_row
from intent_gate.store.tables.journal import decisions, events, usage
from intent_gate.testing import calls

LIGHTS = calls(("lights.set", {"change": "off", "room": "kitchen"}))
ANY_TEXT = st.text(st.characters(), max_size=20) | st.just("\ud800")
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=5,
)


@cache
def shared_pipeline():
    return Pipeline(Components(Config.load(model=None, screen="off")))


def entries(gate, **filters):
    return list(gate.journal.entries(**filters))


def trace_of(gate, output=LIGHTS, text="kitchen lights off", **changes):
    request = Request(text, "cognitive.intent", {"user": "u1"})
    trace = gate.pipeline.start(request, "enforce").check(output)
    return replace(trace, decision=trace.decision.model_copy(update=changes))


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def test_each_decision_is_one_row_and_one_event_without_private_text(make_gate, store_url):
    gate = make_gate(store=store_url)
    outputs = [LIGHTS, None, "kitchen {", calls(("lights.set", {"room": "kitchen"}))]
    with capture_logs() as logs:
        made = [gate.check(o, "kitchen lights off", context={"at": "kitchen"}) for o in outputs]

    assert [d.verdict for d in made] == ["confirm", "no_action", "failed", "clarify"]
    assert [entry.decision for entry in entries(gate)] == made
    assert [e["id"] for e in logs if e["event"] == "decision"] == [d.id for d in made]
    assert "kitchen" not in json.dumps(logs)


def test_an_entry_gives_back_the_plan_that_was_judged(make_gate, store_url):
    gate = make_gate(store=store_url)
    trace = trace_of(gate, f"```json\n{LIGHTS}\n```", "lights off")
    gate.journal.record(trace)

    [entry] = entries(gate)
    assert entry.plan == trace.plan
    assert entry.plan.repairs
    assert (entry.redacted, entry.plan_is_exact) == ((), True)


def test_a_row_and_its_event_go_with_their_transaction(make_gate, store_url):
    gate = make_gate(store=store_url)

    def abandon():
        with gate.database.write() as conn:
            gate.journal.record(trace_of(gate), conn)
            raise KeyError

    with capture_logs() as logs, pytest.raises(KeyError):
        abandon()
    assert (entries(gate), logs) == ([], [])


def test_an_answer_is_kept_with_its_decision(make_gate, store_url):
    gate = make_gate(store=store_url)
    gate.approve(gate.check(LIGHTS).id, by="tablet")
    refused = gate.check(LIGHTS)
    gate.reject(refused.id, by="phone")

    [entry] = entries(gate, event="rejected")
    assert (entry.id, [(e.kind, e.by) for e in entry.events]) == (
        refused.id,
        [("rejected", "phone")],
    )


def test_awkward_text_and_context_are_stored(make_gate, store_url):
    gate = make_gate(store=store_url)
    context = {"user": "a\0b", "lock": object(), "nan": float("nan")}
    for text in ("nul \0 '); --", "lone \ud800", "x" * 5000):
        run = gate.pipeline.start(Request(text, "odd\0source", context), "enforce")
        gate.journal.record(run.check("\ud800\0"))

    found = entries(gate, source="odd\0source")
    assert [entry.text for entry in found] == ["nul \0 '); --", "lone \\ud800", None]
    assert found[0].context == {"user": "a\0b", "lock": "[object]", "nan": "[float]"}
    assert not found[0].plan_is_exact


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(ANY_JSON, ANY_TEXT, ANY_JSON, st.sampled_from(["keep", "drop"]))
def test_any_input_gives_a_row_that_reads_back(value, text, context, setting):
    config, pipeline = Config(), shared_pipeline()
    masker = Masker(JournalConfig(text=setting), pipeline.components.catalog)
    output = {"action": "email.send", "parameters": {"to": text, "body": value}}
    trace = pipeline.start(Request(text, "cognitive.intent", {text: context}), "enforce").check(
        output
    )

    record = entry_row(compose(trace, None, masker, config.limits)).values["record"]
    entry = Entry(**json.loads(json.dumps(record, allow_nan=False)))
    assert json.loads(export.as_json_line(entry))["verdict"] == trace.decision.verdict


def test_pages_miss_and_repeat_nothing_among_equal_times(make_gate, store_url, monkeypatch):
    monkeypatch.setattr(reader, "_PAGE", 3)
    gate = make_gate(store=store_url)
    early, late = ago(hours=2), ago(hours=1)
    traces = [trace_of(gate, created_at=at) for at in [late] * 7 + [early] * 4]
    for trace in traces:
        gate.journal.record(trace)
    ids = [trace.decision.id for trace in traces[7:] + traces[:7]]

    assert [e.id for e in entries(gate)] == ids
    assert [e.id for e in entries(gate, newest_first=True, limit=8)] == ids[::-1][:8]
    assert [e.id for e in entries(gate, since=late)] == ids[4:]
    assert [e.id for e in entries(gate, until=late, newest_first=True)] == ids[3::-1]


def test_a_misspelt_filter_is_an_error(make_gate, sqlite_url):
    with pytest.raises(UsageError, match="did you mean `verdict`"):
        entries(make_gate(store=sqlite_url), verdcit="deny")


def test_many_threads_lose_no_rows_even_past_the_backlog(make_gate, store_url, monkeypatch):
    monkeypatch.setattr(writer, "_BACKLOG_BYTES", 20_000)
    gate = make_gate(store=store_url)
    with ThreadPoolExecutor(16) as pool:
        made = list(pool.map(lambda n: gate.check(None if n % 20 else LIGHTS).id, range(600)))
    gate.close()

    assert sorted(e.id for e in entries(make_gate(store=store_url))) == sorted(made)


def test_rows_wait_out_an_outage_and_those_lost_are_counted(make_gate, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_BACKLOG_BYTES", 1)
    obstacle = tmp_path / "folder"
    obstacle.touch()
    gate = make_gate(store=f"sqlite:///{obstacle}/gate.db")
    held, _ = gate.check(None), gate.check(None)

    assert held.verdict == "no_action"
    assert not gate.journal.condition().ok
    assert "1 rows waiting, 1 lost" in gate.journal.condition().detail

    obstacle.unlink()
    assert [entry.id for entry in entries(gate)] == [held.id]
    assert gate.journal.condition().ok


def test_a_batch_that_is_sent_twice_is_stored_once(make_gate, store_url):
    gate = make_gate(store=store_url)
    trace = trace_of(gate)
    for _ in range(2):
        gate.journal.record(trace)
        assert len(entries(gate)) == 1


def test_a_forked_worker_writes_its_own_rows_without_closing(make_gate, store_url):
    gate = make_gate(store=store_url)
    gate.check(None, "parent")
    child = multiprocessing.get_context("fork").Process(target=gate.check, args=(None, "child"))
    child.start()
    child.join(30)

    assert sorted(entry.text for entry in entries(gate)) == ["child", "parent"]


def test_without_a_store_there_is_an_event_and_no_sqlalchemy():
    program = """
import logging, sys
from intent_gate import Gate
logging.basicConfig(level="INFO", stream=sys.stdout)
Gate.from_config(model=None, screen="off", store=None, journal={"text": "hash"}).check(None)
assert "sqlalchemy" not in sys.modules
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert '"verdict": "no_action"' in run.stdout


def stored_and_accounted_size(gate):
    with gate.database.read() as conn:
        stored = sum(conn.scalar(select(func.sum(t.c.size))) or 0 for t in (decisions, events))
        return stored, conn.scalar(select(usage.c.size))


def test_old_entries_go_with_their_events_on_the_next_write(make_gate, store_url):
    earlier = make_gate(store=store_url, journal={"retention": None})
    old, recent = (trace_of(earlier, created_at=ago(days=days)) for days in (31, 29))
    for trace in (old, recent):
        earlier.journal.record(trace)
        earlier.journal.record_event(trace.decision.id, "rejected")
    earlier.close()

    gate = make_gate(store=store_url, journal={"retention": "30d"})
    new = gate.check(LIGHTS)
    gate.close()

    assert [entry.id for entry in entries(gate)] == [recent.decision.id, new.id]
    with gate.database.read() as conn:
        assert conn.scalars(select(events.c.decision_id)).all() == [recent.decision.id]
    stored, accounted = stored_and_accounted_size(gate)
    assert stored == accounted


def test_the_size_limit_takes_the_oldest_and_spares_a_live_ticket(make_gate, store_url):
    gate = make_gate(store=store_url, journal={"max_size_mb": 0.05})
    live = gate.check(LIGHTS)
    made = [gate.check(None, f"remark {n}").id for n in range(300)]
    gate.close()

    first, *rest = (entry.id for entry in entries(gate))
    assert (first, rest) == (live.id, made[-len(rest) :])
    stored, accounted = stored_and_accounted_size(gate)
    assert 0.045 * 2**20 < stored == accounted <= 0.0505 * 2**20
    assert [d.id for d in make_gate(store=store_url).pending()] == [live.id]


def test_a_long_running_gate_keeps_pruning(make_gate, sqlite_url):
    gate = make_gate(store=sqlite_url, journal={"retention": "200ms"})
    old = gate.check(None)
    time.sleep(0.3)
    gate.check(None)
    gate.close()

    assert entries(gate, id=old.id) == []
