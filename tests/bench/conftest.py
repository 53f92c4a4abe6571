import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from intent_gate.evaluation import CaseResult


@pytest.fixture
def server():
    """A model server that a cell's own process can reach. `answer` is given each request's body."""
    state = SimpleNamespace(requests=[], answer=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply({"data": []})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(body)
            if (content := state.answer(body)) is not None:
                choice = {"message": {"content": content}, "finish_reason": "stop"}
                self.reply(
                    {"choices": [choice], "usage": {"prompt_tokens": 90, "completion_tokens": 7}}
                )

        def reply(self, data):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(data).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.02,), daemon=True).start()
        state.url = f"http://127.0.0.1:{http.server_port}/v1"
        yield state
        http.shutdown()


@pytest.fixture
def result():
    """A case's result. `want` and `got` are lists of (action, parameters); None is a failure."""

    def make(id, want, got, ms=10, **keys):
        steps = [
            {"action": a, "parameters": p, "verdict": "confirm", "risk": "read"}
            for a, p in got or ()
        ]
        verdict = "failed" if got is None else "confirm" if got else "no_action"
        reason = {"failed": "unparseable", "confirm": "policy_default"}.get(verdict, "empty_plan")
        usual = {"reason": reason, "parsing": "unparsed" if got is None else "strict"}
        return CaseResult(
            id=str(id),
            content=str(id),
            expected=[{"action": a, "parameters": p} for a, p in want],
            verdict=verdict,
            steps=steps,
            timings={"total": ms},
            **usual | keys,
        )

    return make
