"""A gate on a real Ollama on loopback. Its model has random weights, and a token for each byte."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import pytest

from intent_gate.config import Decoding, ModelConfig
from intent_gate.errors import Failure
from intent_gate.models import CallBudget, Message
from intent_gate.models.server import ServerBackend
from tests.models.tiny import write_model

BINARY = os.environ.get("INTENT_GATE_TEST_OLLAMA")
LAMP = [{"name": "lamp", "description": "Switch the lamp on.", "parameters": {"type": "object"}}]
MODELFILE = """FROM ./tiny.gguf
TEMPLATE "{{ range .Messages }}<|im_start|>{{ .Content }}<|im_end|>{{ end }}<|im_start|>"
PARAMETER num_thread 1
"""
CONTEXT = 2048

pytestmark = pytest.mark.skipif(not BINARY, reason="INTENT_GATE_TEST_OLLAMA is not set")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    home = tmp_path_factory.mktemp("ollama")
    write_model(home / "tiny.gguf")
    (home / "Modelfile").write_text(MODELFILE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"HOST": address, "NO_CLOUD": "1", "CONTEXT_LENGTH": str(CONTEXT)}
    env = {"HOME": str(home)} | {f"OLLAMA_{key}": value for key, value in settings.items()}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen([BINARY, "serve"], env=env, stdout=log, stderr=log) as process,
    ):
        try:
            give_up = time.monotonic() + 120
            while not is_up(address):
                assert process.poll() is None, (home / "log").read_text()
                assert time.monotonic() < give_up, (home / "log").read_text()
                time.sleep(0.1)
            subprocess.run([BINARY, "create", "tiny"], env=env, cwd=home, check=True)
            yield {"url": f"http://{address}/v1", "name": "tiny"}
        finally:
            process.terminate()  # so that it stops its runner too


def is_up(address):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://{address}", trust_env=False, timeout=30).is_success


def ask(model, system, examples=0):
    turns = [Message(role, "x" * 50) for role in ("user", "assistant") * examples]
    prompt = [Message("system", "x" * system), *turns, Message("user", "hello")]
    backend = ServerBackend(ModelConfig(**model))
    return backend.complete(prompt, None, Decoding(max_tokens=2), CallBudget())


def test_a_prompt_that_fits_is_answered(model):
    assert ask(model, CONTEXT - 400, examples=2).tokens > 0


@pytest.mark.parametrize(
    ("system", "examples"), [(CONTEXT + 500, 0), (CONTEXT - 200, 3)], ids=["start", "examples"]
)
def test_a_prompt_that_ollama_cuts_in_silence_is_noticed(model, system, examples):
    with pytest.raises(Failure, match=f"context_exceeded.* context of {CONTEXT} tokens"):
        ask(model, system, examples)


def test_doctor_tries_the_prompt_of_the_catalog(model, cli, write):
    def prompt_status(tools):
        keys = {"model": model, "catalog": write("tools.json", json.dumps(tools)).name}
        report = cli("doctor", "--config", write("gate.yaml", json.dumps(keys))).stdout
        return re.search(r"(?m)^(\w+) +prompt ", report)[1]

    many = [LAMP[0] | {"name": f"lamp{n}", "description": "Switch it on. " * 12} for n in range(20)]
    assert (prompt_status(LAMP), prompt_status(many)) == ("ok", "fail")
