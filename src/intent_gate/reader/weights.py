"""The reader's files, which ship inside the package."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Self

from intent_gate.errors import ModelError
from intent_gate.text import digest

FOLDER = Path(__file__).with_name("weights")
FILES = ("encoder.onnx", "fit.onnx", "fill.onnx", "tokenizer.json")
MANIFEST = "reader.json"


@dataclass(frozen=True)
class Manifest:
    """What training wrote beside the networks."""

    sha256: dict[str, str]
    weights: list[float]
    """Of the evidence that an action fits, fitted on catalogs that the networks never saw."""
    thresholds: list[list[float]]
    """Shares of those catalogs' commands, and the probabilities that keep so many: with
    descriptions alone, and with examples."""

    @classmethod
    def checked(cls, folder: Path) -> Self:
        """Refuses files that are missing, or are not the ones that were trained together."""
        try:
            manifest = cls(**json.loads((folder / MANIFEST).read_bytes()))
            changed = [
                name for name, found in hashes(folder).items() if manifest.sha256[name] != found
            ]
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise ModelError(
                f"the reader's weights in {folder} cannot be read: {error}; reinstall intent-gate"
            ) from None
        if changed:
            raise ModelError(
                f"the reader's weights are damaged: {folder / changed[0]} does not match its "
                "checksum; reinstall intent-gate"
            )
        return manifest

    @property
    def networks(self) -> str:
        """A fingerprint of the networks, without their calibration."""
        return digest(self.sha256)


def hashes(folder: Path) -> dict[str, str]:
    return {name: sha256((folder / name).read_bytes()).hexdigest() for name in FILES}
