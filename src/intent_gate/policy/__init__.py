from intent_gate.policy.live import LivePolicy
from intent_gate.policy.policy import Policy

__all__ = ["LivePolicy", "Policy"]
