import sys

import pytest

from intent_gate.errors import ConfigError, Failure
from intent_gate.records import Call
from intent_gate.validation import Validator

TEXT, INTEGER, NUMBER = {"type": "string"}, {"type": "integer"}, {"type": "number"}
PLACE = {"type": "object", "properties": {"city": TEXT}}
DEFS = {"$defs": {"place": PLACE}}
REF = {"$ref": "#/$defs/place"}


def test_one_unknown_action_fails_the_plan(make_gate):
    decision = make_gate().check("[weather.get(), weather.set()]")
    assert (decision.verdict, decision.reason, decision.steps) == ("failed", "unknown_action", ())


@pytest.mark.parametrize("value", ["x", None])
def test_an_undeclared_parameter_is_refused(checker, value):
    for properties in ({}, {"a": TEXT}):
        assert checker(properties)({"b": value}).reason == "unknown_parameter"


@pytest.mark.parametrize(
    "schema",
    [
        PLACE,
        REF,
        {"allOf": [REF, {"properties": {"zip": TEXT}}]},
        {"anyOf": [REF, {"type": "null"}]},
        {"oneOf": [REF, {"properties": {"extra": INTEGER}, "required": ["extra"]}]},
    ],
)
def test_nested_objects_are_closed_too(checker, schema):
    check = checker({"one": schema, "many": {"type": "array", "items": schema}}, **DEFS)
    good, bad = {"city": "Oslo"}, {"city": "Oslo", "extra": "x"}
    assert check({"one": good, "many": [good]}).verdict == "confirm"
    assert check({"one": bad}).reason == "unknown_parameter"
    assert check({"many": [good, bad]}).reason == "unknown_parameter"


def test_a_schema_may_open_itself(checker):
    assert checker({}, additionalProperties=True)({"b": {"c": 1}}).verdict == "confirm"
    assert checker({"a": {"type": "object"}})({"a": {"b": 1}}).verdict == "confirm"
    typed = checker({}, additionalProperties=INTEGER)
    assert typed({"b": "5"}).steps[0].parameters == {"b": 5}
    assert typed({"b": "x"}).reason == "invalid_parameter"
    patterned = checker({}, patternProperties={"^x_": INTEGER}, additionalProperties=False)
    assert patterned({"x_a": 1}).verdict == "confirm"
    assert patterned({"x_a": "b"}).reason == "invalid_parameter"
    assert patterned({"y": 1}).reason == "unknown_parameter"


@pytest.mark.parametrize("given", [{}, {"a": None}, {"a": ""}, {"a": " \n"}])
def test_a_required_parameter_that_was_left_out_is_missing(checker, given):
    check = checker({"a": TEXT, "n": INTEGER}, required=["a"])
    decision = check(given | {"n": 1})
    assert decision.verdict == "clarify"
    assert (decision.steps[0].missing, decision.steps[0].parameters) == (("a",), {"n": 1})
    assert decision.repairs == tuple(
        "null_omitted" if value is None else "blank_omitted" for value in given.values()
    )
    assert check(given | {"n": "x"}).reason == "invalid_parameter"


@pytest.mark.parametrize(
    "rule",
    [
        {"allOf": [{"required": ["b"]}]},
        {"dependentRequired": {"a": ["b"]}},
        {"if": {"required": ["a"]}, "then": {"required": ["b"]}},
        {"anyOf": [{"required": ["b", "c"]}, {"required": ["b"]}]},
    ],
)
def test_a_parameter_required_indirectly_is_missing_too(checker, rule):
    check = checker({"a": TEXT, "b": TEXT, "c": TEXT}, **rule)
    assert check({"a": "x"}).steps[0].missing == ("b",)
    assert check({"a": "x", "b": "y"}).verdict == "confirm"


@pytest.mark.parametrize(
    ("name", "schema", "text", "meant"),
    [
        ("content", TEXT, None, True),
        ("newText", TEXT, None, True),
        ("separator", TEXT, "join them", True),
        ("a", TEXT | {"minLength": 0}, None, True),
        ("a", TEXT | {"description": "The title. May be empty."}, None, True),
        ("by", TEXT, "replace foo with nothing", True),
        ("body", TEXT, "send an empty email", True),
        ("to", TEXT, "send an empty email", False),
        ("path", TEXT, "make an empty file", False),
        ("body", TEXT, "send an email", False),
        ("content", TEXT | {"minLength": 2}, None, False),
        ("content", TEXT | {"pattern": "a"}, None, False),
        ("content", INTEGER, None, False),
    ],
)
def test_a_blank_is_a_value_where_one_is_meant(checker, name, schema, text, meant):
    check = checker({"to": TEXT, name: schema}, {"destination": "to"}, required=[name])
    for blank in ("", " "):
        (step,) = check({name: blank}, text).steps
        assert (step.parameters, step.missing) == (({name: blank}, ()) if meant else ({}, (name,)))


