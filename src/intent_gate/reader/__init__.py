"""The reader: one small model that understands a catalog from its descriptions."""

from intent_gate.reader.reader import Described, Form, Parameter, Reader, Scores, Utterance

__all__ = ["Described", "Form", "Parameter", "Reader", "Scores", "Utterance"]
