import subprocess
import sys

import pytest


@pytest.mark.parametrize("extra", ["mcp", "langchain", "pydantic-ai"])
def test_missing_extra_prints_its_install_command(extra):
    name = extra.replace("-", "_")
    code = f"import sys; sys.modules['{name}'] = None; import intent_gate.integrations.{name}"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stderr.endswith(f'pip install ".[{extra}]"\n')
