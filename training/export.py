"""Writes the trained networks as the files that the gate loads."""

import inspect
import json
import shutil
import warnings
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic

from intent_gate.reader import weights
from intent_gate.reader.inputs import STYLES
from training.network import BASE, NARROW, WIDE, Reader

_SIZES = {"n": 2, "t": 7, "w": 5, "k": 4, "p": 3, "o": 6, "j": 2}
_FIXED = {"f": NARROW + 2 * WIDE, "s": STYLES, "v": WIDE}
_WHOLE_NUMBERS = ("ids", "types", "states")
_SHAPES = {
    "encoder": "nt nt nwt nws",
    "fit": "nwf nw nkf nk",
    "fill": "nwf nw nws v pkf pk p np np ojf oj po",
}
"""Each network's inputs in order, with a letter for each axis."""


def export(reader: Reader, folder: Path) -> None:
    """The manifest that this writes has no calibration yet."""
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        _write(reader.encoder, "encoder", exact := Path(scratch, "encoder.onnx"))
        # Seven bits, because processors without VNNI overflow on eight.
        quantize_dynamic(
            exact,
            folder / "encoder.onnx",
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
    _write(reader.fit, "fit", folder / "fit.onnx")
    _write(reader.fill, "fill", folder / "fill.onnx")
    shutil.copyfile(hf_hub_download(BASE, "tokenizer.json"), folder / "tokenizer.json")
    write_manifest(weights.Manifest(weights.hashes(folder), [], []), folder)


def write_manifest(manifest: weights.Manifest, folder: Path) -> None:
    (folder / weights.MANIFEST).write_text(json.dumps(asdict(manifest), indent=1) + "\n")


def _write(network: torch.nn.Module, name: str, path: Path) -> None:
    names = list(inspect.signature(network.forward).parameters)
    shapes = dict(zip(names, _SHAPES[name].split(), strict=True))
    samples = [
        torch.ones(
            [(_SIZES | _FIXED)[axis] for axis in shape],
            dtype=torch.long if key in _WHOLE_NUMBERS else torch.float,
        )
        for key, shape in shapes.items()
    ]
    varying = {
        key: {i: a for i, a in enumerate(shape) if a in _SIZES} for key, shape in shapes.items()
    }
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(samples),
            path,
            input_names=names,
            dynamic_axes=varying,
            opset_version=20,
            dynamo=False,
        )
