import json
import logging
import socket
import threading
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from intent_gate import webhook
from intent_gate.config.cron import Cron
from intent_gate.errors import UsageError
from intent_gate.evaluation import History
from intent_gate.nightly import Nightly, job, ledger, scheduler
from intent_gate.testing import ScriptedModel, calls

TALK = [f"nice day number {n}" for n in range(12)]
EAGER = calls(("weather.get", {}))


@pytest.fixture
def host(make_gate, write, tmp_path, receiver, monkeypatch):
    """Makes gates on one store, each with a model of its own that follows `script`."""
    monkeypatch.setattr(webhook, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr(scheduler, "POLL_INTERVAL", 0.05)
    rows = "".join(json.dumps({"text": text, "expected": []}) + "\n" for text in TALK)
    dataset = write("cases.jsonl", rows)

    def make(script=None, store=f"sqlite:///{tmp_path / 'gate.db'}", **keys):
        model = ScriptedModel(script or calls())
        nightly = {
            "cron": "0 0 1 1 *",
            "timezone": "UTC",
            "catch_up": "10ms",
            "report": None,
            "webhook": receiver.url,
            "metrics": {"file": tmp_path / "gate.prom"},
        }
        gate = make_gate(
            model=model, store=store, replay={"dataset": dataset}, nightly=nightly | keys
        )
        gate.asked = lambda: [messages[-1].content for messages in model.prompts]
        return gate

    return make


def series(sample):
    if "diagnosis" in sample.labels:
        return f"diagnosis {sample.labels['diagnosis']}"
    return sample.labels.get("status", sample.name.removeprefix("intent_gate_nightly_"))


@pytest.fixture
def metrics(tmp_path):
    def read(text=None):
        file = tmp_path / "gate.prom"
        text = text or (file.read_text() if file.exists() else "")
        return {
            series(s): s.value
            for family in text_string_to_metric_families(text)
            for s in family.samples
        }

    return read


def pinned(gate):
    History.of(gate).pin(Nightly(gate).run().run)
    return gate


def test_drift_is_logged_and_posted_and_leaves_the_last_good_time(host, receiver, metrics, caplog):
    caplog.set_level(logging.DEBUG)
    good = Nightly(pinned(host())).run()
    assert (good.status, receiver.posts) == ("healthy", [])
    bad = Nightly(host(EAGER)).run()
    assert receiver.posts == [bad.model_dump(mode="json")]
    assert (bad.status, bad.no_action_accuracy) == ("drift", 0)
    assert (metrics()["drift"], metrics()["healthy"]) == (1, 0)
    assert metrics()["last_good_timestamp_seconds"] == good.finished_at.timestamp()
    (error,) = [r.message for r in caplog.records if r.levelno == logging.ERROR]
    assert "DRIFT" in error
    assert "s3cret" not in caplog.text + repr(host().config)


def test_a_night_as_low_as_its_baseline_alarms_as_below_its_floor(host, receiver, metrics):
    Nightly(pinned(host(EAGER))).run()
    (post,) = receiver.posts
    assert "drift" not in post["text"].lower()
    assert (post["diagnosis"], post["wrong_plan_offered"]) == ("below_floor", 1)
    assert (metrics()["diagnosis below_floor"], metrics()["diagnosis drift"]) == (1, 0)


def test_a_dead_model_is_broken_and_has_no_accuracy(host, receiver, metrics):
    Nightly(host([RuntimeError("gone")])).run()
    assert [post["status"] for post in receiver.posts] == ["broken"]
    assert "no_action_accuracy_ratio" not in metrics()
    assert metrics()["last_good_timestamp_seconds"] == 0


@pytest.mark.parametrize(
    ("codes", "posts", "undelivered"), [([500, 429], 3, 0), ([404], 1, 1), ([503] * 9, 5, 1)]
)
def test_only_passing_faults_are_retried(host, receiver, metrics, codes, posts, undelivered):
    receiver.codes += codes
    result = Nightly(host([RuntimeError()])).run()
    assert [post["id"] for post in receiver.posts] == [result.id] * posts
    assert metrics()["undelivered_alarms"] == undelivered


def test_an_undelivered_alarm_outlives_its_process(host, receiver, monkeypatch, store_url, until):
    receiver.codes.append(404)
    monkeypatch.setattr(ledger, "RESEND_INTERVAL", 0.5)
    lost = Nightly(host([RuntimeError()], store_url)).run()
    with Nightly(host(store=store_url)):
        until(lambda: len(receiver.posts) > 1)
    assert [post["id"] for post in receiver.posts] == [lost.id] * 2


def test_two_schedulers_make_up_a_missed_run_once(host, store_url, until, metrics):
    gates = [host(store=store_url), host(store=store_url)]
    with Nightly(gates[0]), Nightly(gates[1]):
        until(lambda: metrics().get("no_baseline"))
    assert sorted((gate.asked() for gate in gates), key=len) == [[], TALK]
    new_year = Cron.parse("0 0 1 1 *").latest(datetime.now(UTC))
    assert ledger.RunLedger(gates[0].database, "default").claim(new_year) is None


def test_a_missed_run_waits_but_a_time_that_comes_does_not(host, until, metrics, monkeypatch):
    monkeypatch.setattr(
        scheduler, "POLL_INTERVAL", 3600
    )  # so that only APScheduler can start the run
    soon = datetime.now(UTC) + timedelta(seconds=2)
    year = timedelta(days=365)
    monkeypatch.setattr(
        Cron, "_nearest", lambda _, at, way: soon + year * ((at >= soon) - (way < 0))
    )
    gate = host(catch_up="1h")
    with Nightly(gate):
        until(lambda: metrics().get("no_baseline"))
    assert [run.started_at >= soon for run in History.of(gate).runs()] == [True]


def test_a_clock_that_is_set_back_repeats_nothing(host, store_url):
    gate = host(store=store_url)
    Nightly(gate).run()
    book, now = ledger.RunLedger(gate.database, "default"), datetime.now(UTC)
    assert book.claim(now - timedelta(hours=30)) is None
    assert book.claim(now + timedelta(hours=1)).mine


def test_a_stopped_run_is_resumed_where_it_stopped(host):
    first, second = host(), host()
    nightly = Nightly(first)
    assert nightly.run(lambda task, done, total: done == 5 and nightly.stop()) is None
    assert Nightly(second).run().run == 1
    assert (first.asked(), second.asked()) == (TALK[:5], TALK[5:])


def test_a_slow_run_keeps_its_claim_and_a_second_caller_shares_its_result(host, monkeypatch, until):
    monkeypatch.setattr(ledger, "LEASE", 1.5)
    results = []
    slow, other = host(lambda _: threading.Event().wait(0.2) or calls()), host()
    thread = threading.Thread(target=lambda: results.append(Nightly(slow).run()))
    thread.start()
    until(slow.asked)
    shared = Nightly(other).run()
    thread.join()
    assert (results, other.asked()) == ([shared], [])


def test_a_run_that_is_killed_again_and_again_is_broken(host, receiver, monkeypatch, store_url):
    gate = host(store=store_url)
    monkeypatch.setattr(ledger, "LEASE", -1)
    for _ in range(3):
        assert ledger.RunLedger(gate.database, "default").claim(None).mine
    assert "killed 3 times" in Nightly(gate).run().text
    assert len(receiver.posts) == 1


def test_a_live_call_goes_ahead_of_the_next_case(host, until):
    def script(text):
        if text == TALK[2]:
            live.start()
            until(lambda: "1 waiting" in gate.components.model.condition().detail)
        return calls()

    gate = host(script)
    live = threading.Thread(target=gate.plan, args=("hello",))
    Nightly(gate).run()
    live.join()
    assert gate.asked() == [*TALK[:3], "hello", *TALK[3:]]


def test_a_model_that_does_not_fit_is_skipped_and_left_to_another(
    host, write, until, metrics, monkeypatch
):
    monkeypatch.setattr(job, "available_memory", lambda: 300 * 2**20)
    write("model.gguf", "never loaded")
    result = scheduler.Standalone(host(), write("gate.yaml", "model: ./model.gguf")).run()
    assert (result.status, metrics()["skipped"]) == ("skipped", 1)
    assert "300 MB are free" in result.text
    with Nightly(host()):
        until(lambda: metrics()["no_baseline"])


def test_a_config_that_was_spoilt_after_the_start_is_a_broken_run(host, write, receiver):
    scheduler.Standalone(host(), write("gate.yaml", "polcy: x")).run()
    assert "gate.yaml:1:1: unknown key `polcy`" in receiver.posts[0]["text"]


def test_a_dead_store_raises_one_alarm(host, write, receiver, metrics, until, tmp_path):
    with Nightly(host(store=f"sqlite:///{write('junk.db', 'not a database' * 99)}")):
        until(lambda: receiver.posts)
        for _ in range(3):
            (tmp_path / "gate.prom").unlink(missing_ok=True)
            assert until(metrics) == {"store_up": 0}
    assert [post["status"] for post in receiver.posts] == ["broken"]


def test_the_report_is_written_and_a_failure_to_write_it_costs_no_result(host, tmp_path):
    Nightly(host(report=tmp_path / "www/report.html")).run()
    assert "<html" in (tmp_path / "www/report.html").read_text()
    result = Nightly(host(report=tmp_path / "cases.jsonl/report.html")).run()
    assert result.status == "no_baseline"
    assert "The report could not be written" in result.text


def test_metrics_are_served_on_loopback_until_the_stop(host, metrics):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        nightly = Nightly(host(metrics={"port": port}))
        with pytest.raises(UsageError, match=f"cannot serve metrics on 127.0.0.1:{port}"):
            nightly.start()
    nightly.run()
    with nightly:
        assert metrics(httpx.get(f"http://127.0.0.1:{port}/metrics").text)["no_baseline"] == 1
    socket.create_server(("127.0.0.1", port)).close()
    assert [t.name for t in threading.enumerate() if t.name.startswith("APSched")] == []


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"store": None}, "needs a store"),
        ({"webhook": {"url_env": "NO_SUCH_HOOK"}}, "NO_SUCH_HOOK is not set"),
        ({"webhook": "http://127.0.0.1:s3cret/"}, "is not an http"),
    ],
)
def test_a_set_up_that_cannot_work_is_refused_at_once(host, keys, message):
    with pytest.raises(UsageError, match=message) as error:
        Nightly(host(**keys))
    assert "s3cret" not in str(error.value)
