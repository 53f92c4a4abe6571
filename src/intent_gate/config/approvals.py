"""The keys that govern tickets."""

from typing import Annotated

from pydantic import Field

from intent_gate.config.document import Seconds, Section

_DAY = 86400


class ApprovalsConfig(Section):
    expiry: Annotated[Seconds, Field(le=366 * _DAY)] = 300
    """How long a ticket may be answered and run, from the moment of its decision."""
    retention: Seconds = 7 * _DAY
    """How long a ticket that has ended is remembered, and with it its `key`."""
