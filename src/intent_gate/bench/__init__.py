"""The benchmark matrix: models, quantizations, decodings and pipelines, over several suites.

The commands are built on these names. They are not part of the public API.
"""

from intent_gate.bench.records import CellResult, MatrixResult, SuiteResult, load_matrix

__all__ = ["CellResult", "MatrixResult", "SuiteResult", "load_matrix"]
