"""The files in ops/, each checked with its own tool where that is installed."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from intent_gate.nightly import Nightly
from intent_gate.testing import ScriptedModel, calls

OPS = Path(__file__).parents[2] / "ops"


def check(tool, *arguments, **options):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    run = subprocess.run([tool, *arguments], capture_output=True, text=True, **options)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout + run.stderr


def test_systemd_accepts_the_units(write):
    units = [
        write(unit.name, unit.read_text().replace("/opt/intent-gate", sys.prefix))
        for unit in (OPS / "systemd").iterdir()
    ]
    # A misspelt key is only a warning.
    assert "intent-gate" not in check("systemd-analyze", "verify", *units)


def test_the_alert_rules_pass_their_own_tests():
    check("promtool", "check", "rules", OPS / "prometheus/alerts.yaml")
    check("promtool", "test", "rules", OPS / "prometheus/alerts.test.yaml")


def test_the_metrics_are_well_formed_and_are_those_that_the_rules_use(make_gate, write, tmp_path):
    gate = make_gate(
        model=ScriptedModel(calls()),
        store=f"sqlite:///{tmp_path / 'gate.db'}",
        replay={"dataset": write("cases.jsonl", json.dumps({"text": "hello", "expected": []}))},
        nightly={"metrics": {"file": tmp_path / "gate.prom"}, "report": None},
    )
    Nightly(gate).run()
    exported = (tmp_path / "gate.prom").read_text()
    used = re.findall(r'intent_gate_\w+|status="\w+"', (OPS / "prometheus/alerts.yaml").read_text())
    assert used
    assert [name for name in used if name not in exported] == []
    check("promtool", "check", "metrics", input=exported)
