"""The cost of 1,000 decisions: what the measured ones used on average, at the config's prices."""

from collections.abc import Iterable, Sequence
from math import floor, log10

from intent_gate.config.prices import Prices
from intent_gate.decision import Record
from intent_gate.models.usage import Usage

DECISIONS = 1000
_MS_AN_HOUR = 3_600_000
_TOKENS_PRICED = 1_000_000


class Cost(Record):
    """Of 1,000 decisions."""

    amount: float | None = None
    currency: str
    unknown: str | None = None
    """Why there is no amount."""
    cpu_seconds: float | None = None
    """In the gate's process, and so not in a server's."""
    input_tokens: float | None = None
    output_tokens: float | None = None
    """As a server counted them."""

    def __str__(self) -> str:
        """Two significant digits at least, since a CPU's costs are fractions of a cent."""
        if self.amount is None:
            return f"unknown: {self.unknown}"
        places = max(2, 1 - floor(log10(self.amount or 1)))
        return f"{self.amount:,.{places}f} {self.currency}"


def cost(usages: Iterable[Usage | None], prices: Prices) -> Cost:
    """What was not measured, or has no price, makes the cost unknown rather than low."""
    given = list(usages)
    measured = [usage for usage in given if usage]
    if not measured or len(measured) < len(given):
        return Cost(currency=prices.currency, unknown="not measured")
    scale = DECISIONS / len(measured)

    def scaled(counts: list[int | None]) -> float | None:
        return None if None in counts else scale * sum(filter(None, counts))

    unknown = _unknown(measured, prices)
    return Cost(
        amount=None if unknown else scale * sum(_price(usage, prices) for usage in measured),
        currency=prices.currency,
        unknown=unknown,
        cpu_seconds=scale * sum(usage.cpu_ms for usage in measured) / 1000,
        input_tokens=scaled([usage.input_tokens for usage in measured]),
        output_tokens=scaled([usage.output_tokens for usage in measured]),
    )


def _unknown(usages: Sequence[Usage], prices: Prices) -> str | None:
    served = [usage for usage in usages if usage.model]
    for usage in served:
        if usage.model not in prices.models:
            return f"prices.models lacks {usage.model}"
        if None in (usage.input_tokens, usage.output_tokens):
            return "the server did not count its tokens"
    return "prices.cpu_hour is not set" if prices.cpu_hour is None and not served else None


def _price(usage: Usage, prices: Prices) -> float:
    price = usage.cpu_ms / _MS_AN_HOUR * (prices.cpu_hour or 0)
    if usage.model:
        each = prices.models[usage.model]
        tokens = (usage.input_tokens or 0) * each.input + (usage.output_tokens or 0) * each.output
        price += tokens / _TOKENS_PRICED
    return price
