"""What is installed has every file that a gate reads, and needs no checkout."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel, unpacked. It is built from the sdist, so that a gap in either shows."""
    folder = tmp_path_factory.mktemp("release")
    (sdist,) = SdistBuilder(str(ROOT)).build(directory=str(folder))
    with tarfile.open(sdist) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # since Python 3.11.4
        archive.extractall(folder / "source")
    (source,) = (folder / "source").iterdir()
    (wheel,) = WheelBuilder(str(source)).build(directory=str(folder))
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}


def test_the_wheel_holds_the_package_and_the_bundled_folders(installed):
    expected = files(ROOT / "src/intent_gate") | {Path("py.typed")}
    for name in ("configs", "datasets", "policies"):
        expected |= {"_bundled" / Path(name) / path for path in files(ROOT / name)}
    training_data = {path for path in expected if path.is_relative_to("_bundled/datasets/reader")}
    assert training_data
    assert files(installed / "intent_gate") == expected - training_data


def run(installed, folder, *arguments):
    """Python, outside the checkout. The wheel comes before any other copy of the package."""
    environment = os.environ | {"PYTHONPATH": str(installed), "XDG_CACHE_HOME": str(folder)}
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def test_the_wheel_decides_with_its_own_bundled_files(installed, tmp_path):
    program = """
from intent_gate import Gate, paths
with Gate.from_config(screen="off", store="sqlite:///gate.db") as gate:
    print(gate.check('lights.set(change="off")').verdict, paths.BUNDLED)
"""
    printed = run(installed, tmp_path, "-c", program)
    assert printed == f"confirm {installed / 'intent_gate/_bundled'}"


@pytest.mark.model
def test_the_wheel_runs_a_copy_of_the_example_with_its_own_reader(installed, tmp_path):
    folder = shutil.copytree(ROOT / "examples/assistant", tmp_path / "copy")
    program = """
from assistant import Gate, respond
from intent_gate.reader import weights
with Gate.from_config("gate.yaml") as gate:
    respond(gate, "turn off the kitchen lights")
    print(respond(gate, "yes"), weights.FOLDER)
"""
    weights = installed / "intent_gate/reader/weights"
    assert run(installed, folder, "-c", program) == f"The kitchen lights would go off. {weights}"
