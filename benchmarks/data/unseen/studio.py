"""A recording and rehearsal studio and its office: typed functions, for testing only.

Model-written without sight of the training data. The cases are in studio-cases.jsonl.
"""

from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Literal

Engineer = Literal["Marisol Vega", "Tobias Lund", "Keiko Arai", "Femi Adeyemi", "Zoë Marsh"]


class Room(Enum):
    LIVE_ROOM = "live_room"
    DRUM_ROOM = "drum_room"
    VOCAL_BOOTH = "vocal_booth"
    LOFT = "loft"
    BASEMENT = "basement"


def book_session(
    room: Room, start: datetime, length: timedelta | None = None, band: str | None = None
) -> str:
    """Book a room for a rehearsal or a recording session.

    Args:
        room: The room to book.
        start: When the session starts.
        length: How long it runs.
        band: The band or artist it is for.
    """
    return f"Booked {room.value} from {start}."


def cancel_session(band: str, day: date | None = None) -> str:
    """Cancel a band's booking.

    Args:
        band: The band or artist whose booking it is.
        day: The day of the booking.
    """
    return f"Cancelled {band}."


def show_bookings(day: date | None = None, room: Room | None = None) -> str:
    """Show what is booked in the studio.

    Args:
        day: The day to look at.
        room: Show only this room.
    """
    return "Nothing is booked."


def assign_engineer(engineer: Engineer, band: str, day: date | None = None) -> str:
    """Put a sound engineer on a band's session.

    Args:
        engineer: Who will engineer it.
        band: The band or artist.
        day: The day of the session.
    """
    return f"{engineer} is with {band}."


def lend_gear(items: list[str], borrower: str, period: timedelta | None = None) -> str:
    """Sign out equipment on loan.

    Args:
        items: The pieces of equipment.
        borrower: Who is taking them.
        period: How long they may keep them.
    """
    return f"Lent {len(items)} to {borrower}."


def order_supplies(items: list[str], express: bool = False) -> str:
    """Order supplies for the studio or the office.

    Args:
        items: What to order.
        express: Whether to pay for express delivery.
    """
    return f"Ordered {len(items)}."


def send_invoice(client: str, amount: float, due: date | None = None) -> str:
    """Send a client an invoice.

    Args:
        client: Who is being billed.
        amount: The total, in pounds.
        due: When payment is due.
    """
    return f"Invoiced {client} for {amount:.2f}."


def log_expense(amount: float, purpose: str, paid_by: Engineer | None = None) -> str:
    """Record money spent on the studio's behalf.

    Args:
        amount: How much was spent, in pounds.
        purpose: What it was spent on.
        paid_by: The engineer who paid out of their own pocket.
    """
    return f"Logged {amount:.2f} for {purpose}."


def set_closing_time(closes_at: time, day: date | None = None) -> str:
    """Change the time at which the building closes.

    Args:
        closes_at: The new closing time.
        day: The day it applies to, if only one.
    """
    return f"Closing at {closes_at}."


def export_mix(
    song: str,
    file_format: Literal["wav", "mp3", "flac", "aiff"] | None = None,
    stems: bool = False,
) -> str:
    """Export the current mix of a song as an audio file.

    Args:
        song: The song's title.
        file_format: The audio format.
        stems: Whether to include the separate stems.
    """
    return f"Exported {song}."


def start_click(bpm: int, length: timedelta | None = None) -> str:
    """Start a metronome click in the headphones.

    Args:
        bpm: The tempo, in beats per minute.
        length: How long it should run.
    """
    return f"Click at {bpm}."


def print_chart(song: str, copies: int = 1, large_print: bool = False) -> str:
    """Print the chord chart for a song.

    Args:
        song: The song's title.
        copies: How many copies to print.
        large_print: Whether to use large type.
    """
    return f"Printed {copies} of {song}."


ACTIONS = [
    book_session,
    cancel_session,
    show_bookings,
    assign_engineer,
    lend_gear,
    order_supplies,
    send_invoice,
    log_expense,
    set_closing_time,
    export_mix,
    start_click,
    print_chart,
]
