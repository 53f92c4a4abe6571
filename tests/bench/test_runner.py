import json
import multiprocessing

import pytest
import yaml
from filelock import FileLock

from intent_gate.bench import load_matrix
from intent_gate.config import Config
from intent_gate.errors import ConfigError
from intent_gate.testing import calls

CATALOG = "actions: {lamp.on: {description: Light the lamp., risk: write}}"
ROWS = [
    {"id": "c1", "text": "lamp please", "expected": [{"action": "lamp.on"}], "category": "command"},
    {
        "id": "c2",
        "text": "the lamp now",
        "expected": [{"action": "lamp.on"}],
        "category": "command",
    },
    {"id": "t1", "text": "such a grey day", "expected": [], "category": "a|<b>"},
    {"id": "t2", "text": "I like trains", "expected": [], "category": "a|<b>"},
]


def sensible(body):
    return calls(("lamp.on", {})) if "lamp" in body["messages"][-1]["content"] else calls()


@pytest.fixture
def bench(cli, write, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("catalog.yaml", CATALOG)
    write("cases.jsonl", "\n".join(map(json.dumps, ROWS)))
    write("gate.yaml", "catalog: catalog.yaml\nscreen: 'off'")
    server.answer = sensible

    def run(*flags, names=("good",), **keys):
        models = [{"url": server.url, "name": name} for name in names]
        usual = {"pipelines": ["chat"], "suites": {"curated": {"file": "cases.jsonl"}}}
        write("m.yaml", json.dumps({"models": models, **usual, **keys}))
        return cli("bench", "m.yaml", *flags)

    return run


def test_a_crash_costs_one_cell_and_the_next_run_goes_on_from_its_last_case(
    bench, server, tmp_path
):
    def fatal(body):
        if len(server.requests) != 3:
            return sensible(body)
        (cell,) = [p for p in multiprocessing.active_children() if p not in others]
        cell.kill()
        return None

    others, server.answer = multiprocessing.active_children(), fatal
    assert bench(names=["first", "second"]).returncode == 1
    crashed, whole = load_matrix(tmp_path / "m-results").cells
    assert "killed" in crashed.error
    assert crashed.suites == {}
    assert whole.error is None
    assert whole.suites["curated"].figures.cases == 4

    for log in (tmp_path / "m-results" / "cells").iterdir():
        log.write_bytes(log.read_bytes() + b'\n{"key": "torn')
    del server.requests[:]
    server.answer = sensible
    run = bench(names=["first", "second"])
    assert run.returncode == 0
    assert [r["messages"][-1]["content"] for r in server.requests] == [r["text"] for r in ROWS[2:]]

    assert "| first greedy chat  | 100% (34-100, n=2)" in run.stdout
    assert r"| a\|\<b>" in run.stdout
    printed = yaml.safe_load(run.stdout.split("```yaml")[1].removesuffix("```\n"))
    config = Config.load(**printed)
    assert (config.model.url, config.screen.level) == (server.url, "off")
    assert (config.decoding.prompt, config.decoding.retries) == ("chat", 0)


def test_results_are_reused_until_what_they_depend_on_changes(bench, server, write):
    def done(*flags, **keys):
        cell = json.loads(bench("--dry-run", "--json", *flags, **keys).stdout)
        return cell["done"]

    first = bench("--json", suites={"curated": {"file": "cases.jsonl", "sample": 2}})
    assert load_matrix(write("printed.json", first.stdout)).cells[0].tokens_per_second > 0
    assert done() == done(limits={"p95": "1s"}) == 2
    assert done(max_tokens=9) == done("--fresh") == 0
    write("catalog.yaml", CATALOG.replace("Light", "Kindle"))
    assert done() == 0


def test_repeats_take_new_seeds_and_do_not_add_to_the_number_of_cases(bench, server, tmp_path):
    def moody(body):
        odd = body["seed"] == 6 and body["messages"][-1]["content"] == "lamp please"
        return "hmm" if odd else sensible(body)

    server.answer = moody
    bench(pipelines=["schema"], decodings=[{"temperature": 0.8, "seed": 5, "repeats": 3}])
    suite = load_matrix(tmp_path / "m-results").cells[0].suites["curated"]
    assert [r["seed"] for r in server.requests] == [5] * 4 + [6] * 4 + [7] * 4
    assert all(r["temperature"] == 0.8 and "response_format" in r for r in server.requests)
    assert suite.figures.action_accuracy.n == 2
    assert (suite.determinism.hits, suite.determinism.n) == (3, 4)
    assert [rate.hits for rate in suite.solved_by_pass] == [2, 1, 2]


def test_every_attempt_is_paid_for_and_a_new_price_needs_no_new_run(bench, server, write, tmp_path):
    server.answer = lambda body: "hmm" if len(server.requests) == 1 else sensible(body)
    keys = {"pipelines": ["gate"], "suites": {"curated": {"file": "cases.jsonl"}, "decisions": {}}}
    assert "unknown: prices.models lacks good" in bench(**keys).stdout
    prices = "prices: {currency: EUR, models: {good: {input: 1, output: 10}}}"
    write("gate.yaml", f"catalog: catalog.yaml\nscreen: 'off'\n{prices}")
    assert "0.20 EUR" in bench(**keys).stdout  # five requests for four cases
    assert len(server.requests) == 5
    (cell,) = load_matrix(tmp_path / "m-results").cells
    assert "set the model's `scores`" in cell.not_scored["decisions"]


def test_each_bfcl_case_is_shown_its_own_tools(bench, server, write, tmp_path):
    rows = [
        {"id": n, "question": [[{"content": "any news?"}]], "function": [{"name": n}]}
        for n in ("knead", "bake")
    ]
    write("irrelevance.json", "\n".join(map(json.dumps, rows)))
    server.answer = lambda body: calls() if "knead" in body["messages"][0]["content"] else "Well…"
    bench(suites={"bfcl": {"files": ["irrelevance.json"]}})
    score = load_matrix(tmp_path / "m-results").cells[0].suites["bfcl"].files["irrelevance"]
    assert (score.irrelevance_bfcl.hits, score.irrelevance.hits) == (2, 1)


def test_the_copy_test_does_without_what_names_the_users_own_actions(bench, write):
    write("policy.yaml", "version: 1\nrules: [{id: r, when: {action: lamp.on}, then: deny}]")
    write("gate.yaml", "catalog: catalog.yaml\npolicy: policy.yaml\nscreen: {learned: cases.jsonl}")
    run = bench("--dry-run", "--json", suites=["copy"])
    assert json.loads(run.stdout)["cases"] == 100


def test_two_runs_cannot_share_a_folder(bench, write, server):
    with FileLock(write("m-results/.lock", "")):
        run = bench()
    assert (run.returncode, server.requests) == (2, [])
    assert "another run" in run.stderr


def test_another_file_is_not_taken_for_a_matrix(write):
    with pytest.raises(ConfigError, match="not the results of a matrix"):
        load_matrix(write("other.json", "{}"))


@pytest.mark.model
def test_a_real_model_is_measured_and_bfcl_leaves_the_prefix_cache_alone(bench, write, tmp_path):
    from intent_gate.models.prepare import prepare

    file = prepare(Config.load(model="smollm2-135m"))
    write("gate.yaml", "catalog: catalog.yaml\ncache: {dir: cache}")
    row = {"id": "a", "question": [[{"content": "any news?"}]], "function": [{"name": "bake"}]}
    write("irrelevance.json", json.dumps(row))
    run = bench(
        models=[{"path": str(file), "threads": 1}, "missing.gguf"],
        suites={"decisions": {"sample": 3}, "vision": {}, "bfcl": {"files": ["irrelevance.json"]}},
        max_tokens=4,
    )
    cell, missing = load_matrix(tmp_path / "m-results").cells
    assert run.returncode == 1
    assert "there is no model at" in missing.error
    assert cell.peak_bytes > cell.file_bytes == file.stat().st_size
    assert cell.load_seconds > 0
    assert cell.tokens_per_second > 0
    assert (cell.vision, cell.not_scored["vision"][:9]) == (None, "no vision")
    assert cell.costs["decisions"].cpu_seconds > 0
    totals = [sum(task.probabilities.values()) for task in cell.decisions.results]
    assert totals == pytest.approx([1, 1, 1])
    assert len(list((tmp_path / "cache" / "prefixes").iterdir())) == 1  # the decision tasks' own
