import pytest

from intent_gate.language.company import find_party
from intent_gate.language.tokens import tokenize


def party(text, label="people"):
    said = [token.word for token in tokenize(text)]
    found = find_party(said, label)
    return found and (" ".join(said[found.span[0] : found.span[1] + 1]), found.size)


@pytest.mark.parametrize(
    ("text", "words", "size"),
    [
        ("a table for me and two friends at 7", "me and two friends", 3),
        ("My wife and I'd like a room", "my wife and i'd", 2),
        ("me, my husband and our 3 kids", "me my husband and our 3 kids", 5),
        ("it's me plus two", "me plus two", 3),
        ("myself and a couple of colleagues", "myself and a couple of colleagues", 3),
        ("me and one other", "me and one other", 2),
        ("a seat just for me", "just for me", 1),
        ("just me and my dad", "me and my dad", 2),
        ("me and the kids", "me and the kids", None),
        ("me, my son and some friends", "me my son and some friends", None),
    ],
)
def test_the_speaker_is_counted_too(text, words, size):
    assert party(text) == (words, size)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("book it for me and I will pay", "people"),
        ("I'm meeting a friend and I need a seat", "seats"),
        ("my son and two friends", "people"),
        ("tell me and my friend's dog", "people"),
        ("sign in me and two guests", "guests"),
        ("me and two friends", "children"),
        ("me and two friends", "nights"),
    ],
)
def test_what_is_no_count_of_the_whole_party_is_left_to_the_reader(text, label):
    assert party(text, label) is None
