import json
from pathlib import Path

import pytest


@pytest.mark.model
def test_after_a_pull_nothing_needs_the_network(cli, write):
    run = cli("model", "pull", "--json", "--config", write("a.yaml", "model: smollm2-135m"))
    files = json.loads(run.stdout)
    assert [Path(file).suffix for file in files.values()] == [".gguf", ".onnx"]
    offline = write("b.yaml", "{model: smollm2-135m, downloads: false}")
    assert json.loads(cli("model", "pull", "--json", "--config", offline).stdout) == files
    assert cli("doctor", "--config", offline).returncode == 0


def test_pull_keeps_to_a_ban_on_downloads(cli, write):
    config = write(
        "gate.yaml", "{model: {repo: no/such}, screen: off, downloads: false, cache: {dir: c}}"
    )
    run = cli("model", "pull", "--config", config)
    assert run.returncode == 2
    assert "`downloads: false`" in run.stderr


def test_pull_says_when_there_is_nothing_to_do(cli, write):
    run = cli("model", "pull", "--config", write("gate.yaml", "{model: null, screen: off}"))
    assert (run.returncode, run.stdout) == (0, "")
    assert "nothing to pull" in run.stderr
