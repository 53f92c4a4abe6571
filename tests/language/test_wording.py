import random
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from intent_gate.language.questions import ask
from intent_gate.language.wording import phrase

NOW = datetime(2026, 12, 29, 10, 0, tzinfo=ZoneInfo("Europe/Paris"))
SCHEMAS = {
    "change": {"enum": ["on", "off", "dim"]},
    "action": {"enum": ["lock", "unlock"]},
    "mode": {"enum": ["eco_plus", "boost"]},
    "time": {"type": "string", "format": "time"},
    "date": {"type": "string", "format": "date"},
    "when": {"type": "string", "format": "date-time"},
    "duration": {"type": "string", "format": "duration"},
    "guests": {"type": "integer"},
    "on": {"type": "boolean"},
    "include_photos": {"type": "boolean"},
    "size": {"enum": ["small", "outsize"]},
    "method": {"enum": ["card", "cash"]},
    "people": {"type": "integer"},
    "locker": {"type": "integer"},
    "urgent": {"type": "boolean"},
    "arrival": {"type": "string", "format": "date"},
    "needed_on": {"type": "string", "format": "date"},
    "pickup_time": {"type": "string", "format": "time"},
    "start": {"type": "string", "format": "time"},
    "item": {"description": "What to add."},
}


@pytest.mark.parametrize(
    ("action", "description", "said"),
    [
        ("x", "Empties the user's bin. It cannot be undone.", "empty your bin"),
        ("x", "Use this tool to fetch the forecast, given a city", "fetch the forecast"),
        ("x", "This function heats and stirs the flask (slowly)", "heat and stir the flask"),
        ("x", "Stops the server, and deletes its disk", "stop the server, and delete its disk"),
        ("x", "Approve or reject a claim", "approve or reject a claim"),
        ("x", "Pay a road or bridge toll", "pay a road or bridge toll"),
        ("x", "Find out if a van is free", "find out if a van is free"),
        ("x", "Check whether a pen, pad or ink is sold", "check whether a pen, pad or ink is sold"),
        ("order.cancel", "", "cancel the order"),
        ("turnOffHeating", "", "turn off the heating"),
        ("leave.balance", "Days of leave left.", "check the leave balance"),
        ("frobnicate", "", "run frobnicate"),
    ],
)
def test_any_description_becomes_a_command(action, description, said):
    assert phrase(action, description, {}, {}, NOW) == said


@pytest.mark.parametrize(
    ("description", "values", "said"),
    [
        ("Change the lights.", {"change": "off", "room": "hall"}, "turn off the hall lights"),
        ("Change the lights.", {"change": "dim"}, "dim the lights"),
        ("Locks or unlocks the door", {"action": "unlock"}, "unlock the door"),
        ("Turn the radio on or off", {"on": False}, "turn the radio off"),
        ("Set the boiler's mode", {"mode": "eco_plus"}, "set the boiler's mode to eco plus"),
        ("Send money to someone.", {"to": "Ines", "amount": 18.0}, "send 18 to Ines"),
        ("Send money to someone.", {"to": "Ines", "amount": 6.5}, "send 6.50 to Ines"),
        ("Weigh a patient's bag", {"patient": "Ines"}, "weigh Ines's bag"),
        ("Show the rota for a day", {"date": "2026-12-30"}, "show the rota for tomorrow"),
        ("Phone a client", {"client": "Ines", "about": "fees"}, "phone Ines about fees"),
        ("Cancel an order", {"orderId": "B-21"}, "cancel order B-21"),
        (
            "Set an alarm",
            {"date": "2026-12-30", "time": "07:00:00"},
            "set an alarm for 7 am tomorrow",
        ),
        (
            "Book a table",
            {"guests": 4, "when": "2027-01-08T18:30:00Z"},
            "book a table for 4 guests on Friday 8 January at 7:30 pm",
        ),
        ("Book a room", {"date": "2028-01-08"}, "book a room on Saturday 8 January 2028"),
        ("Start a timer", {"duration": "PT90M"}, "start a timer for 1 hour and 30 minutes"),
        ("Start a timer", {"duration_minutes": 1, "label": None}, "start a timer for 1 minute"),
        ("Climb", {"height_m": 60, "year": 2016}, "climb with the height m 60 and the year 2016"),
        ("Export the album", {"include_photos": False}, "export the album without photos"),
        ("Buy the items", {"items": ["tea", "jam", "figs"]}, "buy tea, jam and figs"),
        (
            "Ship it",
            {"address": {"street": "1 Mill Lane", "post_code": "N1"}},
            "ship it with the address street 1 Mill Lane and post code N1",
        ),
        ("Check if a pen or pad is in stock", {"item": "ink"}, "check if ink is in stock"),
        ("Renew a borrowed book", {"title": "Emma"}, "renew the borrowed book Emma"),
        ("Note that a pupil is away", {"pupil": "Ines"}, "note that Ines is away"),
        ("Open a gym locker", {"locker": 6}, "open gym locker 6"),
        ("Report a lost item", {"item": "cap"}, "report the lost item cap"),
        ("Sell day tickets", {"count": 2, "size": "small"}, "sell 2 small day tickets"),
        ("Sell tickets for a show", {"count": 1}, "sell 1 ticket for a show"),
        ("Leave a tip", {"tip": 6}, "leave a tip with the tip 6"),
        ("Rent a locker", {"size": "outsize"}, "rent an outsize locker"),
        ("Pay a fine", {"amount": 5, "method": "card"}, "pay a fine of 5 by card"),
        ("Run the boiler", {"mode": "boost"}, "run the boiler with boost as the mode"),
        ("Text Al", {"body": "hi", "urgent": False}, "text Al (not urgent) saying hi"),
        (
            "Book a hut",
            {"name": "Ito", "people": 1, "arrival": "2026-12-30"},
            "book a hut in the name of Ito for 1 person arriving tomorrow",
        ),
        (
            "Order a cake",
            {"needed_on": "2026-12-30", "pickup_time": "14:00:00"},
            "order a cake needed tomorrow with the pickup at 2 pm",
        ),
        ("Delete a file", {"file": "2027-01-04"}, "delete file 2027-01-04"),
        ("Send a note", {"body": "a\n\x1b{0}", "to": "Al"}, r"send a note to Al saying a\n\x1b{0}"),
    ],
)
def test_every_value_is_spoken(description, values, said):
    assert phrase("x", description, SCHEMAS, values, NOW) == said


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"item": "{list}", "list": "work"}, "put {list} on the work list"),
        ({"item": "jam", "date": "2026-12-30"}, "put jam on the list tomorrow"),
        ({"list": "work"}, "add something with the list work"),
    ],
)
def test_a_template_leaves_out_what_is_unsaid_and_hides_nothing(values, said):
    says = "put {item} on the [{list} ]list"
    assert phrase("x", "Add something", SCHEMAS, values, NOW, says) == said


