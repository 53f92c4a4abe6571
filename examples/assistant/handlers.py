"""What the assistant can do. The gate learns each action from its name, types and docstring.

The to-do list is a file in the working folder. The lights and the messages only say what they would
do: put your own calls there.
"""

from pathlib import Path
from typing import Literal

from intent_gate import Catalog

TODO = Path("todo.txt")


def add_task(task: str) -> str:
    """Add a task to the to-do list."""
    _write([*_read(), " ".join(task.split())])
    return f"Added {task!r}."


def list_tasks() -> str:
    """Read out the to-do list."""
    return ", ".join(_read()) or "The list is empty."


def remove_task(task: str) -> str:
    """Remove a task from the to-do list."""
    tasks = _read()
    kept = [line for line in tasks if line.casefold() != task.casefold()]
    if kept == tasks:
        raise LookupError(f"{task!r} is not on the list")
    _write(kept)
    return f"Removed {task!r}."


def switch_lights(room: Literal["kitchen", "hall", "bedroom"], state: Literal["on", "off"]) -> str:
    """Turn the lights on or off in a room."""
    return f"The {room} lights would go {state}."


def send_message(to: str, text: str) -> str:
    """Send a text message.

    Args:
        to: Who receives it.
        text: The message, as they will read it.
    """
    return f"{to} would get {text!r}."


def _read() -> list[str]:
    return TODO.read_text("utf-8-sig").splitlines() if TODO.exists() else []


def _write(tasks: list[str]) -> None:
    draft = TODO.with_suffix(".new")
    draft.write_text("".join(f"{task}\n" for task in tasks), "utf-8")
    draft.replace(TODO)


HANDLERS = {
    function.__name__: function
    for function in (add_task, list_tasks, remove_task, switch_lights, send_message)
}

# What a signature cannot say. An action with no `risk` counts as destructive.
CATALOG = Catalog.from_functions(
    HANDLERS,
    {
        "add_task": {"risk": "write", "says": "add {task} to the list"},
        "list_tasks": {"risk": "read"},
        "switch_lights": {"risk": "write", "says": "turn {state} the {room} lights"},
        "send_message": {"risk": "write", "composed": "text"},
    },
)
