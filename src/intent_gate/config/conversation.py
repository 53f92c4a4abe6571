"""The keys that govern a conversation."""

from intent_gate.config.document import Seconds, Section


class ConversationConfig(Section):
    follow_up: Seconds = 120
    """How long after a session's last plan "and the hall too" may still refer to it."""
