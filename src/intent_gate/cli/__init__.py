from intent_gate.cli.app import main

__all__ = ["main"]
