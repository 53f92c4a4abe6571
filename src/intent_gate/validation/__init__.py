from intent_gate.validation.validator import Validator

__all__ = ["Validator"]
