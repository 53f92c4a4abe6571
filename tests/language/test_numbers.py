import random

import pytest

from intent_gate.language.numbers import find_numbers


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("pay 1,250.50 now", {"1,250.50": 1250.5}),
        ("it is $40.", {"$40": 40}),
        ("-$3.10", {"-$3.10": -3.1}),
        ("2.5k or $2m, 5m away, 3km", {"2.5k": 2500, "$2m": 2_000_000, "5": 5, "3": 3}),
        ("1.5 million", {"1.5 million": 1_500_000}),
        ("5 hundred thousand", {"5 hundred thousand": 500_000}),
        ("add .5", {".5": 0.5}),
        ("at 7:30pm on the 3rd", {"7": 7, "30": 30, "3": 3}),
        ("10-20", {"10": 10, "20": 20}),
        ("1,2,30", {"1": 1, "2": 2, "30": 30}),
        ("Twenty Five, or twenty-six", {"Twenty Five": 25, "twenty-six": 26}),
        ("twenty, five", {"twenty": 20, "five": 5}),
        ("two hundred and five", {"two hundred and five": 205}),
        ("a hundred and then some", {"a hundred": 100}),
        ("one hundred and two hundred", {"one hundred": 100, "two hundred": 200}),
        ("two thousand three thousand", {"two thousand": 2000, "three thousand": 3000}),
        ("fifteen hundred", {"fifteen hundred": 1500}),
        ("a thousand and one nights", {"a thousand and one": 1001}),
        ("two million six hundred thousand ten", {"two million six hundred thousand ten": 2600010}),
        ("to minus three", {"minus three": -3}),
        ("ten minus three", {"ten": 10, "three": 3}),
        ("seven thirty", {"seven": 7, "thirty": 30}),
        ("zero point oh five", {"zero point oh five": 0.05}),
        ("nine point ninety nine", {"nine point ninety nine": 9.99}),
        ("two and a half million", {"two and a half million": 2_500_000}),
        ("a million and a half", {"a million and a half": 1_500_000}),
        ("half a dozen, two dozen", {"half a dozen": 6, "two dozen": 24}),
        ("someone made a point about mp3 and 1.2.3, minus", {}),
        ("9" * 5000, {}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_numbers_are_found_with_their_spans(text, found):
    assert {text[start:end]: value for start, end, value in find_numbers(text)} == found


def test_spans_of_any_text_are_in_order_and_apart():
    rng = random.Random(1)
    pieces = "a and half point oh minus one twenty hundred thousand million dozen 5 . , - $ k İ ²"
    for _ in range(2000):
        text = "".join(w + rng.choice(["", " ", " "]) for w in rng.choices(pieces.split(), k=8))
        end = 0
        for span in find_numbers(text):
            assert end <= span.start < span.end <= len(text), text
            end = span.end
