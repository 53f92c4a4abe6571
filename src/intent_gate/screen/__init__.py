from intent_gate.screen.screen import Screen

__all__ = ["Screen"]
