import re
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
WITHOUT_POSIX = """
import os, sys
import concurrent.futures.thread, logging, random, subprocess  # these adapt to the platform
del os.register_at_fork, os.fork, os.sysconf
sys.modules.update(fcntl=None, resource=None)

from intent_gate import Gate

with Gate.from_config(model=None, screen="off", store=sys.argv[1]) as gate:
    print(gate.check({"name": "weather.get", "arguments": {"location": "Oslo"}}).steps[0].action)
"""


def test_a_gate_works_where_there_is_no_fork(tmp_path):
    command = [sys.executable, "-c", WITHOUT_POSIX, f"sqlite:///{tmp_path / 'gate.db'}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "weather.get\n", done.stderr


@pytest.mark.parametrize(
    ("package", "unusable"),
    [
        ("huggingface_hub", "1.0.1"),  # no `tqdm_class`
        ("gguf", "0.17.0"),  # no SmolLM3
        ("numpy", "2.1.3"),  # no `allow_pickle` in `savez`
        ("llama-cpp-python", "0.3.39"),  # any other release may lay its C structs out anew
    ],
)
def test_the_bounds_admit_what_is_tested_and_not_what_is_known_to_break(package, unusable):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [bounds] = [r.specifier for r in map(Requirement, listed) if r.name == package]
    assert version(package) in bounds
    assert unusable not in bounds


def test_the_images_own_build_of_llama_cpp_asks_nothing_of_the_cpu():
    arguments = re.search(r'CMAKE_ARGS=(".*") \\\n', (ROOT / "ops/Containerfile").read_text())[1]
    flags = subprocess.check_output(["sh", "-c", f"echo {arguments}"], text=True).split()
    # All that llama.cpp turns on when GGML_NATIVE is off.
    features = ("NATIVE", "SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C")
    assert flags == [f"-DGGML_{feature}=OFF" for feature in features]
