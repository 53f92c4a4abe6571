import subprocess
import sys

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
