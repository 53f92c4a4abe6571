import json
import os
from pathlib import Path

import pytest

from intent_gate import Gate
from intent_gate.paths import BUNDLED

HOME = BUNDLED / "policies" / "home.yaml"
OLD = "version: 1\ndefaults: {cognitive.intent: confirm}\n"
RULES = """\
rules:
  - {id: cap, when: {parameters: {amount: {gt: 500}}}, then: deny}
  - {id: reads, when: {source: cognitive.intent, risk: read}, then: allow}
"""
NEW = OLD + RULES


def call(action, **parameters):
    return {"action": action, "parameters": parameters}


@pytest.fixture
def config(write):
    write("policy.yaml", OLD)
    keys = "model: null\nscreen: 'off'\npolicy: policy.yaml\nstore: sqlite:///gate.db\n"
    return write("gate.yaml", keys)


@pytest.fixture
def recorded(config):
    with Gate.from_config(config) as gate:
        return [
            gate.check(output).id
            for output in (
                call("news.get"),
                call("payment.send", to="Ada", amount=600),
                call("payment.send", to="Ada", amount=6),
                call("payment.send", to="Ada"),
                call("email.send", to="Ada", body="a sensitive parameter"),
                call("no.such.action"),
            )
        ]


def test_check_names_each_failing_test_with_its_line(cli, write):
    tests = """\
tests:
  - {action: news.get, expect: allow, rule: reads}
  - {name: wrong, action: news.get, expect: deny}
  - {action: news.get, expect: allow, rule: null}
  - {action: news.get, parameters: {topik: a}, expect: allow}
"""
    result = cli("policy", "check", write("new.yaml", NEW + tests))
    assert result.returncode == 1
    assert "new.yaml:8:5: test `wrong` expected `deny`, but got `allow` from rule" in result.stdout
    assert "new.yaml:9:5: test 3 expected `allow` from the default" in result.stdout
    assert "new.yaml:10:5: test 4 is not a valid call" in result.stdout
    assert "1 of 4 tests passed" in result.stdout


def test_check_warns_without_failing_and_refuses_an_invalid_file(cli, write):
    idle = "  - {id: idle, when: {action: news.get, risk: write}, then: deny}\n"
    result = cli("policy", "check", write("idle.yaml", NEW + idle))
    assert result.returncode == 0
    assert "idle.yaml:6:5: warning: rule `idle` fits no action" in result.stdout
    result = cli("policy", "check", write("bad.yaml", NEW.replace("amount", "amont")))
    assert (result.returncode, result.stdout) == (2, "")
    assert "did you mean `amount`?" in result.stderr


def test_explain_accounts_for_every_rule(cli):
    arguments = "policy", "explain", "--policy", HOME, "payment.send", "{to: Ada, amount: 600}"
    lines = cli(*arguments).stdout.splitlines()
    assert lines[0] == "deny, by rule `payment-cap`"
    assert '  true    parameters.amount: {"gt": 500}; found 600' in lines
    assert '  unknown confidence: {"gte": 0.95}; found nothing' in lines
    assert '  false   risk: read; found "destructive"' in lines
    assert len(json.loads(cli(*arguments, "--json").stdout)["rules"]) == 7


@pytest.mark.parametrize(
    ("arguments", "rule", "effect"),
    [
        (["payment.send"], "payment-cap", "waits for a missing parameter"),
        (["payment.send"], "few-payments", "counts this step"),
        (["news.get"], "sure-reads-run", "does not apply"),
        (["news.get", "--confidence", "1", "--steps", "4"], "sure-reads-run", "gives way"),
        (["media.play", "--at", "2030-06-01T23:00+02:00"], "quiet-nights", "decides"),
        (["payment.send", "--source", "other"], "few-payments", "is not consulted"),
    ],
)
def test_explain_says_what_each_result_did(cli, arguments, rule, effect):
    report = json.loads(cli("policy", "explain", "--policy", HOME, "--json", *arguments).stdout)
    assert {r["id"]: r["effect"] for r in report["rules"]}[rule].startswith(effect)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["news.got"], "`news.get`"),
        (["news.get", "{topic: "], "not valid YAML"),
        (["news.get", "topic=a"], "mapping"),
        (["news.get", "{topik: a}"], "topik"),
        (["news.get", "--at", "2030-01-01T10:00"], "timezone"),
    ],
)
def test_explain_names_the_fault_in_a_bad_call(cli, arguments, cause):
    result = cli("policy", "explain", *arguments)
    assert result.returncode == 2
    assert cause in result.stderr


