"""`fit --data`, with the real screen and SmolLM2-135M."""

import json
import stat

import pytest

from intent_gate import Gate

pytestmark = pytest.mark.model

CATALOG = """
actions:
  kettle.boil:
    description: Boil the kettle.
    examples: [boil the kettle, put the kettle on, heat some water, start the kettle, kettle on]
"""
CONFIG = "{catalog: catalog.yaml, screen: light, model: {preset: smollm2-135m, threads: 1}}"
BOIL = [{"action": "kettle.boil"}]
SLANG = [
    "time for some char",
    "get some char going",
    "i fancy some char",
    "char time",
    "some char would be good",
]


def rows(texts, expected):
    return "".join(json.dumps({"text": text, "expected": expected}) + "\n" for text in texts)


@pytest.fixture
def fit(cli, write):
    write("catalog.yaml", CATALOG)
    config = write("gate.yaml", CONFIG)
    cases = rows(["boil the kettle please", "i fancy some char today"], BOIL) + rows(
        ["order me a taxi"], []
    )
    replay = write("replay.jsonl", cases)

    def fit(data, *flags):
        options = ("--data", write("new.jsonl", data), "--dataset", replay) if data else ()
        return cli("fit", "--json", "--config", config, *options, *flags)

    return fit


def hears(tmp_path, text):
    with Gate.from_config(tmp_path / "gate.yaml", store=None) as gate:
        return gate.screen(text).actions == ("kettle.boil",)


def test_traffic_is_learned_kept_private_and_can_be_rolled_back(fit, tmp_path):
    assert not hears(tmp_path, "i fancy some char now")
    run = fit(rows([*SLANG, "I fancy some char today!"], BOIL))
    result = json.loads(run.stdout)
    assert (run.returncode, result["added"], result["held_out"]) == (0, 5, 1)
    assert [result[when]["action_accuracy"]["value"] for when in ("before", "after")] == [0.5, 1]
    assert stat.S_IMODE((tmp_path / "catalog.learned.jsonl").stat().st_mode) == 0o600
    assert hears(tmp_path, "i fancy some char now")
    assert json.loads(fit(rows(SLANG, BOIL)).stdout)["added"] == 0

    assert json.loads(fit(None, "--rollback").stdout)["learned_rows"] == 0
    assert not hears(tmp_path, "i fancy some char now")
    assert SLANG[0] in (tmp_path / "catalog.learned.jsonl.undone").read_text()
    assert "no `fit --data` to roll back" in fit(None, "--rollback").stderr


def test_rows_that_make_the_replay_worse_change_nothing(fit, tmp_path):
    run = fit(
        rows(
            [f"{word} order me a taxi" for word in ("oh", "ah", "well", "so", "and", "wow")],
            BOIL,
        )
    )
    assert (run.returncode, json.loads(run.stdout)["promoted"]) == (1, False)
    assert not (tmp_path / "catalog.learned.jsonl").exists()


def test_a_row_with_an_unknown_action_is_reported_with_its_line(fit):
    run = fit(rows(["hello"], []) + rows(["tea"], [{"action": "kettle.biol"}]))
    assert run.returncode == 2
    assert "new.jsonl:2: unknown action `kettle.biol`" in run.stderr