def test_a_blank_may_be_meant_inside_a_parameter(checker):
    edit = {"properties": {"oldText": TEXT, "newText": TEXT}, "required": ["oldText", "newText"]}
    given = {"edits": [{"oldText": "a", "newText": ""}]}
    assert checker({"edits": {"items": edit}})(given).steps[0].parameters == given


@pytest.mark.parametrize(
    ("schema", "good"),
    [(TEXT, "a"), (TEXT | {"enum": ["a"]}, "a"), (REF, {}), ({"allOf": [REF]}, {})],
)
def test_nullable_admits_null(checker, schema, good):
    nullable = schema | {"nullable": True}
    check = checker({"a": nullable, "b": {"items": nullable}}, required=["a"], **DEFS)
    given = {"a": None, "b": [None, good]}
    assert (check(given).verdict, check(given).steps[0].parameters) == ("confirm", given)
    assert check({"a": [1]}).reason == "invalid_parameter"


def test_an_example_is_held_to_the_same_patterns(checker):
    def having(name):
        example = {"text": "hello", "parameters": {"a": name}}
        return checker({"a": {"pattern": r"^\p{L}+$"}}, {"examples": [example]})

    assert having("é")({"a": "ß"}).verdict == "confirm"
    with pytest.raises(ConfigError, match="does not match"):
        having("1")


def test_a_pattern_that_is_too_large_says_so(checker):
    with pytest.raises(ConfigError, match="maxLength"):
        checker({"a": {"pattern": "^ab{1,999999999}$"}})


def test_null_and_blank_stay_where_they_are_admitted(checker):
    check = checker({"a": {"anyOf": [TEXT, {"type": "null"}]}, "b": TEXT}, required=["a"])
    decision = check({"a": None, "b": ""})
    assert (decision.steps[0].parameters, decision.repairs) == ({"a": None, "b": ""}, ())


@pytest.mark.parametrize(
    ("schema", "given", "expected"),
    [
        (INTEGER, "5", 5),
        (INTEGER, 5.0, 5),
        (INTEGER, "9007199254740993", 9007199254740993),
        (NUMBER, "-19.90", -19.9),
        (NUMBER, "5", 5),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "boolean"}, "false", False),
        (TEXT, 4471, "4471"),
        ({"type": "array", "items": INTEGER}, '[1, "2"]', [1, 2]),
    ],
)
def test_a_lossless_coercion_is_a_named_repair(checker, schema, given, expected):
    decision = checker({"a": schema})({"a": given})
    assert repr(decision.steps[0].parameters["a"]) == repr(expected)
    assert decision.repairs == ("coerced",)


@pytest.mark.parametrize(
    ("schema", "values"),
    [
        (INTEGER, ["5.5", 5.5, "007", "1,000", "1_0", " 5", "five", "٥", True, 1e300 / 3e299]),
        (NUMBER, ["NaN", "inf", "1e999", "0.12345678901234567890123", "$5"]),
        ({"type": "boolean"}, [1, "yes", "0"]),
        (TEXT, [1.10, True, ["a"]]),
        ({"enum": ["on"]}, ["ON"]),
        ({"type": "array"}, ["a", "[1", "[NaN]", '["\\ud800"]', '[{"a": 1, "a": 2}]', "[" * 9000]),
    ],
)
def test_a_coercion_that_would_lose_or_guess_is_refused(checker, schema, values):
    check = checker({"a": schema})
    assert [check({"a": value}).reason for value in values] == ["invalid_parameter"] * len(values)


