import json
import textwrap

import pytest

from intent_gate import Catalog, ConfigError
from intent_gate.config import Config

SEND = {"type": "object", "properties": {"to": {"type": "string"}}, "required": ["to"]}
TOOL = {"type": "function", "function": {"name": "send", "description": "Go.", "parameters": SEND}}


@pytest.fixture
def action(write):
    """Load an action whose text starts on line 3, column 5."""

    def load(text):
        body = textwrap.indent(text, "    ")
        return Catalog.load(write("c.yaml", f"actions:\n  a:\n{body}"))["a"]

    return load


def schema(*lines):
    """A parameter `p` whose schema starts on line 6, column 11."""
    return "parameters:\n  properties:\n    p:\n" + "".join(f"      {line}\n" for line in lines)


def test_the_default_catalog_has_21_actions_each_with_examples():
    catalog = Catalog.load(Config().catalog)
    assert len(catalog) == 21
    assert {step.action for case in catalog.cases for step in case.expected} == set(catalog)


def test_an_action_with_no_risk_is_destructive(action):
    assert action("description: x").risk == "destructive"


def test_on_and_off_need_no_quotes(action):
    assert action(schema("enum: [on, off, 22:00]")).properties["p"]["enum"] == [
        "on",
        "off",
        "22:00",
    ]


@pytest.mark.parametrize(
    ("text", "place", "said"),
    [
        (schema("type: number", "maximun: 5"), "7:11", "did you mean `maximum`?"),
        (schema("type: number", "max: 5"), "7:11", "did you mean `maximum`?"),
        (schema("Type: number"), "6:11", "did you mean `type`?"),
        (schema("type: str"), "6:17", "did you mean `string`?"),
        (schema("type: [string, null]"), "6:17", 'write "null" in quotes'),
        (schema("type: number", "maximum: 1,000"), "7:20", "is not of type 'number'"),
        (schema("type: string", "required: true"), "7:21", "beside `properties`"),
        (schema("pattern: '('"), "6:20", "not valid JSON Schema"),
        (schema("type: string", "enum: [a, 2]"), "7:21", "put it in quotes"),
        (schema("items:", "  anyOf:", "    - minLenght: 1"), "8:17", "`minLength`"),
        (schema("$ref: other.json"), "6:17", "nothing is fetched"),
        (schema("$ref: '#/$defs/none'"), "6:17", "points at no schema"),
        (schema("allOf: [$ref: '#/properties/p']"), "6:25", "leads back to itself"),
        ("parameters:\n  properties:\n    p: string", "5:12", "`p: {type: string}`"),
        ("parameters:\n  room: {type: string}", "4:7", "list parameters under `properties`"),
        ("parameters: {type: array}", "3:24", "must have `type: object`"),
        ("parameters: {$schema: [1]}", "3:27", "not valid JSON Schema"),
        ("parameters: {properties: [a]}", "3:30", "not valid JSON Schema"),
        (schema("type: string") + "  required:\n    - p\n    - q", "9:11", "unknown parameter `q`"),
        (schema("type: string") + "sensitive: [p, pp]", "7:20", "did you mean `p`?"),
        (schema("type: string") + "destination: q", "7:18", "unknown parameter `q`"),
        ("examples:\n  - a\n  - {text: b, parameters: {q: 1}}", "5:35", "unknown parameter `q`"),
        (schema("enum: [off]") + "examples: [{text: a, parameters: {p: of}}]", "7:42", "`off`?"),
        ("examples:\n  - remind me: buy milk", "4:9", "quote an example"),
        ("examples:\n  - 911", "4:9", "put it in quotes"),
        ("risk: Read", "3:11", "did you mean `read`?"),
    ],
)
def test_a_mistake_is_shown_at_its_own_line(action, text, place, said):
    with pytest.raises(ConfigError) as caught:
        action(text)
    (problem,) = caught.value.problems
    assert problem.where.endswith(f"c.yaml:{place}")
    assert said in str(problem)


