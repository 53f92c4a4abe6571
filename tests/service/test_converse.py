import threading
from concurrent.futures import ThreadPoolExecutor

from intent_gate.testing import ScriptedModel, calls
from tests.service.conftest import LAMP, POLICY, ask, refusal


def say(client, text, **body):
    answer = client.post("/converse", json={"text": text, "session": "hall", **body})
    assert answer.status_code == 200, answer.text
    return answer.json()


def state(client, id):
    return client.get(f"/tickets/{id}").json()["state"]


def test_a_clients_yes_approves_nothing_and_its_no_counts(client, approver):
    id = ask(client, session="hall")
    for text in ("yes", "yes, always"):
        exchange = say(client, text, by=approver.name)
        assert (exchange["message"], exchange["ready"]) == (
            "That is waiting for an approver.",
            False,
        )
    assert state(client, id) == "pending"
    say(client, "no")
    assert state(client, id) == "rejected"


def test_talk_leaves_a_ticket_waiting_for_its_approver(serve):
    shed = calls(("door.open", {"door": "shed"}))
    client = serve(model=ScriptedModel([shed, calls()])).caller("client")
    id = say(client, "open the shed")["decision"]["id"]
    assert say(client, "it was a long day at the office")["message"] is None
    assert state(client, id) == "pending"


def test_a_client_that_may_confirm_approves_only_its_own(serve):
    server = serve(model=ScriptedModel([calls()]))
    client, speaker = server.caller("client"), server.caller("client", may_confirm=True)
    theirs, own = ask(client, session="hall"), ask(speaker, session="hall")
    assert say(speaker, "yes", by="ana")["ready"]
    assert speaker.get(f"/tickets/{own}").json()["by"] == f"{speaker.name}/ana"
    assert speaker.post(f"/tickets/{own}/claim").status_code == 200
    say(speaker, "yes")
    assert state(client, theirs) == "pending"


def test_a_client_cannot_pass_for_the_approver_that_a_rule_wants(serve, write):
    rule = "  - {id: other, when: {action: door.open}, approvers: {not_asker: true}}\n"
    server = serve(policy=write("strict.yaml", POLICY + rule))
    speaker = server.caller("client", may_confirm=True)
    id = ask(speaker, session="hall", by="ana")
    for name in ("ana", "bo", None):
        assert not say(speaker, "yes", by=name)["ready"]
    assert state(speaker, id) == "pending"

    id = server.gate.revise(id, parameters={"door": "barn"}, by=f"{speaker.name}/bo").id
    assert server.caller("approver", "bo").post(f"/tickets/{id}/approve").status_code == 403
    assert server.caller("approver", "cy").post(f"/tickets/{id}/approve").status_code == 200


def test_the_server_runs_a_catalogs_functions_once_and_only_when_asked(serve):
    opened, begun, free = [], threading.Event(), threading.Event()

    def open_door(door: str):
        """Open a door."""
        opened.append(door)
        return object()

    def lamp():
        """Switch the lamp on."""
        begun.set()
        return {"lit": free.wait(30)}

    server = serve(catalog={"door.open": open_door, "lamp.on": lamp})
    client, approver = server.caller("client", may_confirm=True), server.caller("approver")
    ask(client, session="hall")
    (step,) = say(client, "yes")["outcome"]["steps"]
    assert (step["status"], step["result"], opened) == ("done", None, ["shed"])

    id = ask(client)
    assert refusal(client.post(f"/tickets/{id}/execute")) == (409, "unapproved_ticket")
    approver.post(f"/tickets/{id}/approve")
    assert opened == ["shed"]
    assert client.post(f"/tickets/{id}/execute").json()["ok"]
    assert refusal(client.post(f"/tickets/{id}/execute")) == (409, "used_ticket")
    assert opened == ["shed", "shed"]

    id = ask(client, LAMP)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(client.post, f"/tickets/{id}/execute")
        begun.wait(30)
        lie = client.post(f"/tickets/{id}/outcome", json={"steps": [{"status": "skipped"}]})
        free.set()
    assert refusal(lie) == (409, "used_ticket")
    assert running.result().json()["steps"][0]["result"] == {"lit": True}


def test_a_client_cannot_choose_a_source_to_have_the_server_run_a_step_unasked(serve, write):
    def lamp():
        """Switch the lamp on."""

    policy = write("sources.yaml", "version: 1\ndefaults: {planner.rule: allow}\n")
    server = serve(catalog={"lamp.on": lamp}, policy=policy)
    body = {"output": LAMP, "source": "planner.rule"}
    assert refusal(server.caller("client").post("/check", json=body)) == (403, "not_permitted")
    trusted = server.caller("client", may_confirm=True)
    assert trusted.post("/check", json=body).json()["verdict"] == "allow"
