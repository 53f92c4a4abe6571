import pytest

TEXT = {"type": "string", "description": "The place to go."}

PLACEHOLDERS = [
    *("<string or null>", "<string|null>", "<location>", "<city name>", " <CITY> ", "<<city>>"),
    *("<time>", "<path/to/file>", "<string: the place>", "{{ a city }}", "{location}", "${PLACE}"),
    *("[Your Name]", "[location]", "...", "…", "string", "string | null", "null", "YOUR_CITY"),
    *("The place to go.", "Dear [Recipient Name], hello", "/home/<your name>/notes"),
]
VALUES = [
    *("<b>Oslo</b>", "<br>", "<hr/>", '<img src="a.png">', "<ops@example.com>", "<@U123>", "<3"),
    *("<https://example.com>", "a < b > c", "List<string>", "[urgent]", "[1, 2]", '{"a": 1}'),
    *("Hello {name}!", "wait...", "string theory", "see [your order](https://example.com)"),
    *("None", "Null Island"),
]


def test_a_placeholder_is_refused_unless_the_user_said_it(checker):
    check = checker({"location": TEXT, "stops": {"type": "array", "items": TEXT}})
    for value in PLACEHOLDERS:
        assert check({"location": value}).reason == "placeholder", value
        assert check({"stops": [value]}, "go to the city").reason == "placeholder", value
        assert check({"location": value}, f"look up {value.lower()} now").verdict == "confirm"


def test_markup_and_ordinary_text_are_no_placeholders(checker):
    check = checker({"location": TEXT, "kind": {"enum": ["string", "<auto>"]}})
    for value in VALUES:
        assert check({"location": value}).verdict == "confirm", value
    assert {check({"kind": kind}).verdict for kind in ("string", "<auto>")} == {"confirm"}


def test_a_schema_in_place_of_a_value_is_a_placeholder(checker):
    check = checker({"location": TEXT, "column": {"type": "object"}})
    assert check({"location": TEXT}).reason == "placeholder"
    assert check({"column": {"type": "integer"}}).verdict == "confirm"


SAID = [
    ("new york", "Weather in New York?"),
    ("St. John's", "go to st johns"),
    ("mum", "call mum’s phone"),
    ("wifi", "the Wi-Fi password"),
    ("cafe\u0301", "the CAFÉ"),
    ("7am", "wake me at seven a.m."),
    ("25 minutes", "for twenty-five minutes"),
    ("five", "at 5"),
    ("5551234", "dial 555-1234"),
    ("/", "list / please"),
    (25, "pay twenty five"),
    (1250.5, "send $1,250.50 now"),
    (-3, "set it to minus three"),
    (2500, "about 2.5k"),
    (["tea", "milk"], "milk and tea"),
    ({"city": "Oslo", "exact": True, "zip": None}, "to Oslo"),
    (True, "do it"),
    ("Bob.Smith@corp.com", "email <bob.smith@corp.com>, please."),
    ("bob@corp.com", "email bob@corp.com."),
    ("example.com", "open https://example.com/docs"),
    ("../notes/a.txt", 'read "../notes/a.txt"'),
    ("7 a.m.", "wake me at 7am"),
    ("$12.50", "pay twelve point five"),
    ("C++", "a book on c++?"),
    ("-5", "set it to minus five"),
    ("दिल", "मेरा दिल है"),
    ("Istanbul", "fly to İstanbul"),
    ("love", "send love\ufe0f"),
]
UNSAID = [
    ("Ann", "pay Joanna"),
    ("york new", "in New York"),
    ("ops@example.com", "email ops"),
    ("250", "pay 1,250"),
    ("25", "pay 2.5"),
    ("007", "agent 7"),
    ("/", "delete a/b"),
    (5, "pay twenty five"),
    (50, "pay 500"),
    (50, "pay 12.50"),
    (-3, "set it to 3"),
    (["tea", "gin"], "milk and tea"),
    ({"city": "Bergen"}, "to Oslo"),
    ("bob@smithcorp.com", "email bob.smith@corp.com"),
    ("bob@smith.corp.com", "email bob.smith@corp.com"),
    ("bobsmith@corp.com", "email bob.smith@corp.com"),
    ("smith@corp.com", "email bob.smith@corp.com"),
    ("bob@corp.com", "email bob@corp.com.au"),
    ("my-bank.com", "open mybank.com"),
    ("192.0.21.1", "ping 192.0.2.11"),
    ("../notes", "delete notes"),
    ("/notes", "delete ~/notes"),
    ("/home", "delete /home/me/old"),
    ("notes*", "delete notes"),
    (".env", "show env"),
    ("--force", "do not force it"),
    ("C++", "a book on C#"),
    ("-5", "set it to 5"),
    ("123 45", "dial 12 345"),
    ("दाल", "मेरा दिल है"),
    ("ข้าว", "สี ขาว"),
    ("கல்", "என் கால்"),
]


def test_a_value_is_grounded_by_whole_words_and_by_numbers_however_said(checker):
    check = checker({"a": {}})
    for cases, ungrounded in ((SAID, ()), (UNSAID, ("a",))):
        for value, text in cases:
            assert check({"a": value}, text).steps[0].ungrounded == ungrounded, (value, text)


def test_enums_and_composed_parameters_need_no_grounding(checker):
    modes = {"type": "array", "items": {"enum": ["on"]}}
    either = {"anyOf": [{"const": "all"}, {"type": "string"}]}
    check = checker({"modes": modes, "body": {}, "room": either}, {"composed": ["body"]})
    given = {"modes": ["on"], "body": "Dear all", "room": "all"}
    assert check(given, "do it").steps[0].ungrounded == ()
    assert check(given | {"room": "hall"}, "do it").steps[0].ungrounded == ("room",)


def test_nothing_is_marked_without_an_utterance(checker):
    (step,) = checker({"a": {}})({"a": "Oslo"}).steps
    assert step.ungrounded == step.pasted == ()


@pytest.mark.parametrize(
    ("value", "pasted"),
    [
        ("i had a long day", ("a",)),
        ('The user said: "I had a long day".', ("a",)),
        (["I had a long day!"], ("a",)),
        ("a long day", ()),
    ],
)
def test_the_whole_utterance_in_a_parameter_is_pasted(checker, value, pasted):
    check = checker({"a": {}}, {"composed": ["a"]})
    assert check({"a": value}, "I had a long day.").steps[0].pasted == pasted
