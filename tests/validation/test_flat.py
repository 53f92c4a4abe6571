import random

from jsonschema import Draft202012Validator

from intent_gate.validation.flat import FlatSchema

VALUES = [None, True, False, 0, 1, 1.0, 2.5, -3, "", "a", "1", [], {}]
KEYWORDS = {
    "enum": [1, "a", False],
    "minimum": 1,
    "maximum": 1,
    "exclusiveMinimum": 0,
    "exclusiveMaximum": 2.5,
    "minLength": 1,
    "description": "x",
}
ROOTS = [{}, {"required": ["a"]}, {"required": ["b"]}, {"maxProperties": 0}]


def test_the_shortcut_accepts_nothing_that_jsonschema_refuses():
    rng = random.Random(1)
    accepted = 0
    for _ in range(500):
        part = dict(rng.sample(list(KEYWORDS.items()), rng.randint(0, 2)))
        part["type"] = rng.choice(["string", "integer", "number", "boolean", ["string", "null"]])
        schema = {"properties": {"a": part}, **rng.choice(ROOTS)}
        for value in VALUES:
            if FlatSchema(schema).surely_accepts({"a": value}):
                accepted += 1
                assert Draft202012Validator(schema).is_valid({"a": value}), (schema, value)
    assert accepted > 100
