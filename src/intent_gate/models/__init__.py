from intent_gate.models.backend import Completer, Completion, HiddenStates, Message, OptionScorer
from intent_gate.models.model import Model
from intent_gate.models.questions import Question
from intent_gate.models.queue import CallBudget

__all__ = [
    "CallBudget",
    "Completer",
    "Completion",
    "HiddenStates",
    "Message",
    "Model",
    "OptionScorer",
    "Question",
]
