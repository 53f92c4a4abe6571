"""A beekeeper's notebook for a small apiary."""

from datetime import date, time, timedelta
from typing import Literal


def log_inspection(
    hive: int, queen_seen: bool, temper: Literal["calm", "nervous", "aggressive"] | None = None
):
    """Log an inspection of a hive."""


def record_harvest(hive: int, kilograms: float, day: date | None = None):
    """Record how much honey was taken from a hive."""


def start_mite_treatment(hive: int, product: str, duration: timedelta | None = None):
    """Start a varroa mite treatment on a hive."""


def order_equipment(items: list[str], supplier: str | None = None):
    """Order beekeeping equipment."""


def report_swarm(location: str, seen_at: time | None = None):
    """Report a swarm so that a collector can fetch it."""


ACTIONS = [log_inspection, record_harvest, start_mite_treatment, order_equipment, report_swarm]
