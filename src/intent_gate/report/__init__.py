"""The report: one HTML file that says whether the gate is healthy, and shows the evidence."""

from intent_gate.report.writing import write_report

__all__ = ["write_report"]
