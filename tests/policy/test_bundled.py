import json

import pytest
from jsonschema import Draft202012Validator

from intent_gate.config import Config, Document
from intent_gate.paths import BUNDLED
from intent_gate.policy import Policy

POLICIES = sorted((BUNDLED / "policies").glob("*.yaml"))


def validator(kind):
    return Draft202012Validator(json.loads((BUNDLED / "schemas" / f"{kind}.json").read_text()))


def test_the_default_policy_fits_any_catalog(catalog, plan):
    policy = Policy.load(BUNDLED / "policies" / "default.yaml", catalog)
    expected = {"cognitive.intent": "confirm", "planner.rule": "allow", "other": "deny"}
    for source, verdict in expected.items():
        plans = [plan(name, source=source, confidence=1.0) for name in catalog]
        assert {policy.judge(plan)[0].verdict for plan in plans} == {verdict}


@pytest.mark.parametrize("path", POLICIES, ids=lambda path: path.name)
def test_bundled_policies_pass_their_tests_without_a_warning(cli, path):
    report = json.loads(cli("policy", "check", "--json", path).stdout)
    assert (report["failures"], report["warnings"]) == ([], [])
    assert report["tests"] >= report["rules"]


@pytest.mark.parametrize("kind", ["policy", "catalog", "config"])
def test_published_schemas_are_current(cli, kind):
    published = validator(kind).schema
    Draft202012Validator.check_schema(published)
    mend = f"run `intent-gate schema {kind} > schemas/{kind}.json`"
    assert json.loads(cli("schema", kind).stdout) == published, mend


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        *(("policy", path) for path in POLICIES),
        ("catalog", BUNDLED / "configs" / "catalog.yaml"),
        ("catalog", BUNDLED / "benchmarks" / "data" / "bank-catalog.yaml"),
        ("config", BUNDLED / "configs" / "gate.yaml"),
    ],
)
def test_schemas_take_the_bundled_files_and_refuse_a_typo(kind, path):
    data = Document.load(path).data
    validator(kind).validate(data)
    assert not validator(kind).is_valid({**data, "tpyo": 1})


def test_the_config_schema_takes_every_shorthand():
    short = {"model": "smollm2-360m", "screen": "off", "nightly": {"webhook": "https://a.test/"}}
    Config.load(**short)
    validator("config").validate(short)


@pytest.mark.parametrize(
    ("when", "valid"),
    [
        ({"context": {"a": [1, "b"], "c": {"in": "d"}}, "all": {"risk": "read"}}, True),
        ({"risk": "reed"}, False),
        ({"not": {"context": {"a": {"gt": "5"}}}}, False),
        ({"context": {"a": {"greater": 5}}}, False),
    ],
)
def test_the_policy_schema_knows_the_conditions(when, valid):
    policy = {"version": 1, "defaults": {}, "rules": [{"id": "r", "when": when, "then": "deny"}]}
    assert validator("policy").is_valid(policy) is valid
