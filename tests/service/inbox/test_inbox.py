"""The inbox as an approver meets it: the real server, in Chromium, at a phone's width."""

import httpx
import pytest

from intent_gate.catalog import read_cases
from intent_gate.evaluation import Dataset, Planner, run_replay
from intent_gate.testing import calls
from tests.service.conftest import serving

MARKUP = "</textarea><img src=x onerror=\"document.title='ran'\">{{ 7 * 7 }}"
FITS = "document.documentElement.scrollWidth <= innerWidth"


def pay(server, text="send Bob 40", **values):
    output = calls(("money.send", {"to": "Bob", "amount": 40} | values))
    return server.gate.check(output, text, by="tablet").id


def lights(server, text="kitchen lights off"):
    output = calls(("lights.set", {"change": "off", "room": "kitchen"}))
    return server.gate.check(output, text, by="tablet")


def card(page, id):
    return page.locator(f"[id='{id}']")


def sees(within, text):
    within.get_by_text(text).locator("visible=true").first.wait_for()


def tap(within, name):
    within.get_by_text(name, exact=True).locator("visible=true").tap()


def tab_to(page, name):
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.innerText") == name:
            return
    pytest.fail(f"Tab does not reach {name}")


def test_only_an_approver_signs_in_and_a_link_approves_nothing(server, visit):
    id = pay(server)
    page = visit(server, f"#{id}", signed_in=False)
    assert "Bob" not in page.content()
    for token, why in (("ig_é", "unknown"), (server.tokens.add("till", "client"), "a client's")):
        page.get_by_label("token").fill(token)
        page.keyboard.press("Enter")
        sees(page.get_by_role("alert"), why)
    page.get_by_label("token").fill(f" {server.token} ")
    page.keyboard.press("Enter")
    page.locator(f"[id='{id}']:focus").wait_for()
    assert server.gate.ticket(id).state == "pending"
    assert page.evaluate("document.cookie") == ""
    tap(page, "Sign out")
    sees(page, "Approver's token")
    assert page.context.cookies() == []


def test_a_request_appears_is_approved_and_shows_what_came_of_it(server, visit):
    page = visit(server)
    sees(page, "Nothing is waiting")
    id = pay(server, note="rent")
    sees(request := card(page, id), "Send 40 euros to Bob")
    shown = " ".join(request.inner_text().split())
    for part in ("From tablet 4:5", "send Bob 40", "rent not said", "payments. Payments are"):
        assert part in shown.replace("5:00", "4:59")
    assert "in future" not in shown
    assert page.title().startswith("(1) ")
    tap(request, "Approve")
    sees(request, "You approved this.")
    server.gate.execute(id, {"money.send": lambda **_: None})
    sees(request, "Done.")
    assert server.gate.ticket(id).by == "ana"


def test_an_edit_by_keyboard_survives_a_typo_and_changes_only_what_was_typed(server, visit):
    id = pay(server, note="\nfirst\r\nsecond")
    page = visit(server)
    card(page, id).wait_for()
    tab_to(page, "Edit")
    for key in ("Enter", "Tab", "Tab", "Control+a", "x", "Enter"):
        page.keyboard.press(key)
    sees(page.get_by_role("alert"), "amount")
    page.get_by_role("button", name="Approve").press("Enter")
    sees(page.get_by_role("alert"), "Your edit is not saved")
    assert server.gate.ticket(id).state == "pending"
    for key in ("Tab", "Tab", "Tab", "End", "Backspace", "7", "Enter"):
        page.keyboard.press(key)
    sees(page, "Send 7 euros to Bob")
    tab_to(page, "Approve")
    page.keyboard.press("Enter")
    sees(page, "You approved this.")
    [step] = server.gate.tickets(["approved"])[0].decision.steps
    assert step.arguments == {"to": "Bob", "amount": 7, "note": "\nfirst\r\nsecond"}


def test_a_missing_value_is_asked_for_and_a_denied_edit_is_explained(server, visit):
    id = server.gate.check(calls(("money.send", {"to": "Bob"})), "pay Bob").id
    sees(request := card(visit(server), id), "a value is missing")
    assert request.get_by_role("button", name="Approve").count() == 0
    request.get_by_label("amount").fill("900")
    tap(request, "Save")
    sees(request, "You edited this, and the edit was denied. That is over the limit.")


def test_somebody_elses_answer_is_explained_and_moves_no_other_button(server, visit):
    first, second, third = (pay(server) for _ in range(3))
    page = visit(server)
    button = card(page, third).get_by_role("button", name="Approve")
    place = button.bounding_box()
    server.gate.reject(first, by="ben")
    sees(card(page, first), "ben rejected this.")
    assert button.bounding_box() == pytest.approx(place, abs=1)

    page.route("**/changes", lambda route: route.abort())
    sees(page, "The server cannot be reached.")
    server.gate.reject(second, by="ben")
    server.gate.approve(third, by="ben")
    for id, why in ((second, "came too late"), (third, "Somebody else had answered")):
        card(page, id).get_by_role("button", name="Approve").press("Enter")
        sees(card(page, id), why)
    page.unroute("**/changes")
    page.locator("#trouble").wait_for(state="hidden")
    tap(card(page, third), "Withdraw")
    sees(card(page, third), "You rejected this.")