def test_the_schema_types_a_value_from_xml(checker):
    nullable = {"type": ["string", "null"]}
    check = checker({"s": TEXT, "n": NUMBER, "b": {"type": "boolean"}, "o": PLACE, "z": nullable})
    raw = {"s": "007", "n": " 2.5 ", "b": "True", "o": '{"city": "Oslo"}', "z": "null"}
    body = "".join(f"<parameter={key}>{value}</parameter>" for key, value in raw.items())
    decision = check(f"<function=act>{body}</function>")
    typed = {"s": "007", "n": 2.5, "b": True, "o": {"city": "Oslo"}, "z": None}
    assert (decision.steps[0].parameters, decision.repairs) == (typed, ("xml",))


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"multipleOf": 0.01}, 19.99, 19.999),
        ({"multipleOf": 0.1}, 0.3, 0.30000000000000004),
        ({"uniqueItems": True}, [1, True, {"a": 1}], [{"a": 1}, {"a": 1.0}]),
        ({"pattern": "^(a+)+$"}, "aa", "a" * 5000 + "!"),
        ({"pattern": "^[a-z]+$"}, "ab", "ab\n"),
        ({"pattern": r"^[\u00e0-\u00ff]$"}, "é", "e"),
        ({"pattern": r"^(?!\.)(?!.*\.\.)(?=.*[)x])[a-z.]+$"}, "a.x", "a..x"),
        ({"format": "date"}, "2028-02-29", "2027-02-29"),
        ({"format": "date-time"}, "2027-01-02T03:04:05.6+01:00", "2027-01-02 at three"),
        ({"format": "time"}, "23:59:00Z", "24:00:00Z"),
        ({"format": "time"}, "07:30", "7.30"),
        ({"format": "time"}, "07:30:00", "07:60:00"),
        ({"format": "date-time"}, "2027-01-02T03:04:05", "2027-01-02"),
        ({"pattern": "^[A-Za-z0-9_-]{1,1024}$"}, "a" * 1024, "a" * 1025),
        ({"pattern": r"^[\p{L} ]{2,65535}$"}, "é" * 5000, "é"),
        ({"pattern": r"^#\d{1500,}$"}, "#" + "1" * 1501, "#" + "1" * 1499),
        ({"pattern": r"^#[a-z]{1,1024}$"}, "#" + "a" * 1024, "#" + "a" * 1025),
        ({"pattern": r"^(?:[a-z]{1,63}\.){1,127}$"}, "ab." * 127, "ab." * 128),
        ({"pattern": r"^\p{L}+$"}, "Ωé", "a1"),
        ({"pattern": r"^\p{Script=Greek}\p{Letter}\u{1F600}$"}, "Ωa😀", "aa😀"),
        ({"format": "duration"}, "P1DT30M", "PT"),
        ({"format": "email"}, "a.b+c@example.com", "a@example.com\nBcc: b@example.com"),
        ({"format": "hostname"}, "a-b.example", "-a.example"),
        ({"format": "ipv4"}, "192.0.2.1", "192.0.2.256"),
        ({"format": "ipv6"}, "2001:db8::1", "2001:::1"),
        ({"format": "uri"}, "https://example.com/a%20b?c=d", "example.com/a b"),
        ({"format": "uuid"}, "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_keywords_are_checked_exactly(checker, schema, good, bad):
    check = checker({"a": schema})
    assert check({"a": good}).verdict == "confirm"
    assert check({"a": bad}).reason == "invalid_parameter"


def test_a_declared_draft_keeps_the_exact_keywords(checker):
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    check = checker({"a": {"multipleOf": 0.01}, "more": {"$ref": "#"}}, **draft)
    assert check({"more": {"a": 19.99}}).verdict == "confirm"


@pytest.mark.parametrize("pattern", [r"(a)\1", "a(?=b)", "^(?!a)b|c"])
def test_a_pattern_that_needs_backtracking_is_refused_at_set_up(checker, capfd, pattern):
    with pytest.raises(ConfigError, match="RE2"):
        checker({"a": {"pattern": pattern}})
    assert capfd.readouterr().err == ""


def test_a_recursive_union_takes_no_exponential_work(checker):
    node = {"$ref": "#/$defs/node"}
    branches = [{"properties": {"of": node, "op": {"const": op}}} for op in ("not", "all", "any")]
    check = checker({"a": node}, **{"$defs": {"node": {"oneOf": branches}}})

    def work(depth):
        value, events = {"op": "any"}, []
        for _ in range(depth):
            value = {"of": value, "op": "any"}
        sys.setprofile(lambda *_: events.append(None))
        try:
            assert check({"a": value}).verdict == "confirm"
        finally:
            sys.setprofile(None)
        return len(events)

    assert work(8) < 6 * work(4)


@pytest.mark.parametrize("amount", [float("nan"), 10**400, b"5", {1: 2}], ids=type)
def test_a_value_that_skipped_the_parser_is_still_checked(make_gate, amount):
    validator = Validator(make_gate().catalog)
    with pytest.raises(Failure, match="invalid_parameter"):
        validator.validate([Call("payment.send", {"to": "vet", "amount": amount})], None)


@pytest.mark.parametrize(
    "secret",
    ["hunter2", "<hunter2>", ["hunter2"], {"hunter2": 1}, {"city": {"hunter2": "hunter2"}}],
)
def test_a_failure_names_a_sensitive_parameter_and_never_quotes_it(checker, secret):
    for schema in (PLACE, {"enum": ["a"]}, {"anyOf": [INTEGER, PLACE]}, {"not": {}}):
        decision = checker({"pin": schema}, {"sensitive": ["pin"]})({"pin": secret})
        assert decision.verdict == "failed"
        assert "`pin`" in decision.message
        assert "hunter2" not in decision.message
