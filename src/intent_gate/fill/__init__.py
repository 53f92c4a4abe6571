from intent_gate.fill.filler import Filler, Filling

__all__ = ["Filler", "Filling"]
