from intent_gate.propose.proposer import Proposer

__all__ = ["Proposer"]
