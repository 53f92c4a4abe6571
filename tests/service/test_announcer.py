import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from intent_gate import webhook
from intent_gate.service import announcer
from tests.service.conftest import CATALOG, DOOR, LAMP, ask, until


@pytest.fixture
def receiver(monkeypatch):
    """A webhook on loopback. It answers once `awake`, with its `codes` and then with 200."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(announcer, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(webhook, "FIRST_PAUSE", 0.01)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.headers = self.headers
            server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            server.awake.wait()
            self.send_response(server.codes.pop(0) if server.codes else 200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.codes, server.awake = [], [], threading.Event()
        server.awake.set()
        server.url = f"http://127.0.0.1:{server.server_port}/topic"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.awake.set()
        server.shutdown()


def test_a_waiting_ticket_is_announced_with_a_link_and_no_secret(serve, receiver, write):
    catalog = write("secret.yaml", CATALOG.replace("write\n", "write\n    sensitive: [door]\n", 1))
    server = serve(catalog=catalog, service={"webhook": receiver.url})
    client = server.caller("client", "tablet")
    ask(client, LAMP)
    id = ask(client)
    (post,) = until(lambda: receiver.posts)
    assert (post["id"], post["title"]) == (id, "tablet needs approval")
    assert "[masked]" in post["message"]
    assert "shed" not in json.dumps(post)
    assert post["url"] == receiver.headers["X-Click"] == f"{server.url}/inbox#{id}"
    assert (receiver.headers["X-Template"], receiver.headers["X-Message"]) == (
        "yes",
        "{{.message}}",
    )
    assert receiver.headers["Content-Type"] == "application/json"  # or there is no `trigger.json`

    server.get(post["url"].removeprefix(server.url))
    assert server.gate.ticket(id).state == "pending"


def test_servers_that_share_a_store_announce_each_ticket_once(serve, receiver, store_url):
    keys = {"store": store_url, "service": {"webhook": receiver.url, "url": "https://gate.test/"}}
    first, second = serve(**keys), serve(**keys)
    ids = [server.gate.check(DOOR).id for server in (first, second) * 3]
    until(lambda: {post["id"] for post in receiver.posts} == set(ids))
    assert sorted(p["url"] for p in receiver.posts) == sorted(
        f"https://gate.test/inbox#{id}" for id in ids
    )


def test_a_receiver_that_hangs_delays_no_decision(serve, receiver):
    receiver.awake.clear()
    receiver.codes.append(503)
    server = serve(service={"webhook": receiver.url})
    client, approver = server.caller("client"), server.caller("approver")
    first = ask(client)
    until(lambda: receiver.posts)
    answered, last = ask(client), ask(client)
    approver.post(f"/tickets/{answered}/approve").raise_for_status()
    assert len(receiver.posts) == 1

    receiver.awake.set()
    until(lambda: len(receiver.posts) == 3)
    assert [post["id"] for post in receiver.posts] == [first, first, last]
