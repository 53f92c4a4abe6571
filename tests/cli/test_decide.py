import io
import json
import sys

import pytest

from intent_gate import Gate
from intent_gate.testing import ScriptedModel, calls

OFF = calls(("lights.set", {"change": "off", "room": "kitchen"}))


@pytest.fixture(autouse=True)
def folder(write, tmp_path, monkeypatch):
    write("gate.yaml", "{model: null, screen: off, store: 'sqlite:///gate.db'}")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(monkeypatch):
    """Every gate that a command opens gets this model."""
    scripted = ScriptedModel(lambda text: OFF if "lights" in text else calls())
    opened = Gate.from_config
    monkeypatch.setattr(
        Gate, "from_config", lambda path, **keys: opened(path, model=scripted, **keys)
    )
    return scripted


@pytest.fixture
def stdin(monkeypatch):
    return lambda content: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_plan_prints_one_decision_whose_ticket_outlives_the_command(cli, model):
    run = cli("plan", "--json", "turn off the kitchen lights")
    decision = json.loads(run.stdout)
    assert (run.returncode, decision["verdict"], decision["mode"]) == (0, "confirm", "enforce")
    with Gate.from_config("gate.yaml") as gate:
        assert [pending.id for pending in gate.pending()] == [decision["id"]]


def test_a_decision_is_readable_and_cannot_drive_the_terminal(cli):
    run = cli("check", calls(("todo.add", {"list": "\x1b[2J\u202ex"})))
    assert run.stdout.startswith("clarify: ")
    assert "todo.add" in run.stdout
    assert "missing: item" in run.stdout
    assert not {"\x1b", "\u202e"} & set(run.stdout)


def test_a_batch_answers_every_row_in_order_and_stores_nothing(cli, model, write, tmp_path):
    texts = ["kitchen lights off", "hello", "", "\ud800", "x" * 1001, "lights again"]
    write("b.jsonl", "\n\n".join(json.dumps({"text": text, "n": 1}) for text in texts))
    run = cli("plan", "--batch", "b.jsonl")
    decisions = [json.loads(line) for line in run.stdout.splitlines()]
    verdicts = ["confirm", "no_action", "no_action", "failed", "failed", "confirm"]
    assert (run.returncode, [decision["verdict"] for decision in decisions]) == (0, verdicts)
    assert {(d["mode"], d["expires_at"]) for d in decisions} == {("batch", None)}
    assert not (tmp_path / "gate.db").exists()


def test_a_batch_may_be_csv(cli, model, write):
    write("b.csv", "n;Text\n1;kitchen lights off\n2;hello\n")
    lines = cli("plan", "--batch", "b.csv").stdout.splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["confirm", "no_action"]


def test_a_batch_prints_each_decision_before_it_starts_on_the_next(cli, model, stdin, capsys):
    printed = []
    model._script = lambda text: printed.append(capsys.readouterr().out.count("\n")) or OFF
    stdin(b'\xef\xbb\xbf{"text": "a"}\r\n{"text": "b"}\r\n{"text": "c"}\r\n')
    assert cli("plan", "--batch", "-").returncode == 0
    assert printed == [0, 1, 1]


@pytest.mark.parametrize("row", ['{"Text": "b"}', '{"text": 5}', '{"text": "b"', "b"])
def test_a_bad_row_is_reported_with_its_line_before_any_work(cli, model, write, row):
    write("b.jsonl", f'{{"text": "a"}}\n\n{row}\n')
    run = cli("plan", "--batch", "b.jsonl")
    assert (run.returncode, run.stdout, model.prompts) == (2, "", [])
    assert "b.jsonl:3" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["plan"], "either an utterance or"),
        (["plan", "a", "--batch", "b"], "either an utterance or"),
        (["plan", "--batch", "none.jsonl"], "none.jsonl: cannot be read"),
        (["plan", "a"], "`model: null`"),
        (["check", OFF, "--context", "[1]"], "--context:1:1: not a mapping"),
        (["check", OFF, "--config", "none.yaml"], "none.yaml: cannot be read"),
    ],
)
def test_bad_input_or_set_up_exits_with_2(cli, arguments, said):
    run = cli(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert said in run.stderr


def test_a_missing_model_is_a_set_up_error_and_not_a_verdict(cli, write):
    write("gate.yaml", "{model: none.gguf, screen: off}")
    run = cli("plan", "hello")
    assert (run.returncode, run.stdout) == (2, "")
    assert "there is no model at" in run.stderr


def test_check_passes_on_the_text_the_source_and_the_context(cli, write, stdin):
    rule = "{id: guests, when: {context: {user: guest}}, then: deny}"
    write("p.yaml", f"{{version: 1, defaults: {{app: allow}}, rules: [{rule}]}}")
    write("gate.yaml", "{model: null, screen: off, store: null, policy: p.yaml}")

    def check(user):
        stdin(OFF.encode("utf-8-sig"))
        options = ["--source", "app", "--text", "lights off", "--context", f"{{user: {user}}}"]
        return json.loads(cli("check", "-", "--json", *options).stdout)

    assert (check("guest")["verdict"], check("owner")["verdict"]) == ("deny", "allow")
    assert check("owner")["steps"][0]["ungrounded"] == ["room"]


@pytest.mark.parametrize(
    "content",
    [OFF.encode() + b" " * 10**6, OFF.replace("kitchen", "café").encode("cp1252")],
    ids=["oversized", "not UTF-8"],
)
def test_unusable_input_on_stdin_is_a_failed_decision(cli, stdin, content):
    stdin(content)
    run = cli("check", "-", "--json")
    assert (run.returncode, json.loads(run.stdout)["verdict"]) == (0, "failed")


@pytest.mark.model
def test_a_real_model_answers_on_stdout_and_nothing_else_does(cli, write):
    write("gate.yaml", "{model: {preset: smollm2-135m, threads: 1}, screen: off, store: null}")
    run = cli("plan", "--json", "turn off the kitchen lights")
    decision = json.loads(run.stdout)
    assert decision["verdict"] in ("confirm", "clarify", "no_action")
    assert decision["timings"]["propose"] > 0
