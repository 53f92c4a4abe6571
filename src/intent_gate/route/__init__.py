from intent_gate.route.router import Router

__all__ = ["Router"]
