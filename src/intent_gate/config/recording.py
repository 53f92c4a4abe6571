"""The keys that say what is recorded, and for how long."""

from intent_gate.config.document import Section


class JournalConfig(Section):
    pass


class ShadowConfig(Section):
    pass
