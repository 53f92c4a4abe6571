import json

from intent_gate import Catalog, Gate
from intent_gate.catalog import read_cases
from intent_gate.config import Config
from intent_gate.testing import calls
from intent_gate.text import words


def test_the_files_work_as_they_stand_from_any_directory(cli, tmp_path, monkeypatch):
    config = json.loads(cli("init", tmp_path / "my new" / "gate", "--json").stdout)["files"][0]
    monkeypatch.chdir("/")
    with Gate.from_config(config) as gate:
        checked = [gate.check(calls(("payment.send", {"to": "a", "amount": n}))) for n in (5, 501)]
    assert [decision.verdict for decision in checked] == ["confirm", "deny"]
    assert (tmp_path / "my new" / "gate" / "gate.db").exists()
    assert cli("policy", "check", "--config", config).returncode == 0


def test_the_dataset_covers_the_catalog_and_is_held_out_from_it(cli, tmp_path):
    cli("init", tmp_path)
    config = Config.load(tmp_path / "gate.yaml")
    catalog = Catalog.load(config.catalog)
    cases = read_cases(config.replay.dataset, catalog)
    assert {step.action for case in cases for step in case.expected} == set(catalog)
    assert any(not case.expected for case in cases)
    taught = [words(case.text) for case in catalog.cases]
    assert not [case.text for case in cases if words(case.text) in taught]


def test_init_writes_nothing_if_any_file_is_there(cli, write):
    policy = write("mine/policy.yaml", "mine")
    run = cli("init", policy.parent)
    assert (run.returncode, policy.read_text()) == (2, "mine")
    assert "policy.yaml" in run.stderr
    assert list(policy.parent.iterdir()) == [policy]


def test_a_folder_that_cannot_be_made_is_named(cli, write):
    run = cli("init", write("file", "") / "folder")
    assert run.returncode == 2
    assert run.stderr.endswith("file/folder: Not a directory\n")
