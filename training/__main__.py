"""Train the reader on datasets/reader, export it into the package, and calibrate it."""

import argparse
from pathlib import Path

import torch

from intent_gate.reader import weights
from training.calibration import calibrate
from training.corpus import read_catalogs
from training.export import export
from training.train import train

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("--steps", type=int, default=6000)
parser.add_argument("--checkpoint", type=Path, default=Path("build/reader.pt"))
parser.add_argument("--output", type=Path, default=weights.FOLDER)
arguments = parser.parse_args()

torch.set_flush_denormal(True)
arguments.checkpoint.parent.mkdir(parents=True, exist_ok=True)
export(train(arguments.checkpoint, arguments.steps), arguments.output)
calibrate(arguments.output, [catalog for catalog in read_catalogs() if catalog.is_held_out])
