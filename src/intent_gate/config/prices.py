"""What compute costs. Only the benchmark and the report read it."""

from pydantic import Field

from intent_gate.config.document import Section


class TokenPrices(Section):
    """Of a million tokens."""

    input: float = Field(ge=0, le=1e12)
    output: float = Field(ge=0, le=1e12)


class Prices(Section):
    currency: str = Field("USD", pattern=r"^\S{1,8}$")
    """Printed after each cost. Nothing is converted."""
    cpu_hour: float | None = Field(None, ge=0, le=1e12)
    """An hour of one core of the machine that the gate runs on."""
    models: dict[str, TokenPrices] = Field(default_factory=dict)
    """For a server's models, by `model.name`, or by `model.url` where there is no name."""
