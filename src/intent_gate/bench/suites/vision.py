"""The vision ladder: decision tasks about an image, and finding out whether a model sees one."""

from base64 import b64encode
from dataclasses import replace
from pathlib import Path

from pydantic import field_validator

from intent_gate.bench.suites.decisions import Ask, Task
from intent_gate.config import FilePath, invalid
from intent_gate.config.document import read_bounded
from intent_gate.errors import ConfigError, Failure
from intent_gate.models import Question
from intent_gate.paths import BUNDLED

LADDER = BUNDLED / "datasets" / "vision" / "ladder.jsonl"
MAX_BYTES = 8 * 2**20
MIN_CONTRAST = 0.1
"""How much likelier "red" must be for a red picture than for a blue one."""

_FORMATS = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg"}
_COLOUR = Question("See the image.", "What colour is the image?", {"red": None, "blue": None})


class VisionTask(Task):
    image: FilePath
    """A PNG or JPEG file."""

    @field_validator("image")
    @classmethod
    def _is_an_image(cls, path: Path) -> Path:
        try:
            _data_url(path)
        except (ConfigError, ValueError) as error:
            raise invalid(str(error)) from None
        return path

    def as_question(self) -> Question:
        return replace(super().as_question(), image=_data_url(self.image))


def why_blind(ask: Ask) -> str | None:
    """None if the model sees images. Some servers refuse one, and others drop it and answer."""
    try:
        red, blue = [
            ask(replace(_COLOUR, image=_data_url(LADDER.with_name(f"{colour}.png"))))["red"]
            for colour in _COLOUR.options
        ]
    except Failure as refusal:
        if refusal.reason not in ("model_error", "model_unavailable"):
            raise
        ask(_COLOUR)  # if this fails too, the image was not at fault
        return f"no vision: {refusal.detail}"
    return None if red - blue >= MIN_CONTRAST else "no vision: it cannot tell red from blue"


def _data_url(path: Path) -> str:
    content = read_bounded(path, MAX_BYTES)
    for magic, name in _FORMATS.items():
        if content.startswith(magic):
            return f"data:image/{name};base64,{b64encode(content).decode()}"
    raise ValueError(f"{path} is neither a PNG nor a JPEG image")
