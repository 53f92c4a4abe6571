from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from intent_gate.approvals.records import OPEN
from tests.report.conftest import browser  # noqa: F401
from tests.service.conftest import serving

HERE = Path(__file__).parent
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


@contextmanager
def inbox_server(folder, **keys):
    files = {"catalog": HERE / "catalog.yaml", "policy": HERE / "policy.yaml"}
    with serving(folder, **files, replay={"labels": folder / "labels.jsonl"}, **keys) as server:
        server.token = server.tokens.add("ana", "approver")
        yield server


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with inbox_server(tmp_path_factory.mktemp("inbox")) as server:
        yield server


@pytest.fixture
def server(shared):
    yield shared
    for ticket in shared.gate.tickets(OPEN):
        shared.gate.reject(ticket.decision.id)


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        yield lambda **keys: stack.enter_context(inbox_server(tmp_path, **keys))


@pytest.fixture(scope="module")
def phone(browser):  # noqa: F811
    page = browser.new_page(**PHONE)
    page.set_default_timeout(20_000)
    return page


@pytest.fixture
def visit(phone):
    """Open the inbox, signed in as Ana. No page may break its policy, or ask another host."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda note: "Failed to load" in note.text or trouble.append(note.text),
        "request": lambda r: r.url.startswith("http://127.0.0.1:") or trouble.append(r.url),
    }
    for event, listener in listeners.items():
        phone.on(event, listener)

    def visit(server, rest="", *, signed_in=True):
        phone.context.clear_cookies()
        if signed_in:
            body = {"token": server.token}
            phone.request.post(f"{server.url}/inbox/sign-in", data=body, headers={"X-Inbox": "1"})
        phone.goto(f"{server.url}/inbox{rest}")
        return phone

    yield visit
    phone.goto("about:blank")
    for event, listener in listeners.items():
        phone.remove_listener(event, listener)
    assert trouble == []
