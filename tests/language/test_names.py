import pytest

from intent_gate.language.names import match_name

NAMES = {
    "living_room": ["lounge"],
    "bedroom": [],
    "master bedroom": [],
    "kidsRoom": [],
    "Inés García": ["mum"],
    "Sam Okafor": [],
    "Sam Lee": [],
    "Omar": [],
    "Omar Haddad": [],
    "Dr Priya Nair": [],
    "battery": [],
    "Wi-Fi": [],
    "C++": [],
    "C#": [],
    "1.5": [],
    "दाल": [],
}


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Living Room", ["living_room"]),
        ("the livingroom", ["living_room"]),
        ("our lounge", ["living_room"]),
        ("the kids' room", ["kidsRoom"]),
        ("ines garcia", ["Inés García"]),
        ("Ines", ["Inés García"]),
        ("my Mum", ["Inés García"]),
        ("Sam", ["Sam Okafor", "Sam Lee"]),
        ("omar", ["Omar"]),
        ("Omar's", ["Omar"]),
        ("Priya", ["Dr Priya Nair"]),
        ("Dr Nair", ["Dr Priya Nair"]),
        ("batteries", ["battery"]),
        ("wifi", ["Wi-Fi"]),
        ("c#", ["C#"]),
        ("the master bedroom lights", ["master bedroom"]),
        ("lounge and bedroom", ["living_room", "bedroom"]),
        ("not the bedroom", []),
        ("Sam Jones", []),
        ("Inez", []),
        ("bathroom", []),
        ("room", []),
        ("15", []),
        ("दिल", []),
        ("the", []),
        ("", []),
    ],
)
def test_words_match_a_name_but_never_the_nearest_spelling(said, meant):
    assert match_name(said, NAMES) == meant
