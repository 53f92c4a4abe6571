"""`chat`, and the example assistant that it can drive."""

import io
import runpy
import shutil
import sys
from pathlib import Path

import pytest

from intent_gate import Gate
from intent_gate.testing import ScriptedModel, calls

EXAMPLE = Path(__file__).parents[2] / "examples" / "assistant"
SCRIPT = {
    "I had a long day": calls(),
    "yes": calls(),
    "add something": calls(("add_task", {})),
    "add milk": calls(("add_task", {"task": "milk"})),
    "remove eggs": calls(("remove_task", {"task": "eggs"})),
    "show the list": calls(("list_tasks", {})),
}


def scripted(path, **keys):
    return Gate.from_config(path, model=ScriptedModel(SCRIPT), screen="off", **keys)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    litter = shutil.ignore_patterns("gate.db*", "todo.txt")
    folder = shutil.copytree(EXAMPLE, tmp_path / "assistant", ignore=litter)
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    yield folder
    sys.modules.pop("handlers", None)


@pytest.fixture
def chat(cli, folder, monkeypatch):
    monkeypatch.setattr("intent_gate.cli.chat.open_gate", scripted)

    def chat(lines, *arguments, details=False):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))
        run = cli("chat", *arguments)
        assert run.returncode == 0, run.stderr
        return [line for line in run.stdout.splitlines() if details or line[0] not in "> "]

    return chat


def test_questions_are_answered_and_the_steps_really_run(chat, folder):
    lines = ["add something", "bread", "maybe", "no, I meant eggs", "yes", "add milk", "no"]
    shown = chat(lines, "--handlers", "handlers:HANDLERS")
    assert [line.endswith("?") for line in shown] == [True, True, True, True, False, True, False]
    assert ["bread" in shown[2], "eggs" in shown[3]] == [True, True]
    assert (folder / "todo.txt").read_text() == "eggs\n"


def test_the_speaker_can_be_named(chat, folder):
    chat(["add milk", "yes"], "--handlers", "handlers:HANDLERS", "--by", "ana")
    with scripted(folder / "gate.yaml") as gate:
        assert [ticket.by for ticket in gate.tickets(["done"])] == ["ana"]


@pytest.mark.parametrize("name", ["LISTED", "CATALOG"])
def test_handlers_may_be_whatever_the_catalog_key_names(chat, write, monkeypatch, name):
    monkeypatch.setitem(SCRIPT, "ring", calls(("ring", {})))
    source = """
from intent_gate import Catalog
def ring(): return "rang"
LISTED = [ring]
CATALOG = Catalog.from_functions(LISTED)
"""
    write(f"bells/bell_{name}.py", source)
    config = write("bells/gate.yaml", f"catalog: bell_{name}:{name}\nstore: sqlite:///gate.db")
    options = "--config", str(config), "--handlers", f"bell_{name}:{name}"
    monkeypatch.chdir(config.parent)
    assert chat(["ring", "yes"], *options, details=True)[-1] == "  done: ring: rang"


def test_a_yes_does_not_reach_back_past_another_subject(chat):
    shown = chat(["add milk", "I had a long day", "yes"])
    assert shown[1:] == ["(That asks for nothing.)"] * 2


def test_quit_ends_the_chat(chat):
    assert len(chat(["add milk", "Quit", "yes"])) == 1


def test_a_rehearsal_leaves_no_trace(chat, folder):
    assert (
        chat(["add milk", "yes"], details=True)[-1] == "  done: add_task: rehearsed, with no effect"
    )
    assert not [*folder.glob("gate.db*"), *folder.glob("todo.txt")]


@pytest.mark.parametrize("name", ["nowhere:HANDLERS", "handlers:add_task"])
def test_bad_handlers_are_named(cli, folder, name):
    run = cli("chat", "--handlers", name)
    assert (run.returncode, name in run.stderr) == (2, True)


def test_the_example_assistant_keeps_a_list(folder):
    with scripted("gate.yaml") as gate:
        respond = runpy.run_path("assistant.py")["respond"]
        lines = ["add milk", "yes", "remove eggs", "yes", "show the list", "yes"]
        said = [respond(gate, line) for line in lines]
    assert said[1::2] == ["Added 'milk'.", "LookupError: 'eggs' is not on the list", "milk"]


def test_the_speaker_is_the_user_unless_named(chat, folder, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ben")
    chat(["add milk"], "--handlers", "handlers:HANDLERS")
    with scripted(folder / "gate.yaml") as gate:
        assert [ticket.asked_by for ticket in gate.tickets(["pending"])] == ["ben"]


def test_a_file_in_place_of_handlers_gets_the_right_form(cli, folder):
    assert "`handlers:ACTIONS`" in cli("chat", "--handlers", "handlers.py").stderr
