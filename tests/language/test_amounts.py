import random
from contextlib import suppress

import pytest

from intent_gate.language.amounts import read_amount
from intent_gate.language.unclear import Unclear


def read(marked, about, whole=False):
    """The span is in brackets."""
    start, end = marked.index("["), marked.index("]") - 1
    return read_amount(marked.replace("[", "").replace("]", ""), start, end, about, whole=whole)


@pytest.mark.parametrize(
    ("text", "about", "value"),
    [
        ("order [a] pizza", "count", 1),
        ("heat it to [300 K]", "temperature1", 300),
        ("send [a] lot", "amount", None),
        ("send [twelve fifty] to Ines", "amount", 12.5),
        ("send [twelve] fifty to Ines", "amount", 12.5),
        ("send [twelve] dollars fifty to Ines", "amount", 12.5),
        ("send [12] dollars 3 times", "amount", 12),
        ("oven to [three fifty]", "temperature", 350),
        ("room [four one two]", "room", 412),
        ("room [one oh five]", "room", 105),
        ("[two] fifty dollar vouchers", "count", 2),
        ("the first [ten] lines", "count", 10),
        ("[two and a half thousand]", "amount", 2500),
        ("[half a million]", "amount", 500_000),
        ("[five] grand", "amount", 5000),
        ("pay $[1,250.50].", "amount In dollars", 1250.5),
        ("[12,50] euros", "amount", 12.5),
        ("[1.250,50] €", "amount_eur", 1250.5),
        ("1 [200] euros", "amount", 1200),
        ("[fifty] cents", "amount", 0.5),
        ("[nine] dollars and ninety nine cents", "amount", 9.99),
        ("[12.50] euros", "amount_cents", 1250),
        ("[20] pounds", "price In GBP", 20),
        ("[a couple] of eggs", "count", 2),
        ("[a dozen] eggs", "count", 12),
        ("[half a dozen] eggs", "count", 6),
        ("[a] pizza", "count", 1),
        ("ring [twice]", "times", 2),
        ("the [3rd] floor", "floor", 3),
        ("the [twenty-first] floor", "floor", 21),
        ("[3e8]", "speed", 300_000_000),
        ("[1/2] cup", "quantity", 0.5),
        ("[1½] cups", "quantity", 1.5),
        ("[two and three quarters]", "quantity", 2.75),
        ("to minus [five]", "temperature", -5),
        ("[135]/88", "systolic", 135),
        ("from (0,[7])", "y", 7),
        ("[5]%", "rate", 5),
        ("[5]%", "rate Annual rate as a decimal", 0.05),
        ("blinds [half] way", "level 0-100", 50),
        ("[an hour and a half]", "duration_minutes How long to wait", 90),
        ("[2] hours and 15 minutes", "minutes", 135),
        ("a [thirty] second timer", "seconds", 30),
        ("[90] minutes", "length Length in hours", 1.5),
        ("[ten] minutes", "duration", 10),
        ("[a week]", "nights", 7),
        ("[two] years", "term_months", 24),
        ("[five] foot ten", "height_cm", 177.8),
        ("[2] pounds", "weight Weight in grams", 907.18474),
        ("a [5]k run", "distance_km", 5),
        ("[68] degrees Fahrenheit", "target In Celsius", 20),
        ("[21] degrees", "target In Celsius", 21),
        ("[60] miles an hour", "speed Speed in km/h", 96.56064),
        ("[2] GiB", "size_mib", 2048),
        ("[9] feet", "side_c Third side", 9),
        ("[5] dollars", "min_price Lowest price per night", 5),
        ("turn it up by [5]", "step", 5),
        ("from 20 to [25]", "level", 25),
        ("between [5] and 10", "min_price", 5),
        ("[two] more towels", "quantity", 2),
        ("[some] eggs and 2 hams", "count", None),
    ],
)
def test_amounts_are_read_in_the_unit_of_the_parameter(text, about, value):
    found = read(text, about)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "about", "cause"),
    [
        ("[20]-30 people", "guests", "both 20 and 30"),
        ("[5 or 6]", "guests", "both 5 and 6"),
        ("five to [ten] minutes", "minutes", "both five and ten minutes"),
        ("[1.200] euros", "amount", "1.2 or 1200"),
        ("[2.5] people", "guests", "not 2.5"),
        ("[ten] days", "weeks", "exactly to weeks"),
        ("[90] seconds", "minutes", "whole number of minutes"),
        ("[20] euros", "amount In dollars", "exactly to dollars"),
        ("£[20]", "amount_usd", "exactly to dollars"),
        ("[20] canadian dollars", "amount_usd", "exactly to dollars"),
        ("[70] fahrenheit", "celsius", "exactly to Celsius"),
        ("[a month]", "days", "exactly to days"),
        ("[2] GB", "size_mb", "exactly to megabytes"),
        ("[5] miles", "minutes", "exactly to minutes"),
        ("[1] hour 30 minutes", "duration", "two units"),
        ("turn it up by [5]", "level", "a change"),
        ("[two] degrees warmer", "temperature", "a change"),
        ("another [ten] percent", "brightness", "a change"),
        ("send [twice] as much", "amount", "a change"),
        ("send [half] of my balance", "amount", "a share"),
        ("a few [hundred]", "amount", "not an exact number"),
    ],
)
def test_an_amount_is_never_guessed_rounded_or_stripped_of_its_unit(text, about, cause):
    with pytest.raises(Unclear, match=cause):
        read(text, about, whole=True)


def test_any_span_gives_a_number_or_a_question():
    rng = random.Random(1)
    pieces = "a and half oh minus one fifty k 5 0 1/2 ½ 1e99 , . - $ % hour cents c per square İ ٣"
    for _ in range(1500):
        text = "".join(w + rng.choice(["", " ", " "]) for w in rng.choices(pieces.split(), k=6))
        start, end = sorted(rng.choices(range(len(text) + 1), k=2))
        about = rng.choice(["", "amount", "minutes", "speed In km/h", "celsius"])
        with suppress(Unclear):
            assert isinstance(read_amount(text, start, end, about, whole=True), int | None)
