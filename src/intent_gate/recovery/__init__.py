from intent_gate.recovery.output import recover

__all__ = ["recover"]