@pytest.mark.parametrize("name", ["new.yaml", "policy.yaml"], ids=["a copy", "edited in place"])
def test_diff_lists_loosened_verdicts_first_and_counts_redacted_rows(
    cli, config, recorded, write, name
):
    arguments = "policy", "diff", write(name, NEW), "-c", config
    diff = json.loads(cli(*arguments, "--json").stdout)
    assert [(c["id"], c["before"], c["after"], c["rule_after"]) for c in diff["changes"]] == [
        (recorded[0], "confirm", "allow", "reads"),
        (recorded[1], "confirm", "deny", "cap"),
    ]
    assert (diff["evaluated"], diff["not_evaluable"]) == (4, 1)
    shown = cli(*arguments, "--limit", "0").stdout
    assert "and 2 more" in shown
    assert "1 loosened, 1 tightened" in shown


def test_diff_shows_what_was_said(cli, config, write):
    with Gate.from_config(config, screen="off") as gate:
        gate.check(call("news.get"), text="any news\x1b[2J")
    shown = cli("policy", "diff", write("new.yaml", NEW), "-c", config).stdout
    assert "any news" in shown
    assert "\x1b" not in shown


def test_diff_compares_with_the_policy_in_force_not_with_an_earlier_one(
    cli, config, recorded, write
):
    write("policy.yaml", NEW)
    result = cli("policy", "diff", write("new.yaml", OLD), "-c", config, "--json")
    diff = json.loads(result.stdout)
    assert (diff["changes"][0]["id"], diff["changes"][0]["direction"]) == (recorded[1], "loosened")
    assert diff["edits"] == ["removed rule `cap`", "removed rule `reads`"]


def test_apply_reaches_a_running_gate_and_keeps_the_old_file(cli, config, recorded, write):
    link = config.with_name("policy.yaml")
    target = link.rename(config.with_name("real.yaml"))
    link.symlink_to(target)
    target.chmod(0o640)
    with Gate.from_config(config) as gate:
        result = cli("policy", "apply", write("new.yaml", NEW), "-c", config, "--json")
        os.utime(target, (0, 0))
        assert gate.check(call("news.get")).rule == "reads"
    report = json.loads(result.stdout)
    assert (report["applied"], report["diff"]["loosened"]) == (True, 1)
    assert (target.read_text(), Path(report["backup"]).read_text()) == (NEW, OLD)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("content", "code"), [("", 2), (NEW + "tests: [{action: news.get, expect: deny}]", 1)]
)
def test_apply_changes_nothing_when_a_check_fails(cli, config, write, content, code):
    assert cli("policy", "apply", write("new.yaml", content), "-c", config).returncode == code
    assert [path.read_text() for path in config.parent.glob("policy.yaml*")] == [OLD]


def test_apply_mends_a_broken_policy_even_without_a_journal(cli, write):
    target = write("policy.yaml", "version: [")
    config = write("gate.yaml", "policy: policy.yaml\nstore: null\n")
    result = cli("policy", "apply", write("new.yaml", NEW), "-c", config)
    assert (result.returncode, target.read_text()) == (0, NEW)
    assert "No diff" in result.stderr


def test_apply_leaves_the_bundled_policies_alone(cli):
    result = cli("policy", "apply", BUNDLED / "policies" / "default.yaml")
    assert result.returncode == 2
    assert "a file of your own" in result.stderr
