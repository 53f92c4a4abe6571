from intent_gate.models.backend import Backend, Completion, Message
from intent_gate.models.model import Model
from intent_gate.models.queue import CallBudget

__all__ = ["Backend", "CallBudget", "Completion", "Message", "Model"]
