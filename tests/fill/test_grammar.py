"""What the grammar makes of a poor first guess by the reader."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pytest

from intent_gate import Catalog
from intent_gate.fill.candidates import Candidate, Finder
from intent_gate.fill.fields import fields_of
from intent_gate.fill.lists import item_spans
from intent_gate.fill.moments import widened
from intent_gate.fill.ranges import ranged
from intent_gate.language.tokens import locate
from intent_gate.reader import Reader
from intent_gate.reader.inputs import Type
from tests.garden import NOW

pytestmark = pytest.mark.model


def away(leaving: date, back: date): ...
def hire(end: datetime, start: datetime): ...
def quiet(start: time, stop: time): ...
def play(start: time, length: timedelta): ...
def stay(arrival: date, nights: int): ...
def dine(day: date, guests: int): ...


def settled(function, text, *guesses):
    """The values, where the reader's guess at each parameter was these words, or nothing."""
    utterance = Reader.load().read(text)
    (action,) = Catalog.from_functions([function]).values()
    scores = np.zeros((3, len(utterance.tokens)))
    finders = [Finder(field, utterance, NOW, *scores) for field in fields_of(action)]
    chosen = [
        finder.at(locate(words, utterance.tokens)) if words else Candidate(1)
        for finder, words in zip(finders, guesses, strict=True)
    ]
    return [each.value for each in ranged(finders, widened(finders, chosen, ()))]


@pytest.mark.parametrize(
    ("text", "guesses", "values"),
    [
        ("a table the day after tomorrow", ("tomorrow", None), ["2027-03-26", None]),
        ("a table a week from today please", ("today", None), ["2027-03-31", None]),
        ("a table in five days", ("in five", None), ["2027-03-29", None]),
        ("a table tomorrow for 4", ("tomorrow", "4"), ["2027-03-25", 4]),
        ("a table for a week from Friday", ("Friday", None), ["2027-03-26", None]),
    ],
)
def test_a_date_takes_all_of_its_words_and_no_others(text, guesses, values):
    assert settled(dine, text, *guesses) == values


@pytest.mark.parametrize(
    ("function", "text", "guesses", "values"),
    [
        (away, "from tomorrow until Sunday", ("Sunday", "tomorrow"), ["2027-03-25", "2027-03-28"]),
        (away, "from the 3rd to the 10th of May", (None, "10th"), ["2027-05-03", "2027-05-10"]),
        (away, "from Monday to Friday", ("Monday", "Friday"), ["2027-03-29", "2027-04-02"]),
        (away, "back Sunday, off tomorrow", ("tomorrow", "Sunday"), ["2027-03-25", "2027-03-28"]),
        (quiet, "between 22:30 and 06:30", ("22:30", None), ["22:30:00", "06:30:00"]),
        (quiet, "quiet 9pm-6am", ("9pm-6am", None), ["21:00:00", "06:00:00"]),
        (quiet, "quiet from 11 to 1pm", (None, "1pm"), ["11:00:00", "13:00:00"]),
        (quiet, "quiet 2-4", ("2-4", None), [None, None]),
        (play, "a court 2-4pm", ("2-4pm", None), ["14:00:00", "PT2H"]),
        (play, "a court from 14:00 until 15:30", ("14:00", None), ["14:00:00", "PT1H30M"]),
        (play, "a court at 10 to 6pm", ("10 to 6pm", None), ["17:50:00", None]),
        (play, "move it from 2pm to 4pm", ("4pm", None), ["16:00:00", None]),
        (stay, "a room from Friday to Sunday", ("Friday", None), ["2027-03-26", 2]),
        (stay, "move it from Friday to Sunday", ("Sunday", None), ["2027-03-28", None]),
        (quiet, "start at ten to 11 pm", ("ten to 11 pm", None), ["22:50:00", None]),
        (
            hire,
            "on Friday from 2 pm to 4 pm",
            ("4 pm", "2 pm"),
            ["2027-03-26T16:00:00+01:00", "2027-03-26T14:00:00+01:00"],
        ),
    ],
)
def test_a_range_gives_its_start_and_its_end(function, text, guesses, values):
    assert settled(function, text, *guesses) == values


@pytest.mark.parametrize(
    ("text", "claims", "items"),
    [
        ("milk and eggs for the shopping", [0.9, 0, 0.9, 0, 0, 0.6], ["milk", "eggs"]),
        ("soap plus salt", [0.9, 0, 0.2], ["soap", "salt"]),
        ("milk, then some jam", [0.9, 0, 0, 0.8], ["milk", "jam"]),
    ],
)
def test_a_list_is_the_items_that_hang_together(text, claims, items):
    utterance = Reader.load().read(text)
    spans = item_spans(utterance, np.array(claims), {(0, 0): 0.5}, Type.STRING)
    assert list(map(utterance.quote, spans)) == items
