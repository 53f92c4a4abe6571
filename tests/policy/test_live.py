import json
import os
import threading
import time

import pytest

from intent_gate.errors import ConfigError
from intent_gate.policy import Policy, live

CALL = {"action": "news.get", "parameters": {}}


def text(default):
    return f"version: 1\ndefaults: {{cognitive.intent: {default}}}\n"


def save(path, content, mtime=0):
    path.write_text(content)
    os.utime(path, (mtime, mtime))


@pytest.fixture
def path(write):
    return write("policy.yaml", text("confirm"))


@pytest.fixture
def gate(make_gate, path):
    return make_gate(policy=path)


def test_an_edit_is_obeyed_only_once_it_has_settled(gate, path, monkeypatch):
    monkeypatch.setattr(live, "SETTLE_SECONDS", 3600)
    before = gate.check(CALL)
    path.write_text(text("allow"))
    assert gate.check(CALL).verdict == "confirm"
    os.utime(path, (0, 0))
    after = gate.check(CALL)
    assert after.verdict == "allow"
    assert after.policy != before.policy


def test_no_call_waits_while_a_large_policy_is_read(gate, path, monkeypatch):
    may_finish, readers, load = threading.Event(), [], Policy.load

    def held(*arguments):
        readers.append(threading.current_thread())
        assert may_finish.wait(60)
        return load(*arguments)

    monkeypatch.setattr(Policy, "load", held)
    save(path, text("allow") + "# padding\n" * 4000)
    assert [gate.check(CALL).verdict for _ in range(3)] == ["confirm"] * 3
    may_finish.set()
    while not readers:
        time.sleep(0.01)
    (reader,) = readers
    reader.join()
    assert gate.check(CALL).verdict == "allow"


def test_a_file_dated_in_the_future_is_obeyed_by_the_first_call_after_it_settled(
    gate, path, monkeypatch
):
    now = time.time()
    save(path, text("deny"), now + 3600)
    monkeypatch.setattr(live, "SETTLE_SECONDS", 60)
    monkeypatch.setattr(time, "time", lambda: now + 120)
    assert gate.check(CALL).verdict == "deny"


def test_a_file_on_a_disk_whose_clock_is_ahead_settles_too(gate, path, monkeypatch):
    now = time.time()
    monkeypatch.setattr(live, "SETTLE_SECONDS", 0.01)
    monkeypatch.setattr(time, "time", lambda: now - 3600)
    path.write_text(text("deny"))
    assert gate.check(CALL).verdict == "confirm"
    time.sleep(0.02)
    assert gate.check(CALL).verdict == "deny"


@pytest.mark.parametrize("content", ["", "# nothing\n", "version: [", text("alow"), None])
def test_a_broken_file_leaves_the_last_good_policy_and_shows(
    gate, path, content, caplog, monkeypatch
):
    monkeypatch.setattr(live, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(live, "RETRY", 0)
    path.unlink() if content is None else save(path, content)
    assert [gate.check(CALL).verdict for _ in range(3)] == ["confirm"] * 3
    health = gate.health()
    assert not health.ok
    assert "policy.yaml" in health.parts["policy"].detail
    assert [json.loads(r.message)["event"] for r in caplog.records].count("policy_rejected") == 1

    save(path, text("deny"))
    assert gate.check(CALL).verdict == "deny"
    assert gate.health().parts["policy"].ok


def test_a_file_that_changes_while_it_is_read_is_not_taken(gate, path, monkeypatch):
    load = Policy.load

    def load_as_the_rest_arrives(*arguments):
        policy = load(*arguments)
        save(path, text("allow") + "rules: [{id: no, when: {}, then: deny}]")
        monkeypatch.setattr(Policy, "load", load)
        return policy

    save(path, text("allow"))
    monkeypatch.setattr(Policy, "load", load_as_the_rest_arrives)
    assert [gate.check(CALL).verdict for _ in range(2)] == ["confirm", "deny"]


def test_an_edit_is_not_lost_to_a_passing_fault(gate, path, monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    save(path, text("deny"))
    with monkeypatch.context() as patch:
        patch.setattr(Policy, "load", out_of_memory)
        assert gate.check(CALL).verdict == "confirm"
    monkeypatch.setattr(live, "RETRY", 0)
    assert gate.check(CALL).verdict == "deny"


def test_a_gate_does_not_start_on_a_broken_policy(make_gate, write):
    with pytest.raises(ConfigError, match="empty"):
        make_gate(policy=write("policy.yaml", ""))
