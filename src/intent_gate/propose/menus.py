"""The prompts in which the model names an action."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from intent_gate.catalog import Catalog
from intent_gate.config import Document
from intent_gate.models import Message
from intent_gate.propose.fields import ABSENT
from intent_gate.propose.whole import TALK, bare_request, summary

SOURCE = files(__package__).joinpath("prompts/choose.yaml").read_bytes()


@cache
def _prompts() -> Any:
    return Document.from_bytes(SOURCE, "choose.yaml").data


def listed(catalog: Catalog, names: Sequence[str]) -> list[Message]:
    """A prompt that describes each of `names`."""
    lines = "\n".join(f"{name}: {summary(catalog[name])}" for name in names)
    # Asked in a description's own words, the answer is known, which shows the format.
    shots = [(bare_request(catalog[name]), name) for name in names]
    shots = [shot for shot in shots if shot[0]][:: len(names) // 4 + 1][::-1]
    shots.insert(1, (TALK[0], ABSENT))
    return _menu(_prompts()["listed"].format(actions=lines).strip(), shots)


def unlisted() -> list[Message]:
    """A prompt that leaves the names to speak for themselves, so that it stays cached.

    Describing another few actions for each utterance takes the model seconds.
    """
    return _menu(_prompts()["unlisted"], _prompts()["demonstrations"].items())


def _menu(instructions: str, shots: Iterable[tuple[str, str]]) -> list[Message]:
    menu = [Message("system", instructions)]
    for request, name in shots:
        menu += Message("user", request), Message("assistant", f"{name}\n")
    return [*menu, Message("user", "")]
