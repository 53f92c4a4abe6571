"""The secretary's jobs for a community choir."""

from datetime import date, datetime, timedelta
from typing import Literal


def add_singer(
    name: str, voice: Literal["soprano", "alto", "tenor", "bass"], email: str | None = None
):
    """Add a new singer to the choir."""


def schedule_rehearsal(start: datetime, length: timedelta | None = None, venue: str | None = None):
    """Schedule a rehearsal."""


def mark_absent(singer: str, day: date, reason: str | None = None):
    """Mark a singer as absent on a day."""


def order_scores(piece: str, copies: int, large_print: bool | None = None):
    """Order copies of the sheet music for a piece."""


def record_subscription(
    singer: str, amount: float, method: Literal["cash", "card", "transfer"] | None = None
):
    """Record a singer's subscription payment."""


ACTIONS = [add_singer, schedule_rehearsal, mark_absent, order_scores, record_subscription]
