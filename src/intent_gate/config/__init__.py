from intent_gate.config.document import Document, FilePath, Seconds, Section, invalid
from intent_gate.config.gate import Config, Limits, ScreenConfig
from intent_gate.config.model import Decoding, ModelConfig

__all__ = [
    "Config",
    "Decoding",
    "Document",
    "FilePath",
    "Limits",
    "ModelConfig",
    "ScreenConfig",
    "Seconds",
    "Section",
    "invalid",
]
