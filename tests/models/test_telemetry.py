"""Each runs in a new process: libraries decide about telemetry when they are first imported."""

import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

ISOLATED = ["unshare", "--map-root-user", "--net"]

USE = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
from intent_gate import Gate

def add_todo(item: str):
    "Add an item to the to-do list."

with Gate.from_config(model=None, catalog=[add_todo]) as gate:
    assert gate.plan("add tea to my to-do list").verdict == "confirm"
"""

DOWNLOAD = """
import huggingface_hub.constants
from intent_gate.models import hub

assert hub.fetch("a/b", "c", downloads=True, progress=lambda *_: None).read_text() == "weights"
"""


def run(script, home, *wrapper, **variables):
    """Nothing is inherited, since a variable such as CI would turn telemetry off by itself."""
    variables |= {"HOME": str(home), "TMPDIR": str(home), "PYTHONPATH": ":".join(sys.path)}
    command = [*wrapper, sys.executable, "-c", script]
    done = subprocess.run(command, env=variables, cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.model
def test_with_models_cached_a_gate_opens_no_socket_and_writes_only_its_own_files(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("there is no network namespace to keep a failure from sending anything")
    events = run(USE, tmp_path, *ISOLATED).split()
    assert set(events) <= {"socket.gethostname"}
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert written
    assert [path for path in written if "intent-gate" not in path.parts] == []


def test_a_download_asks_for_the_file_and_nothing_else(tmp_path):
    paths = set()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            paths.add(self.path)
            self.send_response(200)
            for header in ("ETag", "1"), ("X-Repo-Commit", "0" * 40), ("Content-Length", "7"):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"weights")

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            run(DOWNLOAD, tmp_path, HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()
    assert paths == {"/a/b/resolve/main/c"}
