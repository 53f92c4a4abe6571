from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.conftest import DOOR, LAMP, POLICY, ask, refusal, until


def test_a_request_is_approved_claimed_once_and_reported(client, approver):
    id = ask(client, session="hall")
    assert refusal(client.post(f"/tickets/{id}/claim")) == (409, "unapproved_ticket")
    assert [t["session"] for t in client.get("/tickets").json()] == ["hall"]

    ticket = approver.post(f"/tickets/{id}/approve", json={"by": "somebody else"}).json()
    assert (ticket["state"], ticket["by"]) == ("approved", approver.name)
    assert ticket["asked_by"] == client.name

    (step,) = client.post(f"/tickets/{id}/claim").json()["steps"]
    assert (step["action"], step["arguments"]) == ("door.open", {"door": "shed", "seconds": 5})
    assert refusal(client.post(f"/tickets/{id}/claim")) == (409, "used_ticket")
    ticket = approver.get(f"/tickets/{id}").json()
    assert (ticket["state"], ticket["steps"][0]["status"]) == ("claimed", "unknown")

    done = client.post(f"/tickets/{id}/outcome", json={"steps": [{"status": "done"}]})
    assert done.json()["state"] == "done"
    assert refusal(client.post(f"/tickets/{id}/claim")) == (409, "used_ticket")


def ids(response):
    return [ticket["decision"]["id"] for ticket in response.json()]


def test_of_many_claims_at_once_one_gets_the_steps(client):
    id = ask(client, LAMP)
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda _: client.post(f"/tickets/{id}/claim").status_code, range(8))
    assert sorted(answers) == [200] + [409] * 7


def test_an_outcome_may_be_repeated_but_not_changed(client):
    id = ask(client, LAMP)

    def report(*statuses):
        return client.post(
            f"/tickets/{id}/outcome", json={"steps": [{"status": s} for s in statuses]}
        )

    assert refusal(report("done")) == (409, "unclaimed_ticket")
    client.post(f"/tickets/{id}/claim")
    assert refusal(report("done", "done")) == refusal(report("fine")) == (422, "bad_input")
    assert report("failed").json()["state"] == report("failed").json()["state"] == "failed"
    assert refusal(report("done")) == (409, "used_ticket")


def test_a_rejected_ticket_can_be_neither_approved_nor_claimed(client, approver):
    id = ask(client)
    assert approver.post(f"/tickets/{id}/reject").json()["by"] == approver.name
    assert refusal(approver.post(f"/tickets/{id}/approve")) == (409, "rejected_ticket")
    assert refusal(client.post(f"/tickets/{id}/claim")) == (409, "rejected_ticket")


def test_a_revision_stays_with_the_client_that_asked(client, approver):
    old = ask(client)
    new = approver.post(f"/tickets/{old}/revise", json={"parameters": {"door": "barn"}}).json()[
        "id"
    ]
    assert client.get(f"/tickets/{old}").json()["replaced_by"] == new
    approver.post(f"/tickets/{new}/approve")
    assert refusal(client.post(f"/tickets/{old}/claim")) == (409, "stale_ticket")
    assert client.post(f"/tickets/{new}/claim").json()["steps"][0]["arguments"]["door"] == "barn"


def test_a_standing_approval_covers_one_person_of_one_client(server, client, approver):
    def verdict(http, by):
        body = {"output": DOOR, "text": "open the shed", "by": by}
        return http.post("/check", json=body).json()["verdict"]

    approver.post(f"/tickets/{ask(client, by='ana')}/approve", json={"standing": "1h"})
    assert (verdict(client, "ana"), verdict(client, "bo")) == ("allow", "confirm")
    other = server.caller("client")
    assert verdict(other, "ana") == verdict(other, f"{client.name}/ana") == "confirm"

    (granted,) = approver.get("/standing", params={"person": f"{client.name}/ana"}).json()
    approver.post(f"/standing/{granted['id']}/revoke").raise_for_status()
    assert verdict(client, "ana") == "confirm"


def test_a_claim_over_a_rate_limit_says_when_to_retry(serve, write):
    limit = "  - {id: rate, when: {action: lamp.on}, limit: {count: 1, every: 1h}}\n"
    client = serve(policy=write("limited.yaml", POLICY + limit)).caller("client")
    client.post(f"/tickets/{ask(client, LAMP)}/claim").raise_for_status()
    refused = client.post(f"/tickets/{ask(client, LAMP)}/claim")
    assert refusal(refused) == (429, "rate_limited")
    assert 3500 < int(refused.headers["Retry-After"]) <= 3600


def test_tickets_come_in_pages(client):
    asked = [ask(client) for _ in range(3)]
    allowed = ask(client, LAMP, session="hall")
    assert ids(client.get("/tickets", params={"limit": 2})) == asked[:2]
    assert ids(client.get("/tickets", params={"after": asked[1]})) == [asked[2], allowed]
    assert ids(client.get("/tickets", params={"states": ["allowed", "done"]})) == [allowed]
    assert ids(client.get("/tickets", params={"session": "hall"})) == [allowed]


@pytest.mark.parametrize("has_seen", [False, True])
def test_a_caller_can_wait_for_an_answer(server, client, approver, has_seen, monkeypatch):
    id, reads, read = ask(client), [], server.gate.aticket
    headers = {"If-None-Match": client.get(f"/tickets/{id}").headers["ETag"]} if has_seen else {}
    monkeypatch.setattr(server.gate, "aticket", lambda id: reads.append(id) or read(id))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.get, f"/tickets/{id}?wait=60", headers=headers)
        until(lambda: len(reads) > 1)
        approver.post(f"/tickets/{id}/approve")
        assert waiting.result().json()["state"] == "approved"


def test_a_wait_in_which_nothing_changes_is_not_modified(client):
    headers = {"If-None-Match": client.get("/tickets").headers["ETag"]}
    assert client.get("/tickets?wait=0.05", headers=headers).status_code == 304
    id = ask(client)
    assert ids(client.get("/tickets?wait=60", headers=headers)) == [id]
