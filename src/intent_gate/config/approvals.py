"""The keys that govern tickets."""

from intent_gate.config.document import Section


class ApprovalsConfig(Section):
    pass
