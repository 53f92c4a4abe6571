"""The reception and ice crew of a public ice rink."""

from datetime import datetime, time
from typing import Literal


def hire_skates(size: int, style: Literal["figure", "hockey"], pairs: int | None = None):
    """Hire out skates to a customer."""


def book_lesson(skater: str, start: datetime, coach: str | None = None):
    """Book a private skating lesson."""


def schedule_resurfacing(at: time, rink: Literal["main", "practice"] | None = None):
    """Schedule the machine to resurface the ice today."""


def set_ice_temperature(celsius: float):
    """Set the target temperature of the ice."""


def report_lost_property(items: list[str], owner: str | None = None):
    """Report things that someone has lost at the rink."""


ACTIONS = [
    hire_skates,
    book_lesson,
    schedule_resurfacing,
    set_ice_temperature,
    report_lost_property,
]
