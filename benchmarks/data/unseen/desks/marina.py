"""The harbour office of a small marina."""

from datetime import date, datetime, timedelta
from typing import Literal


def reserve_berth(boat: str, arrival: date, nights: int, length_metres: float | None = None):
    """Reserve a visitor berth for a boat."""


def record_fuel_sale(boat: str, fuel: Literal["diesel", "petrol"], litres: float):
    """Record fuel sold to a boat."""


def schedule_lift_out(boat: str, when: datetime, pressure_wash: bool | None = None):
    """Schedule the crane to lift a boat out of the water."""


def get_tide_times(day: date):
    """Look up the times of high and low water."""


def issue_gate_code(person: str, valid_for: timedelta | None = None):
    """Issue someone a temporary code for the pontoon gate."""


ACTIONS = [reserve_berth, record_fuel_sale, schedule_lift_out, get_tide_times, issue_gate_code]