def test_annotations_and_parameters_named_like_keywords_are_left_alone(action):
    text = "parameters: {properties: {max: {example: 1, x-maximun: 2, unit: kg}, type: {}}}"
    assert list(action(text).properties) == ["max", "type"]


def test_a_recursive_schema_is_read_through_its_references(action):
    node = {"properties": {"next": {"$ref": "#/$defs/n"}}, "required": ["next"]}
    got = action(f"parameters: {json.dumps({'$ref': '#/$defs/n', '$defs': {'n': node}})}")
    assert (list(got.properties), got.required) == (["next"], ("next",))


@pytest.mark.parametrize("opening", ["additionalProperties: {}", "patternProperties: {q: {}}"])
def test_an_open_schema_may_name_what_it_does_not_declare(action, opening):
    assert action(f"parameters: {{{opening}}}\nsensitive: q").sensitive == ("q",)


@pytest.mark.parametrize("name", ["none", "None", "two words", "a*"])
def test_a_name_that_a_policy_could_not_use_is_refused(write, name):
    with pytest.raises(ConfigError, match=r"c\.yaml:1:11"):
        Catalog.load(write("c.yaml", f"actions: {{{name}: {{}}}}"))


def test_examples_change_the_cases_and_not_the_digest(write):
    write("more.jsonl", '{"text": "hm", "expected": []}')
    keys = {"parameters": SEND, "examples": ["go", {"text": "send it", "parameters": {}}]}
    file = {"datasets": ["more.jsonl"], "actions": {"send": keys}}
    taught = Catalog.load(write("c.json", json.dumps(file)))
    labels = [[step.parameters for step in case.expected] for case in taught.cases]
    assert labels == [[{}], [{"to": None}], []]
    assert taught.digest == Catalog.from_tools([{"name": "send", "parameters": SEND}]).digest
    assert taught.digest != Catalog.from_tools([{"name": "send"}]).digest


@pytest.mark.parametrize(
    "tool", [TOOL, TOOL["function"], {"name": "send", "description": "Go.", "inputSchema": SEND}]
)
def test_tools_are_imported_and_can_be_given_a_risk_and_examples(tool):
    send = Catalog.from_tools([tool], {"send": {"risk": "write", "examples": ["go"]}})["send"]
    assert (send.description, send.required, send.risk) == ("Go.", ("to",), "write")
    assert send.examples[0].text == "go"


def test_only_the_users_own_file_may_lower_a_tools_risk(write):
    tools = [TOOL | {"risk": "read"}]
    assert Catalog.from_tools(tools)["send"].risk == "destructive"
    assert Catalog.load(write("tools.json", json.dumps(tools)))["send"].risk == "read"


def test_a_mistake_in_a_file_of_tools_is_shown_at_its_line(write):
    text = json.dumps([TOOL], indent=1).replace('"string"', '"strin"')
    line = text[: text.index("strin")].count("\n") + 1
    with pytest.raises(ConfigError, match=rf"tools\.json:{line}:\d+: unknown type `strin`"):
        Catalog.load(write("tools.json", text))


@pytest.mark.parametrize(
    ("tools", "overrides", "said"),
    [
        ([TOOL, TOOL], None, "two actions are named `send`"),
        ([{"type": "web_search"}], None, "tool 1 has no name"),
        ([{"name": "a", "Parameters": SEND}], None, "did you mean `parameters`?"),
        ([], None, "cannot be empty"),
        ([TOOL], {"sned": {}}, "did you mean `send`?"),
        ([TOOL], {"send": {"risk": "low"}}, "tools: send: `risk` cannot be `low`"),
    ],
)
def test_bad_tools_are_refused(tools, overrides, said):
    with pytest.raises(ConfigError) as caught:
        Catalog.from_tools(tools, overrides)
    assert said in str(caught.value)


def test_changing_a_tool_afterwards_does_not_change_the_catalog():
    tool = json.loads(json.dumps(TOOL))
    catalog = Catalog.from_tools([tool])
    tool["function"]["parameters"]["properties"].clear()
    assert catalog["send"].parameters == SEND
