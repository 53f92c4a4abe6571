import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import urlsplit

import pytest

from intent_gate.service import limits, monitoring
from intent_gate.testing import ScriptedModel, calls
from tests.service.conftest import DOOR, ask, refusal


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "`body`: Field required"),
        (b'{"output": ', "not valid JSON"),
        (b'{"output": "\xff"}', "can't decode"),
        (b'{"output": {"amount": 1, "amount": 900}}', "'amount' occurs twice"),
        (b'{"output": [NaN]}', "NaN is not a finite number"),
        (b'{"output": [1e999]}', "1e999 is not a finite number"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "`body`: Input should be"),
        (b'{"output": "", "txet": "hi"}', "`txet`: Extra inputs"),
        (b'{"output": "", "text": 5}', "`text`: Input should be a valid string"),
        (b'{"output": "", "session": ""}', "`session`"),
        (b'{"output": "", "session": "a\\u0000b"}', "`session`"),
        (b'{"output": "", "by": "\\ud800"}', "`by`"),
        (b'{"output": "", "now": "2030-01-01T10:00"}', "`now`: Input should have timezone"),
        (b'{"output": "", "now": "9999-12-31T23:59:59-12:00"}', "`now` should lie in"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_is_refused_with_its_cause(client, body, cause):
    answer = client.post("/check", content=body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize(
    "query", ["limit=0", "wait=61", "wait=nan", "states=open", "state=done", "session=%00"]
)
def test_a_bad_query_is_refused_with_its_cause(client, query):
    answer = client.get(f"/tickets?{query}")
    assert answer.status_code == 422
    assert query.partition("=")[0] in answer.json()["detail"]


def test_odd_text_gets_a_verdict_or_a_refusal_and_never_a_crash(client, approver):
    for text in ("\ud800", "\0", "<b>Zoë 🚪</b>"):
        output = {"action": "door.open", "parameters": {"door": text}}
        answers = [
            client.post("/check", content=json.dumps(body))
            for body in (
                {"output": output, "text": text},
                {"output": text, "key": text},
                {"output": DOOR, "context": {text: text}},
                {"output": DOOR, "source": text},
                {"output": DOOR, text: 1},
            )
        ]
        edit = json.dumps({"parameters": {"door": text}})
        answers += [approver.post(f"/tickets/{ask(client)}/revise", content=edit)]
        answers += [client.get("/tickets")]
        assert {answer.status_code for answer in answers} == {200, 422}
    assert client.get("/tickets/%00").status_code == 404


def promise_a_body(server, client, length):
    """The answer to a request whose body never comes."""
    head = (
        f"POST /v1/check HTTP/1.1\r\nHost: test\r\nContent-Length: {length}\r\n"
        f"Authorization: {client.headers['Authorization']}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 30) as connection:
        connection.sendall(head.encode())
        return connection.recv(4096)


def test_a_large_body_is_refused_unread(server, client):
    assert b" 413 " in promise_a_body(server, client, 10**10)
    chunks = (b" " * 2**16 for _ in range(17))
    assert refusal(client.post("/check", content=chunks)) == (413, "too_large")


def test_a_body_that_never_comes_is_given_up(server, client, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.05)
    assert b" 408 " in promise_a_body(server, client, 10)


def test_a_noisy_client_is_told_to_wait_and_others_are_served(serve):
    server = serve(service={"requests_per_minute": 2, "requests_at_once": 1})
    noisy, patient = server.caller("client"), server.caller("client")
    answers = [noisy.get("/tickets") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 1 <= int(answers[2].headers["Retry-After"]) <= 30

    with ThreadPoolExecutor() as pool:
        both = as_completed([pool.submit(patient.get, "/tickets?wait=60") for _ in range(2)])
        assert refusal(next(both).result()) == (429, "too_many_at_once")
        server.gate.check(DOOR, by=patient.name)
        assert next(both).result().status_code == 200


def test_a_full_queue_says_when_to_retry_and_approvals_go_on(serve):
    free = threading.Event()
    model = ScriptedModel(lambda _: free.wait(60) and calls(("door.open", {"door": "shed"})))
    server = serve(model=model, queue={"size": 1})
    client, approver = server.caller("client"), server.caller("approver")
    with ThreadPoolExecutor() as pool:
        plans = [
            pool.submit(client.post, "/plan", json={"text": "open the shed"}) for _ in range(3)
        ]
        refused = next(as_completed(plans)).result()
        approved = approver.post(f"/tickets/{ask(client)}/approve")
        free.set()
    assert (*refusal(refused), refused.headers["Retry-After"]) == (503, "queue_full", "1")
    assert approved.json()["state"] == "approved"
    assert [plan.result().json().get("verdict") for plan in plans].count("confirm") == 2


def test_a_lost_store_is_unhealthy_and_its_place_is_not_told(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(monitoring, "HEALTH_SECONDS", 0)
    server = serve()
    client = server.caller("client")
    assert server.get("/health").json()["ok"] is True
    (tmp_path / "gate.db").unlink()
    answer = client.post("/check", json={"output": DOOR})
    assert (*refusal(answer), answer.headers["Retry-After"]) == (503, "store_unavailable", "5")
    health = server.get("/health")
    assert (health.status_code, health.json()["parts"]["store"]) == (503, False)
    assert "gate.db" not in answer.text + health.text
    assert 'intent_gate_part_up{part="store"} 0.0' in server.get("/metrics").text
