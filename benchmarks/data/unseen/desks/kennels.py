"""The front desk of a boarding kennels."""

from datetime import date, time, timedelta
from typing import Literal


def book_stay(
    dog: str, drop_off: date, pick_up: date, size: Literal["small", "medium", "large"] | None = None
):
    """Book a dog in to board."""


def set_feeding(dog: str, grams: int, meals_per_day: int | None = None):
    """Set how much food a dog gets at each meal."""


def add_medication_reminder(dog: str, medicine: str, at: time, with_food: bool | None = None):
    """Add a daily reminder to give a dog its medicine."""


def log_walk(dog: str, duration: timedelta, walker: str | None = None):
    """Log a walk that a dog has had."""


def check_vaccinations(dog: str):
    """Check whether a dog's vaccinations are up to date."""


ACTIONS = [book_stay, set_feeding, add_medication_reminder, log_walk, check_vaccinations]
