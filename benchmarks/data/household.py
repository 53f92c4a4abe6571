"""A shared house's organiser: typed functions with docstrings alone, for testing only.

Model-written without sight of the training data. The cases are in household-cases.jsonl.
"""

from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Literal

Housemate = Literal["Amara", "Ben", "Chloe", "Dev", "Ewa"]


class Room(Enum):
    KITCHEN = "kitchen"
    LIVING_ROOM = "living_room"
    BATHROOM = "bathroom"
    HALLWAY = "hallway"
    GUEST_ROOM = "guest_room"
    GARAGE = "garage"


def add_groceries(items: list[str], urgent: bool = False) -> str:
    """Add things to the shared shopping list.

    Args:
        items: The things to buy.
        urgent: Whether they are needed urgently.
    """
    return f"Added {len(items)} to the list."


def assign_chore(chore: str, person: Housemate, due: date | None = None) -> str:
    """Give a chore to a housemate.

    Args:
        chore: What needs doing.
        person: Who is to do it.
        due: The day it must be done by.
    """
    return f"{person}: {chore}."


def book_room(room: Room, start: datetime, duration: timedelta | None = None) -> str:
    """Reserve a shared room.

    Args:
        room: The room to reserve.
        start: When the booking begins.
        duration: How long it lasts.
    """
    return f"Booked from {start}."


def log_expense(amount: float, description: str, paid_by: Housemate | None = None) -> str:
    """Record a shared expense, to be split between the housemates.

    Args:
        amount: The cost in pounds.
        description: What it was for.
        paid_by: Who paid, if not the speaker.
    """
    return f"Logged {amount:.2f}."


def set_heating(temperature: float, room: Room | None = None) -> str:
    """Set the heating.

    Args:
        temperature: Target in degrees Celsius.
        room: One room, or the whole house if left out.
    """
    return f"Heating at {temperature}."


def start_laundry_timer(duration: timedelta) -> str:
    """Start a timer for the washing machine or dryer."""
    return f"Timer set for {duration}."


def set_quiet_hours(start: time, end: time | None = None) -> str:
    """Set the house's daily quiet hours.

    Args:
        start: When quiet time begins.
        end: When it ends.
    """
    return f"Quiet from {start}."


def mark_away(person: Housemate, leaving: date, returning: date | None = None) -> str:
    """Note that a housemate will be away.

    Args:
        person: Who is going away.
        leaving: The day they leave.
        returning: The day they come back.
    """
    return f"{person} is away from {leaving}."


def register_guests(names: list[str], arriving: date, nights: int | None = None) -> str:
    """Tell the house about overnight guests.

    Args:
        names: The guests' names.
        arriving: The day they arrive.
        nights: How many nights they stay.
    """
    return f"Expecting {len(names)} on {arriving}."


def plan_dinner(day: date, at: time | None = None, cook: Housemate | None = None) -> str:
    """Plan a house dinner."""
    return f"Dinner on {day}."


def report_repair(problem: str, room: Room | None = None, emergency: bool = False) -> str:
    """Report something broken to the landlord.

    Args:
        problem: What is wrong.
        room: Where it is.
        emergency: True if it cannot wait.
    """
    return "Reported."


def show_rota(person: Housemate | None = None, day: date | None = None) -> str:
    """Show who has which chores."""
    return "Nothing on the rota."


ACTIONS = [
    add_groceries,
    assign_chore,
    book_room,
    log_expense,
    set_heating,
    start_laundry_timer,
    set_quiet_hours,
    mark_away,
    register_guests,
    plan_dinner,
    report_repair,
    show_rota,
]
