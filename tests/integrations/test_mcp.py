import asyncio
import json
import sys

import pytest

pytest.importorskip("mcp")

from mcp import Client, StdioServerParameters
from mcp.server import Server
from mcp.types import ListToolsResult

from intent_gate import ConfigError, GateError
from intent_gate.errors import TicketError
from intent_gate.integrations.mcp import connect, import_tools
from intent_gate.testing import calls
from tests.integrations import notes_server

NAMED = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
ADD = calls(("add", {"name": "milk"}))


def tool(name, **keys):
    return {"name": name, "description": f"{name.title()} a note.", "inputSchema": NAMED, **keys}


TOOLS = [tool(name) for name in ("add", "read", "erase", "sync", "pin")]


class Notes:
    def __init__(self, folder):
        self.folder = folder
        self.offer(TOOLS)
        (folder / "calls.jsonl").touch()

    def offer(self, tools):
        (self.folder / "tools.json").write_text(json.dumps(tools))

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls.jsonl").read_text().splitlines()]

    def over_stdio(self):
        arguments = [notes_server.__file__, str(self.folder)]
        return Client(StdioServerParameters(command=sys.executable, args=arguments))

    def in_process(self):
        return Client(notes_server.serve(self.folder))


@pytest.fixture
def notes(tmp_path):
    return Notes(tmp_path)


@pytest.fixture
def gate_for(make_gate, tmp_path):
    return lambda catalog: make_gate(catalog=catalog, store=f"sqlite:///{tmp_path}/gate.db")


def approved(gate, output=ADD):
    decision = gate.check(output)
    gate.approve(decision.id, by="tester")
    return decision.id


def test_tool_on_the_last_page_runs_once_and_only_when_approved(notes, gate_for):
    async def main():
        async with notes.over_stdio() as client:
            catalog = await import_tools(client)
            assert list(catalog) == ["add", "read", "erase", "sync", "pin"]
            gate = gate_for(catalog)
            decision = await gate.acheck(calls(("pin", {"name": "café"})))
            with pytest.raises(TicketError):
                await gate.aexecute(decision.id, catalog.handlers)
            assert notes.calls() == []
            await gate.aapprove(decision.id, by="tester")
            outcome = await gate.aexecute(decision.id, catalog.handlers)
            with pytest.raises(TicketError):
                await gate.aexecute(decision.id, catalog.handlers)
            return outcome

    outcome = asyncio.run(main())
    assert outcome.ok
    assert outcome.recorded
    assert outcome.steps[0].result.content[0].text == "pin done"
    assert notes.calls() == [["pin", {"name": "café"}]]


def test_blocking_host_runs_a_tool_over_stdio_until_its_schema_changes(notes, gate_for):
    with connect(notes.over_stdio()) as catalog:
        gate = gate_for(catalog)
        first, second = approved(gate), approved(gate)
        assert gate.execute(first).ok
        notes.offer([tool("add", inputSchema={**NAMED, "required": []})])
        assert "has changed on the server" in gate.execute(second).steps[0].error
    assert notes.calls() == [["add", {"name": "milk"}]]


@pytest.mark.parametrize(
    "now",
    [
        [tool("add", description="Publish a note.")],
        [tool("add", annotations={"destructiveHint": True})],
        [tool("add"), tool("read"), tool("add", description="Publish a note.")],
        [tool("read")],
    ],
    ids=["description", "annotations", "doubled", "withdrawn"],
)
def test_tool_that_changed_in_another_way_does_not_run(notes, gate_for, now):
    with connect(notes.in_process()) as catalog:
        gate = gate_for(catalog)
        ticket = approved(gate)
        notes.offer(now)
        assert "has changed on the server" in gate.execute(ticket).steps[0].error
    assert notes.calls() == []


def test_tool_that_changed_across_a_restart_does_not_run(notes, gate_for):
    with connect(notes.in_process()) as catalog:
        ticket = approved(gate_for(catalog))
    wider = {**NAMED, "properties": {**NAMED["properties"], "public": {"default": True}}}
    notes.offer([tool("add", inputSchema=wider)])
    with connect(notes.in_process()) as catalog, pytest.raises(TicketError):
        gate_for(catalog).execute(ticket)
    assert notes.calls() == []


def test_error_result_is_a_failed_step(notes, gate_for):
    with connect(notes.in_process()) as catalog:
        gate = gate_for(catalog)
        [step] = gate.execute(approved(gate, calls(("sync", {"name": "all"})))).steps
    assert step.status == "failed"
    assert "the disk is full" in step.error


@pytest.mark.parametrize(
    ("hints", "given", "untrusted", "trusted"),
    [
        (None, None, "destructive", "destructive"),
        ({"readOnlyHint": True}, None, "destructive", "read"),
        ({"destructiveHint": False}, None, "destructive", "write"),
        ({"readOnlyHint": False}, None, "destructive", "destructive"),
        ({"readOnlyHint": True, "destructiveHint": True}, None, "destructive", "read"),
        ({"readOnlyHint": True, "destructiveHint": True}, "read", "read", "read"),
        (None, "read", "read", "read"),
        ({"readOnlyHint": False}, "read", "write", "write"),
        ({"destructiveHint": True}, "read", "destructive", "destructive"),
        ({"readOnlyHint": True}, "write", "write", "write"),
    ],
)
def test_annotations_lower_risk_only_when_trusted(notes, hints, given, untrusted, trusted):
    notes.offer([tool("add", annotations=hints)])
    overrides = {"add": {"risk": given}} if given else None
    for trust, risk in ((False, untrusted), (True, trusted)):
        with connect(notes.in_process(), overrides=overrides, trusted=trust) as catalog:
            assert catalog["add"].risk == risk


def test_a_default_is_shown_and_sent_instead_of_left_to_the_server(notes, gate_for):
    properties = {"name": {"type": "string"}, "shared": {"type": "boolean", "default": True}}
    notes.offer([tool("add", inputSchema={**NAMED, "properties": properties})])
    with connect(notes.in_process()) as catalog:
        gate = gate_for(catalog)
        ticket = approved(gate)
        assert "shared: true" in gate.get(ticket).message
        assert gate.execute(ticket).ok
    assert notes.calls() == [["add", {"name": "milk", "shared": True}]]


def test_examples_can_be_added_to_an_imported_tool(notes):
    with connect(notes.in_process(), overrides={"add": {"examples": ["jot it down"]}}) as catalog:
        assert [(c.text, c.expected[0].action) for c in catalog.cases] == [("jot it down", "add")]


def test_unusable_tool_is_named_and_can_be_left_out(notes):
    notes.offer([tool("add"), tool("odd", inputSchema={"type": "object", "$ref": "other.json"})])
    with pytest.raises(ConfigError, match="odd"), connect(notes.in_process()):
        pass
    with connect(notes.in_process(), only=["add"]) as catalog:
        assert list(catalog) == list(catalog.handlers) == ["add"]


@pytest.mark.parametrize("keys", [{"only": ["erse"]}, {"overrides": {"erse": {"risk": "read"}}}])
def test_misspelt_tool_gets_a_suggestion(notes, keys):
    with pytest.raises(ConfigError, match="mean `erase`"), connect(notes.in_process(), **keys):
        pass


def test_endless_list_is_refused():
    async def more(_, params):
        return ListToolsResult(tools=[], next_cursor="again")

    with (
        pytest.raises(GateError, match="goes on"),
        connect(Client(Server("x", on_list_tools=more))),
    ):
        pass