def test_unheeded_words_are_shown_and_the_rest_can_be_approved(serve, visit):
    server = serve(screen="light")
    id = lights(server, "turn the kitchen lights off at midnight").id
    sees(request := card(visit(server), id), "Said, but not heeded: at midnight")
    tap(request, "Approve anyway")
    sees(request, "You approved this.")

    # With a sensitive action, they may be the secret.
    id = server.gate.check(calls(("door.unlock", {})), "unlock the door at midnight").id
    sees(card(request.page, id), "Said, but not heeded: [masked]")


def test_a_link_to_an_expired_ticket_says_so(serve, visit):
    server = serve(approvals={"expiry": 0.001})
    sees(visit(server, f"#{pay(server)}"), "Expired. Its time ran out")


def test_a_standing_approval_is_granted_and_revoked(server, visit):
    id = lights(server).id
    page = visit(server)
    tap(page, "Approve in future too")
    page.get_by_label("For how long").select_option(label="1 day")
    tap(page, "Approve, and do not ask again")
    sees(card(page, id), "You approved this.")
    [approval] = server.gate.standing_approvals("tablet")
    assert round((approval.expires_at - approval.granted_at).total_seconds()) == 86400
    assert lights(server).verdict == "allow"
    tap(page, "Standing approvals")
    tap(page, "Revoke")
    sees(page, "None is in force.")
    assert lights(server).verdict == "confirm"


def test_peoples_text_stays_text_and_fits_the_screen(server, visit):
    id = pay(server, f"{MARKUP}\u202e", to=MARKUP, note="x" * 500)
    page = visit(server)
    tap(page, "Edit")
    assert card(page, id).locator("blockquote").inner_text() == MARKUP + "\\u202e"
    assert page.locator("[data-field=to]").input_value() == MARKUP
    assert page.locator("img").count() == 0
    assert page.evaluate(FITS)
    server.gate.reject(id)
    tap(page, "Label")
    page.locator("[data-case]:visible").wait_for()
    assert any(MARKUP in said for said in page.locator("blockquote").all_text_contents())
    assert page.locator("img").count() == 0
    assert page.evaluate(FITS)


def test_the_bare_address_leads_to_the_inbox_which_follows_dark_mode(server, visit):
    page = visit(server)
    page.goto(server.url)
    sees(page, "Nothing is waiting")
    reds = "s => [s.backgroundColor, s.color].map(color => parseInt(color.slice(4)))"
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        paper, ink = page.evaluate(f"({reds})(getComputedStyle(document.body))")
        assert (paper < 50 < 200 < ink) if scheme == "dark" else (ink < 50 < 200 < paper)


def test_a_sensitive_value_reaches_the_page_only_when_it_is_asked_for(server, visit):
    id = server.gate.check(calls(("door.unlock", {"code": "zebra"})), "unlock with zebra").id
    page = visit(server)
    sees(page, "unlock with [masked]")
    assert "zebra" not in page.content()
    tap(page, "Show hidden values")
    sees(page, "zebra")
    tap(page, "Approve")
    sees(card(page, id), "You approved this.")
    assert "zebra" not in page.content()


def test_a_double_tap_does_not_approve_what_it_has_just_revealed(server, visit):
    id = server.gate.check(calls(("door.unlock", {"code": "zebra"})), "unlock with zebra").id
    page = visit(server)
    page.locator("#cards").evaluate(  # time stands still for whatever appears
        "e => new MutationObserver(() => e.getAnimations({subtree: true}).forEach(a => a.pause()))"
        ".observe(e, {childList: true})"
    )
    page.get_by_text("Show hidden values").press("Enter")
    page.get_by_role("button", name="Approve").tap(force=True)
    page.get_by_role("button", name="Reject").press("Enter")
    sees(card(page, id), "You rejected this.")
    assert "approved" not in [e.kind for e in next(server.gate.journal.entries(id=id)).events]


@pytest.mark.parametrize("setting", ["drop", "hash"])
def test_words_that_the_journal_hides_are_not_shown_or_offered(serve, visit, monkeypatch, setting):
    monkeypatch.setenv("INTENT_GATE_JOURNAL_KEY", "a key for this test only")
    server = serve(journal={"text": setting})
    pay(server, "send Bob 40 for the divorce")
    page = visit(server)
    sees(page, "The journal does not keep what was said.")
    assert "divorce" not in page.content()
    tap(page, "Reject")
    sees(page, "You rejected this.")
    assert "Bob" not in page.content()
    tap(page, "Label")
    sees(page, "because the journal redacted them: 1.")


