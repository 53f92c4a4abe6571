"""What is installed has every file that the checkout has, and needs no checkout."""

import os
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
    assert files(installed / "intent_gate") == expected


def test_the_wheel_decides_with_its_own_bundled_files(installed, tmp_path):
    program = """
from intent_gate import Gate, paths
with Gate.from_config(screen="off", store="sqlite:///gate.db") as gate:
    print(gate.check('lights.set(change="off")').verdict, paths.BUNDLED)
"""
    environment = os.environ | {"PYTHONPATH": str(installed)}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment
    )
    assert printed.decode().strip() == f"confirm {installed / 'intent_gate/_bundled'}"
