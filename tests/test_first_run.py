"""The parts of `make demo`. benchmarks/first_run.py runs the whole, from empty caches."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "examples/demo.py"
(LATER,) = re.findall(r"NOT_FOR_THE_READER := (.*)", (ROOT / "Makefile").read_text())
LATER_MODULES = LATER.lower().replace("-python", "").replace("-", "_").split("|")


def python(folder, script, *arguments, without=(), succeeds=True):
    program = f"""
import runpy, sys
sys.modules.update(dict.fromkeys({without!r}))
runpy.run_path({str(script)!r}, run_name="__main__")
"""
    command = [sys.executable, "-c", program, *arguments]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (run.returncode == 0) == succeeds, run.stderr
    return run


@pytest.mark.model
def test_the_readers_demo_needs_none_of_the_packages_that_come_later(tmp_path):
    run = python(tmp_path, DEMO, without=LATER_MODULES)
    assert "switch_lights(room='kitchen', state='off')" in run.stdout
    assert "ran list_tasks: call the dentist" in run.stdout
    assert not (tmp_path / "todo.txt").exists()


@pytest.mark.model
def test_the_download_needs_none_of_them_and_converts_nothing(write, tmp_path):
    write("gate.yaml", "{model: smollm2-135m, cache: {dir: cache}}")
    arguments = ROOT / "src/intent_gate/__main__.py", "model", "pull", "--download-only", "--json"
    run = python(tmp_path, *arguments, without=LATER_MODULES)
    assert Path(json.loads(run.stdout)["model"], "model.safetensors").is_file()
    assert not (tmp_path / "cache").exists()


@pytest.mark.model
@pytest.mark.parametrize("command", ["plan hello", "doctor", "model pull"])
def test_without_llama_cpp_a_config_with_a_model_is_told_what_to_do(write, tmp_path, command):
    write("desk.yaml", "actions: {bell.ring: {description: Ring the bell.}}")
    write("gate.yaml", "{catalog: desk.yaml, store: null, cache: {dir: cache}}")
    arguments = ROOT / "src/intent_gate/__main__.py", *command.split()
    run = python(tmp_path, *arguments, without=["llama_cpp"], succeeds=False)
    assert "set `model: null`" in run.stdout + run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.model
def test_the_models_demo_has_a_message_written_and_fits_nothing(tmp_path):
    run = python(tmp_path, DEMO, "smollm2-135m")
    assert "send_message(to='Ana', text=" in run.stdout
    assert "fitting" not in run.stderr


@pytest.fixture
def install_llama(write, tmp_path):
    """Runs the script on a pip that is the given lines of shell."""

    def run(pip):
        write("a venv/bin/pip", f"#!/bin/sh\n{pip}").chmod(0o755)
        command = [ROOT / "scripts/install-llama", tmp_path / "a venv"]
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def test_compiling_reports_each_tenth(install_llama):
    run = install_llama('for step in $(seq 80); do echo "  [$step/80] c++ -c a.cpp"; done')
    assert run.returncode == 0
    assert re.findall(r"step (\d+) of 80", run.stdout) == [str(n) for n in range(8, 81, 8)]


def test_a_failed_compile_gives_its_cause_and_its_log(install_llama, tmp_path):
    run = install_llama("echo '  CMake Error: no compiler'; seq 1000; exit 1")
    assert run.returncode == 1
    assert run.stderr.startswith("  CMake Error: no compiler")
    assert str(tmp_path / "a venv/llama.log") in run.stderr


def test_the_reduced_build_stays_out_of_the_cache_that_other_projects_use(install_llama, tmp_path):
    install_llama('echo "$@"')
    assert f"--cache-dir {tmp_path}/intent-gate/pip" in (tmp_path / "a venv/llama.log").read_text()
