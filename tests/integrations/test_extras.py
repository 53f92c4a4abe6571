import subprocess
import sys

import pytest


@pytest.mark.parametrize("extra", ["mcp", "langchain"])
def test_missing_extra_prints_its_install_command(extra):
    code = f"import sys; sys.modules['{extra}'] = None; import intent_gate.integrations.{extra}"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stderr.endswith(f'pip install ".[{extra}]"\n')