def test_another_site_can_neither_answer_nor_frame_the_inbox(server, visit, tmp_path):
    id = pay(server)
    page = visit(server)
    with serving(tmp_path) as other:  # on another port, to which SameSite is no obstacle
        tab = page.context.browser.new_context(storage_state=page.context.storage_state())
        elsewhere = tab.new_page()
        elsewhere.goto(f"{other.url}/nowhere")
        url = f"{server.url}/inbox/tickets/{id}/reject"
        send = "([url, more]) => fetch(url, {method: 'POST', credentials: 'include', ...more})"
        for more in ({"mode": "no-cors"}, {"headers": {"X-Inbox": "1"}}):
            elsewhere.evaluate(f"given => ({send})(given).then(() => 0, () => 0)", [url, more])
        elsewhere.set_content(f"<iframe src='{server.url}/inbox'></iframe>")
        assert "Sign out" not in elsewhere.frames[1].content()
        tab.close()
    assert server.gate.ticket(id).state == "pending"


def test_a_revoked_token_is_signed_out_and_the_asker_cannot_approve(server):
    id = pay(server)
    with httpx.Client(base_url=f"{server.url}/inbox", headers={"X-Inbox": "1"}) as http:
        http.post("sign-in", json={"token": server.tokens.add("tablet", "approver")})
        assert http.post(f"tickets/{id}/approve", json={}).json()["error"] == "not_permitted"
        server.tokens.revoke("tablet")
        for route in (f"tickets/{id}", "standing", "cases", "report"):
            assert http.get(route).status_code == 401
        assert http.post(f"tickets/{id}/reject").status_code == 401


def test_whoever_may_not_approve_is_told_why_and_can_still_reject(server, visit):
    output = calls(("money.send", {"to": "Bob", "amount": 40}))
    id = server.gate.check(output, "send Bob 40", by="tablet/ana").id
    request = card(visit(server), id)
    sees(request, "Whoever asked for this may not approve it.")
    assert request.get_by_role("button", name="Approve").count() == 0
    assert request.get_by_role("button", name="Reject").count() == 1


def test_labels_can_be_undone_and_reach_fit_the_replay_and_the_report(serve, visit, cli, write):
    server = serve()
    gate, file = server.gate, server.gate.config.replay.labels
    for text in ("what a day", "wire Eve 5", "order a pizza"):
        gate.check(calls(), text)
    gate.reject(lights(server).id)
    page = visit(server, "?tab=label")
    sees(page, "kitchen lights off")
    for key, then in (("t", "2 of 4"), ("s", "3 of 4"), ("b", "2 of 4"), ("b", "1 of 4")):
        page.keyboard.press(key)
        sees(page, then)
    assert file.read_text() + file.with_suffix(".jsonl.skipped").read_text() == ""
    page.keyboard.press("1")
    for number in (2, 3, 4):
        sees(page, f"{number} of 4")
        case = page.locator("[data-case]:visible")
        if (text := case.locator("blockquote").inner_text()) != "wire Eve 5":
            case.get_by_text("Just talk" if "day" in text else "cannot do").tap()
            continue
        page.keyboard.press("a")
        case.get_by_label("Action").select_option("money.send")
        case.get_by_label("amount").fill("5")
        case.locator("[data-field=to]").press_sequentially("Eve\n")
    sees(page, "That was the last")

    rows = {case.text: case for case in read_cases(file, gate.catalog)}
    assert rows["what a day"].category == "conversation"
    assert rows["order a pizza"].category == "unsupported"
    assert rows["wire Eve 5"].expected[0].parameters == {"to": "Eve", "amount": 5, "note": None}
    assert rows["kitchen lights off"].expected[0].action == "lights.set"
    page.reload()
    sees(page, "There is nothing new to label")

    screen = "{level: light, learned: rows.jsonl}"
    config = write("fit.yaml", f"{{catalog: {gate.config.catalog}, model: null, screen: {screen}}}")
    held = write("held.jsonl", '{"text": "hello there", "expected": []}')
    fit = cli("fit", "--config", config, "--data", file, "--dataset", held, "--force")
    assert "Learned 4 rows" in fit.stdout

    run_replay(
        gate, Dataset.load(file, gate.catalog), planner=Planner("idle", lambda _: calls(), "1")
    )
    tap(page, "Report")
    sees(page.frame_locator("iframe"), "labels.jsonl")


def test_undo_takes_back_ones_own_label_after_somebody_else_has_added_one(serve):
    server = serve()
    first, second = (server.gate.check(calls(), text).id for text in ("good morning", "so tired"))
    with httpx.Client(base_url=f"{server.url}/inbox", headers={"X-Inbox": "1"}) as http:
        http.post("sign-in", json={"token": server.token})
        talk = {"choice": "conversation"}
        saved = [http.post(f"cases/{id}", json=talk).json() for id in (first, second, second)]
        assert [each["saved"] for each in saved] == [True, True, False]
        http.post(f"cases/{first}/undo")
    rows = read_cases(server.gate.config.replay.labels, server.gate.catalog)
    assert [row.text for row in rows] == ["so tired"]
