from intent_gate.cli.policy.commands import app

__all__ = ["app"]
