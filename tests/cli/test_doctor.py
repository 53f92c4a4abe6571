import json
import socket

import pytest

from intent_gate.cli import checkup


@pytest.fixture
def doctor(cli, write):
    def examine(**keys):
        keys = {"model": None, "screen": "off", "store": None, "cache": {"dir": "cache"}} | keys
        run = cli("doctor", "--json", "--config", write("gate.json", json.dumps(keys)))
        checks = json.loads(run.stdout)["checks"]
        assert all(check["fix"] for check in checks if check["status"] != "ok")
        assert run.returncode == any(check["status"] == "fail" for check in checks)
        return {c["name"]: (c["status"], c["detail"]) for c in checks if c["status"] != "ok"}

    return examine


def test_a_sound_set_up_has_nothing_to_fix(doctor, store_url):
    assert doctor(store=store_url) == {}


@pytest.mark.parametrize(
    ("keys", "name", "status", "said"),
    [
        ({"mode": "on"}, "config", "fail", "gate.json:1:"),
        ({"catalog": "none.yaml"}, "catalog", "fail", "cannot be read"),
        ({"replay": {"dataset": "none.jsonl"}}, "dataset", "fail", "none.jsonl"),
        ({"catalog": "bare.yaml", "screen": "light"}, "catalog", "warn", "no description of go"),
        ({"catalog": "echo.yaml"}, "catalog", "fail", "RE2"),
        ({"policy": "bare.yaml"}, "policy", "fail", "bare.yaml:1:1"),
        ({"store": "sqlite:///junk"}, "store", "fail", "not a database"),
        ({"cache": {"dir": "junk/cache"}}, "cache", "fail", "cannot write"),
        ({"model": "./none.gguf"}, "model", "fail", "there is no model"),
        ({"model": "./junk"}, "model", "fail", "as a GGUF file"),
        ({"model": "smollm2-135m"}, "model", "warn", "not in the cache yet"),
        ({"model": "smollm2-135m", "downloads": False}, "model", "fail", "downloads are off"),
        ({"model": {"path": "junk", "threads": 999}}, "cores", "warn", "999"),
    ],
)
def test_each_fault_is_found_and_given_a_fix(doctor, write, keys, name, status, said):
    write("bare.yaml", "actions: {go: {}}")
    write("echo.yaml", r"actions: {go: {parameters: {properties: {a: {pattern: '(a)\1'}}}}}")
    write("junk", "neither a store nor a model, nor a folder" * 10)
    found, detail = doctor(**keys)[name]
    assert found == status
    assert said in detail


def test_too_little_memory_is_a_warning(doctor, monkeypatch):
    monkeypatch.setattr(checkup, "memory_limit", lambda: 2**28)
    assert doctor()["memory"][1].startswith("256 MB")


def test_a_dead_server_and_a_dead_store_fail_without_showing_the_password(doctor):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        found = doctor(model=f"http://{address}/v1", store=f"postgresql://a:hunter2@{address}/b")
    assert (found["server"][0], found["store"][0]) == ("fail", "fail")
    assert "hunter2" not in str(found)


def test_people_get_a_line_for_each_check_and_for_its_fix(cli, write):
    lines = cli("doctor", "--config", write("gate.yaml", "mod: shadow")).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["fail", "help:", "fix:"]
