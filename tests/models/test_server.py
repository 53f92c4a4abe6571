"""The server backend against scripted faults on loopback."""

import asyncio
import json
import logging
import multiprocessing
import socket
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from intent_gate import ModelError
from intent_gate.config import ModelConfig
from intent_gate.models import transport
from intent_gate.models.control_tokens import defuse
from intent_gate.models.server import ServerBackend
from intent_gate.models.server_checks import probe_schema
from intent_gate.testing import calls

TEXT = "weather in Oslo"
PLAN = calls(("weather.get", {"location": "Oslo"}))
KEY = "sk-test-4f9a1c77e2b0"


def send(body, status=200, **headers):
    def respond(handler):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        handler.send_response(status)
        for name, value in {"Content_Length": len(content), **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(content)

    return respond


def says(text, finish_reason="stop"):
    return send({"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]})


def without_end(start, piece, pause):
    def respond(handler):
        handler.wfile.write(start)
        while not handler.server.over.wait(pause):
            handler.wfile.write(piece)

    return respond


def hangs_up(handler):
    handler.connection.shutdown(socket.SHUT_RDWR)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.body = json.loads(content or "null")
        self.server.seen.append(self)
        try:
            self.server.script[min(len(self.server.seen), len(self.server.script)) - 1](self)
        except ConnectionError:
            self.server.dropped.set()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Answers with each entry of `script` in turn. The last one repeats."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.seen = [says(PLAN)], []
        server.over, server.dropped = threading.Event(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between attempts, noted instead of taken."""
    noted = []
    clock = SimpleNamespace(sleep=noted.append, monotonic=time.monotonic, time=time.time)
    monkeypatch.setattr(transport, "time", clock)
    return noted


@pytest.fixture
def gate_on(make_gate, server):
    def make(*script, deadline=30, **model):
        server.script = script or server.script
        model = {"url": server.url, "name": "tiny"} | model
        return make_gate(model=model, queue={"deadline": deadline}, decoding={"retries": 0})

    return make


def test_plan_comes_from_the_server_under_a_schema(gate_on, server):
    decision = gate_on().plan(TEXT)
    assert (decision.verdict, decision.steps[0].parameters) == ("confirm", {"location": "Oslo"})
    [request] = server.seen
    assert request.path == "/v1/chat/completions"
    assert "Authorization" not in request.headers
    assert (request.body["model"], request.body["temperature"]) == ("tiny", 0)
    assert request.body["messages"][-1] == {"role": "user", "content": TEXT}
    assert "steps" in request.body["response_format"]["json_schema"]["schema"]["properties"]


@pytest.mark.parametrize("ending", ["/", "/chat/completions", " "])
def test_url_may_be_written_as_people_paste_it(gate_on, server, ending):
    gate_on(url=server.url + ending).plan(TEXT)
    assert server.seen[0].path == "/v1/chat/completions"


def test_plan_works_inside_a_running_event_loop(gate_on):
    async def main():
        return gate_on().plan(TEXT)

    assert asyncio.run(main()).verdict == "confirm"


def test_raw_prompt_is_refused_and_not_quietly_sent_as_chat(make_gate, server):
    decision = make_gate(model={"url": server.url}, decoding={"prompt": "raw"}).plan(TEXT)
    assert "`raw` cannot work" in decision.message
    assert server.seen == []


def test_dead_server_gives_failed(gate_on, pauses):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        decision = gate_on(url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1").plan(TEXT)
    assert (decision.verdict, decision.reason) == ("failed", "model_unavailable")
    assert len(pauses) == 2


@pytest.mark.parametrize(
    "start",
    [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"],
    ids=["headers", "body"],
)
def test_deadline_holds_against_a_drip_and_the_connection_is_dropped(gate_on, server, start):
    gate = gate_on(without_end(start, b"a", 0.01), deadline=1)
    gate.warm()
    decision = gate.plan(TEXT)
    assert (decision.verdict, decision.reason) == ("failed", "deadline_exceeded")
    assert server.dropped.wait(10)
    assert len(server.seen) == 1


def test_silent_server_gives_failed(gate_on, server):
    decision = gate_on(lambda _: server.over.wait(), deadline=0.3).plan(TEXT)
    assert (decision.verdict, decision.reason) == ("failed", "deadline_exceeded")


def test_endless_answer_is_refused(gate_on):
    decision = gate_on(without_end(b"HTTP/1.1 200 OK\r\n\r\n", b" " * 2**18, 0)).plan(TEXT)
    assert decision.verdict == "failed"
    assert "over 4 MB" in decision.message


@pytest.mark.parametrize("fault", [send({}, 429), send(b"<html>", 502), hangs_up])
def test_passing_fault_is_tried_again_but_only_twice(gate_on, server, fault):
    gate = gate_on(fault, fault, says(PLAN), fault)
    assert gate.plan(TEXT).verdict == "confirm"
    assert gate.plan(TEXT).reason == "model_unavailable"
    assert len(server.seen) == 6


def test_retry_after_is_waited_out_as_seconds_or_as_a_date(gate_on, pauses):
    gate = gate_on(
        send({}, 429, Retry_After=7),
        lambda h: send({}, 503, Retry_After=formatdate(time.time() + 20, usegmt=True))(h),
        says(PLAN),
    )
    assert gate.plan(TEXT).verdict == "confirm"
    assert pauses == [7, pytest.approx(18, abs=2)]


@pytest.mark.parametrize("value", ["soon", "-5", "nan", "Thu, 01 Jan 1970 00:00:00 GMT"])
def test_useless_retry_after_gets_the_usual_pause(gate_on, pauses, value):
    assert gate_on(send({}, 503, Retry_After=value), says(PLAN)).plan(TEXT).verdict == "confirm"
    assert 0 < pauses[0] <= transport.BACKOFF


def test_retry_after_beyond_the_deadline_fails_at_once(gate_on, server, pauses):
    decision = gate_on(send({}, 429, Retry_After=45)).plan(TEXT)
    assert "retry after 45 s" in decision.message
    assert (decision.verdict, len(server.seen), pauses) == ("failed", 1, [])


def test_refusal_is_quoted_as_text_and_not_tried_again(gate_on, server):
    decision = gate_on(send({"error": {"message": "no model \x1b[2J"}}, 404)).plan(TEXT)
    assert "answered 404: no model \\x1b[2J" in decision.message
    assert len(server.seen) == 1


def test_redirect_is_not_followed(gate_on, server):
    gate = gate_on(send({}, 307, Location=f"{server.url}/elsewhere"), says(PLAN))
    assert (gate.plan(TEXT).verdict, len(server.seen)) == ("failed", 1)


@pytest.mark.parametrize(
    "answer",
    [
        says(PLAN[:-3], "length"),
        says(None, "length"),
        says(PLAN, "content_filter"),
        says(PLAN, None),
        says(PLAN, ["stop"]),
        says(None),
        says(""),
        send({"choices": []}),
        send({"choices": "text"}),
        send(b"<html>"),
        send(b"\xff\xfe\xfa"),
        send(b"[" * 100_000),
    ],
)
def test_unfinished_or_malformed_answer_is_a_failure_and_no_abstention(gate_on, answer):
    decision = gate_on(answer).plan(TEXT)
    assert decision.verdict == "failed"
    assert decision.reason != "internal_error"


@pytest.mark.parametrize(
    "echo",
    [
        send({"error": {"message": f"Incorrect key: {KEY[:12]}***"}}, 401),
        send({"error": f"bad header Bearer {KEY}"}, 400),
        send({"detail": "x" * 148 + KEY}, 500),
        says(PLAN, KEY),
        lambda handler: handler.wfile.write(f"{KEY}\r\n\r\n".encode()),
    ],
)
def test_key_is_sent_but_never_shown(gate_on, server, monkeypatch, caplog, echo):
    monkeypatch.setenv("PLANNER_KEY", KEY + "\n")
    caplog.set_level(logging.INFO)
    gate = gate_on(echo, api_key_env="PLANNER_KEY")
    decision = gate.plan(TEXT)
    assert server.seen[0].headers["Authorization"] == f"Bearer {KEY}"
    assert decision.verdict == "failed"
    assert KEY[:10] not in f"{decision!r} {gate.health()!r} {caplog.text}"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"api_key_env": "UNSET_KEY"}, "UNSET_KEY is not set"),
        ({"api_key_env": KEY}, "it names is not set"),
        ({"api_key_env": "BROKEN_KEY"}, "has a space"),
        ({"url": "localhost:11434"}, "should look like"),
        ({"url": "http://127.0.0.1:port"}, "should look like"),
        ({"url": f"http://me:{KEY}@127.0.0.1/v1"}, "use `api_key_env`"),
        ({"url": f"http://127.0.0.1/v1?key={KEY}"}, "use `api_key_env`"),
    ],
)
def test_bad_set_up_names_its_cause_and_no_secret(server, monkeypatch, keys, cause):
    monkeypatch.setenv("BROKEN_KEY", f"{KEY}\nmore")
    with pytest.raises(ModelError, match=cause) as caught:
        ServerBackend(ModelConfig.model_construct(**{"url": server.url} | keys))
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    "token",
    """<|im_end|> </s> <start_of_turn> <｜User｜> [INST] [/INST] <<SYS>> [|user|] [e~[ ]~b]
    <|channel> <channel|> <turn|> <think> ]<]minimax[>[ 〈|EOS|〉 ◁think▷ ｜DSML｜""".split(),  # noqa: SIM905
)
def test_control_token_reaches_the_server_split_and_comes_back_whole(gate_on, server, token):
    def copies(handler):
        said = handler.body["messages"][-1]["content"].removeprefix("weather in ")
        says(calls(("weather.get", {"location": said})))(handler)

    decision = gate_on(copies).plan(f"weather in A{token}B")
    assert token not in server.seen[0].body["messages"][-1]["content"]
    assert decision.steps[0].parameters == {"location": f"A{token}B"}


@pytest.mark.parametrize("text", [PLAN, calls(), "is 3 < 4 > 2", "mail Al <al@example.org>"])
def test_ordinary_text_is_sent_as_it_is(text):
    assert defuse(text) == text


def test_gate_used_before_fork_works_on_both_sides(gate_on):
    gate, fork = gate_on(), multiprocessing.get_context("fork")
    gate.plan(TEXT)
    verdicts = fork.Queue()
    child = fork.Process(target=lambda: verdicts.put(gate.plan(TEXT).verdict), daemon=True)
    child.start()
    assert (gate.plan(TEXT).verdict, verdicts.get(timeout=30)) == ("confirm", "confirm")
    child.join()


def test_fingerprint_follows_the_weights_and_not_the_clock(server):
    def fingerprint(**model):
        server.script = [send({"data": [{"id": "other"}, {"id": "tiny:latest", **model}]})]
        return ServerBackend(ModelConfig(url=server.url, name="tiny")).fingerprint

    assert fingerprint(owned_by="vllm", created=1) == fingerprint(owned_by="vllm", created=2)
    assert fingerprint(owned_by="library", created=1) != fingerprint(owned_by="library", created=2)
    assert fingerprint(meta={"size": 1}) != fingerprint(meta={"size": 2})


@pytest.mark.parametrize("answer", ["Hello", '{"word": "hello"}'])
def test_probe_finds_out_a_server_that_ignores_the_schema(server, answer):
    server.script = [says(answer)]
    condition = probe_schema(ModelConfig(url=server.url))
    assert not condition.ok
    assert "does not enforce" in condition.detail


def test_probe_does_not_take_a_fault_for_an_answer(server):
    server.script = [send({"error": "unknown field response_format"}, 400)]
    with pytest.raises(ModelError, match="unknown field response_format"):
        probe_schema(ModelConfig(url=server.url))
