import json
import sys

import pytest

pytestmark = pytest.mark.model

TOOLS = '''
def delete_note(title: str):
    """Delete a note."""

def remove_note(title: str):
    """Remove a note."""

def zq(a: str, b: str): ...

def get_weather(city: str):
    """Get the weather forecast."""

ACTIONS = [delete_note, remove_note, zq, get_weather]
'''


@pytest.fixture
def config(write, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    write("app/my_tools.py", TOOLS)
    yield lambda name: write("app/gate.yaml", f"model: null\ncatalog: {name}")
    sys.modules.pop("my_tools", None)


def test_functions_beside_the_config_are_its_catalog(cli, config):
    run = cli("plan", "--json", "will it rain in Oslo", "-c", config("my_tools:ACTIONS"))
    (step,) = json.loads(run.stdout)["steps"]
    assert (step["action"], step["parameters"]) == ("get_weather", {"city": "Oslo"})


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nowhere:ACTIONS", "No module named 'nowhere'"),
        ("my_tools:NONE", "no attribute 'NONE'"),
        ("my_tools:zq", "functions"),
    ],
)
def test_a_name_that_gives_no_catalog_says_why(cli, config, name, cause):
    run = cli("catalog", "-c", config(name))
    assert (run.returncode, cause in run.stderr) == (2, True)


def test_it_shows_what_is_confused_and_what_would_help_most(cli, config):
    found = json.loads(cli("catalog", "--json", "-c", config("my_tools:ACTIONS")).stdout)
    assert found["actions"][3]["parameters"] == {"city": "the person's words"}
    pairs = {frozenset((each["action"], each["mistaken_for"])) for each in found["confusions"]}
    assert pairs == {frozenset(("delete_note", "remove_note"))}
    assert found["advice"][0].startswith("Describe `zq`")
    assert "get_weather" not in " ".join(found["advice"][:-1])
    assert found["advice"][-1].startswith("Give examples for ")
    shown = cli("catalog", "-c", config("my_tools:ACTIONS")).stdout
    assert all(advice in shown for advice in found["advice"])
