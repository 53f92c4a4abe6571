import pytest

from intent_gate.language.opposites import reverses, undoes


@pytest.mark.parametrize(
    ("said", "name", "about", "expected"),
    [
        ("check out Priya", "check in", "", True),
        ("check Priya Nair out", "check in", "", True),
        ("unlock the door", "door lock", "", True),
        ("check out Priya", "check in", "check a member in or out", False),
        ("unlock the door", "door lock", "lock or unlock", False),
        ("check Priya in for the night out", "check in", "", False),
        ("order a pizza", "cancel order", "", True),
        ("order 12 was a mistake", "cancel order", "", False),
        ("it has not been returned", "return toy", "", True),
        ("it has not been returned so return it", "return toy", "", False),
        ("any unread mail", "read mail", "", False),
    ],
)
def test_only_what_the_action_does_not_offer_is_its_reverse(said, name, about, expected):
    assert reverses(said.split(), name.split(), about.split()) is expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [("can you undo that order", True), ("please order reverse osmosis filters", False)],
)
def test_only_the_opening_verb_takes_an_action_back(said, expected):
    assert undoes(said.split(), ["order"]) is expected
