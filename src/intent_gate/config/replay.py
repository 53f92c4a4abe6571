"""The keys of replays and drift alarms."""

from intent_gate.config.document import Section


class ReplayConfig(Section):
    pass
