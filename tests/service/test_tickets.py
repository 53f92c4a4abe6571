DOOR = {"action": "door.open", "parameters": {"door": "shed"}}


def ask(client, output=DOOR, **body):
    response = client.post("/check", json={"output": output, **body})
    assert response.status_code == 200, response.text
    return response.json()["id"]


def refusal(response):
    return response.status_code, response.json()["error"]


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
