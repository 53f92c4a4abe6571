"""Plain functions with docstrings and no examples, from a field that the reader was not taught."""

from datetime import date, datetime, timedelta
from typing import Literal

from intent_gate import Catalog


def water_bed(bed: Literal["roses", "herbs", "tomatoes"], duration: timedelta | None = None):
    """Water a flower bed.

    Args:
        bed: Which bed to water.
        duration: How long to water it for.
    """
    return bed, duration


def order_seeds(plants: list[str], delivery: date | None = None):
    """Order seed packets.

    Args:
        plants: The plants to order seeds of.
        delivery: The day of delivery.
    """
    return plants, delivery


def pay_gardener(name: Literal["Ines Duarte", "Omar Haddad"], amount: float):
    """Pay a gardener.

    Args:
        name: Who to pay.
        amount: The amount in euros.
    """
    return name, amount


def book_mowing(when: datetime):
    """Book a lawn mowing visit.

    Args:
        when: The day and time of the visit.
    """
    return when


def open_gate(gate: str):
    """Open a gate.

    Args:
        gate: Which gate.
    """
    return gate


def soil_moisture():
    """Report how wet the soil is."""
    return "damp"


ACTIONS = [water_bed, order_seeds, pay_gardener, book_mowing, open_gate, soil_moisture]
NOW = datetime.fromisoformat("2027-03-24T09:30:00+01:00")
"""A Wednesday, four days before the clocks go forward in Europe."""


def catalog(**overrides):
    return Catalog.from_functions(ACTIONS, overrides)


def steps(decision):
    return [(step.action, dict(step.parameters)) for step in decision.steps]
