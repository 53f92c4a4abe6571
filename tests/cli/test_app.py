import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

COMMAND = [sys.executable, "-m", "intent_gate"]
LIGHT = "{model: null, screen: off, store: null, mode: %s}"


def test_version_is_the_packages(cli):
    assert cli("--version").stdout == f"intent-gate {version('intent-gate')}\n"


@pytest.mark.parametrize("arguments", [["-c", "import intent_gate"], [*COMMAND[1:], "--help"]])
def test_import_and_help_load_nothing_heavy(arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "intent_gate" in loaded
    heavy = "httpx jinja2 jsonschema llama_cpp numpy pydantic rich scipy sqlalchemy structlog yaml"
    assert not loaded & set(heavy.split())


def test_the_option_beats_the_environment_which_beats_the_local_file(
    cli, write, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write("gate.yaml", LIGHT % "shadow")
    write("other.yaml", LIGHT % "enforce")

    def used(*options):
        run = cli("check", "[]", "--json", *options)
        return json.loads(run.stdout)["mode"], run.stderr

    assert used() == ("shadow", "using ./gate.yaml\n")
    monkeypatch.setenv("INTENT_GATE_CONFIG", "other.yaml")
    assert used() == ("enforce", "")
    assert used("--config", "gate.yaml") == ("shadow", "")


def test_a_broken_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "schema", "config"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


def test_ctrl_c_ends_quietly(tmp_path):
    os.mkfifo(rows := tmp_path / "rows")
    with (
        subprocess.Popen(
            [*COMMAND, "plan", "--batch", rows],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            # A shell starts background jobs with the signal ignored, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        rows.open("w"),  # this returns once the command is reading
    ):
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"")
