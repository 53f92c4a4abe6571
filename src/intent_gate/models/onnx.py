"""The one place that imports ONNX Runtime, whose telemetry is on unless it is turned off first."""

import os
from pathlib import Path
from typing import Any


def open_session(network: Path) -> Any:
    """An `InferenceSession` on the CPU that logs nothing, reports nothing and starts no thread."""
    # Without this, the import itself writes a device id and starts an uploader.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # all that can be done if the host imported it first
    options = onnxruntime.SessionOptions()
    # With no pool of threads, nothing spins against llama.cpp, and nothing is lost in a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