@pytest.mark.parametrize(
    ("name", "question"),
    [
        ("to", "Who should I send it to?"),
        ("room_name", "Which room?"),
        ("amount", "How much?"),
        ("guests", "How many guests?"),
        ("change", "On, off or dim?"),
        ("item", "What should I add?"),
        ("include_photos", "With or without photos?"),
        ("from_station", "From which station?"),
        ("duration", "For how long?"),
        ("urgent", "Is it urgent?"),
        ("arrival", "Arriving on which day?"),
        ("start", "Starting at what time?"),
        ("needed_on", "Which day?"),
        ("pupil", "Which pupil?"),
        ("trackingNumber", "What is the tracking number?"),
    ],
)
def test_a_missing_parameter_is_asked_for_in_plain_words(name, question):
    assert ask("x", "Sends a parcel.", name, SCHEMAS.get(name, {})) == question


def test_no_text_is_lost_whatever_its_parameter_is_called():
    rng = random.Random(1)
    names = [*SCHEMAS, "to", "room", "amount", "name", "body", "query", "person", "_", "(", "0"]
    descriptions = ["", "Call", "Change the lights", "Send money to a person", "Add an item {0}"]
    for _ in range(500):
        values = {name: f"v{rng.random()}" for name in rng.sample(names, 4)}
        said = phrase("x", rng.choice(descriptions), SCHEMAS, values, NOW)
        assert all(said.count(value) == 1 for value in values.values()), said


@pytest.mark.parametrize(
    ("noun", "one"),
    [
        ("weeks", "week"),
        ("days", "day"),
        ("minutes", "minute"),
        ("months", "month"),
        ("bus", "bus"),
    ],
)
def test_a_template_counts_one_in_the_singular(noun, one):
    says, schemas = f"book {{count}} {noun}", {"count": {"type": "integer"}}
    said = [phrase("x", "Book", schemas, {"count": count}, NOW, says) for count in (1, 2)]
    assert said == [f"book 1 {one}", f"book 2 {noun}"]


@pytest.mark.parametrize(
    ("says", "values", "said"),
    [
        ("send it {include_photos}", {"include_photos": False}, "send it without photos"),
        ("mark it {urgent}", {"urgent": False}, "mark it not urgent"),
        ("turn shuffle {shuffle}", {"shuffle": True}, "turn shuffle on"),
        ("buy {count} {size} hats", {"count": 1, "size": "small"}, "buy 1 small hat"),
    ],
)
def test_a_template_says_booleans_and_counts_in_words_that_fit(says, values, said):
    assert phrase("x", "Do it", SCHEMAS, values, NOW, says) == said
