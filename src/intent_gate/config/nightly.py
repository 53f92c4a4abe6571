"""The keys of the nightly job."""

from intent_gate.config.document import Section


class NightlyConfig(Section):
    pass
