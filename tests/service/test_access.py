import json
import re

import pytest

from tests.service.conftest import DOOR, LAMP, ask, refusal, write_config

ROLES = {
    "POST /plan": "client",
    "POST /check": "client",
    "POST /converse": "client",
    "POST /tickets/{id}/execute": "client",
    "GET /tickets": "either",
    "GET /tickets/{id}": "either",
    "POST /tickets/{id}/approve": "approver",
    "POST /tickets/{id}/reject": "approver",
    "POST /tickets/{id}/revise": "approver",
    "POST /tickets/{id}/claim": "client",
    "POST /tickets/{id}/outcome": "client",
    "GET /standing": "approver",
    "POST /standing/{id}/revoke": "approver",
}


def test_every_route_needs_a_token_and_its_documented_role(server, client, approver):
    documented = {
        f"{method.upper()} {path.removeprefix('/v1')}": route["tags"][0]
        for path, methods in server.get("/openapi.json").json()["paths"].items()
        for method, route in methods.items()
        if path.startswith("/v1")
    }
    assert documented == ROLES
    id = ask(client)
    for route, role in ROLES.items():
        method, path = route.format(id=id).split()
        for header in ("", "Bearer", "Basic abc", "Bearer ig_" + "0" * 64, b"Bearer \xff"):
            answer = client.request(method, path, content="{", headers={"Authorization": header})
            assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
        if wrong := {"client": approver, "approver": client}.get(role):
            assert refusal(wrong.request(method, path, json={})) == (403, "wrong_role"), route
    assert client.get(f"/tickets/{id}").json()["state"] == "pending"


def test_clients_are_kept_apart(serve, store_url):
    server = serve(store=store_url)
    mine = server.caller("client", "hall")
    same = {"session": "kitchen", "key": "1"}
    waiting, allowed = ask(mine, **same), ask(mine, LAMP, by="ana")
    assert ask(mine, **same) == waiting
    for name in ("Hall", "hal", "hall2", "h%", "h_ll"):
        other = server.caller("client", name)
        theirs = ask(other, **same, by="hall")
        assert [t["decision"]["id"] for t in other.get("/tickets").json()] == [theirs]
        assert other.get("/tickets", params={"session": "hall/kitchen"}).json() == []
        unknown = other.get("/tickets/nothing").text
        for answer in (
            other.get(f"/tickets/{allowed}"),
            other.get("/tickets", params={"after": allowed}),
            other.post(f"/tickets/{allowed}/claim"),
            other.post(f"/tickets/{allowed}/execute"),
            other.post(f"/tickets/{allowed}/outcome", json={"steps": [{"status": "done"}]}),
        ):
            assert (answer.status_code, answer.text) == (404, unknown.replace("nothing", allowed))
    assert [t["state"] for t in mine.get("/tickets").json()] == ["pending", "allowed"]


def test_a_ticket_of_a_program_in_process_is_for_approvers_only(server, client, approver):
    id = server.gate.check(DOOR).id
    assert client.get(f"/tickets/{id}").status_code == 404
    assert approver.post(f"/tickets/{id}/approve").json()["state"] == "approved"


def test_whoever_asked_cannot_approve(server, client, approver):
    named = ask(client, by=approver.name)
    assert refusal(approver.post(f"/tickets/{named}/approve")) == (403, "not_permitted")

    own = ask(client)
    server.tokens.revoke(client.name)
    assert refusal(client.get("/tickets")) == (401, "unknown_token")
    promoted = server.caller("approver", client.name)
    assert refusal(promoted.post(f"/tickets/{own}/approve")) == (403, "not_permitted")


def test_a_token_is_printed_once_and_stored_hashed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(write_config(tmp_path).parent)
    token = cli("token", "add", "Zoë", "--role", "approver").stdout
    assert re.fullmatch(r"ig_\w{64}\n", token)
    assert all(token[3:-1].encode() not in file.read_bytes() for file in tmp_path.glob("gate.db*"))
    listed = json.loads(cli("token", "list", "--json").stdout)
    assert (listed["name"], listed["role"]) == ("Zoë", "approver")
    assert "Zoë   approver" in cli("token", "list").stdout

    again = cli("token", "add", "Zoë", "--role", "client")
    assert (again.returncode, again.stdout) == (2, "")
    assert "did you mean `Zoë`" in cli("token", "revoke", "Zoe").stderr
    assert cli("token", "revoke", "Zoë").returncode == 0
    assert cli("token", "list", "--json").stdout == ""


@pytest.mark.parametrize("name", ["", "hall/ana", " hall", "a\nb", "x" * 65])
def test_a_name_that_could_pass_for_another_is_refused(cli, tmp_path, name):
    done = cli("token", "add", name, "--role", "client", "--config", write_config(tmp_path))
    assert (done.returncode, done.stdout) == (2, "")
    assert "a token's name" in done.stderr
