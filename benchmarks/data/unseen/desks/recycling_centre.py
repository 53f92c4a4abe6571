"""The site office of a household recycling centre."""

from datetime import date, datetime
from typing import Literal


def book_drop_off(
    registration: str, slot: datetime, vehicle: Literal["car", "van", "pickup"] | None = None
):
    """Book a slot for a vehicle to drop off waste."""


def record_load(
    material: Literal["glass", "metal", "cardboard", "wood", "plastic"], kilograms: float
):
    """Record the weight of a load that has come in."""


def request_skip_emptying(bay: int, urgent: bool | None = None):
    """Ask the haulier to empty the skip in a bay."""


def check_accepted(items: list[str]):
    """Check whether the centre accepts certain items."""


def order_compost(customer: str, bags: int, delivery_day: date | None = None):
    """Order bags of compost for a customer."""


ACTIONS = [book_drop_off, record_load, request_skip_emptying, check_accepted, order_compost]
