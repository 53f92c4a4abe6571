import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intent_gate import ConfigError
from intent_gate.config import Document


def read(content, name="f.yaml"):
    return Document.from_bytes(
        content if isinstance(content, bytes) else content.encode(), name
    ).data


def refusal(content, name="f.yaml"):
    with pytest.raises(ConfigError) as caught:
        read(content, name)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    ["on", "off", "yes", "NO", "22:00", "2026-01-31", "007", "0x1F", "1_000", ".nan", "1e999"],
)
def test_what_only_looks_typed_stays_text(text):
    assert read(f"{text}: {text}") == {text: text}


def test_numbers_truth_and_null_are_typed_unless_quoted():
    got = read("[1, -2.5, 1e3, true, False, null, ~, '1', \"true\"]")
    assert json.dumps(got) == '[1, -2.5, 1000.0, true, false, null, null, "1", "true"]'


def test_a_merge_yields_to_the_keys_beside_it():
    assert read("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}")["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a: 1\nb: 2\na: 3", "f.yaml:3:1: duplicate key `a`\n  help: it is also on line 1"),
        ("a: 1\n'a': 3", "f.yaml:2:1: duplicate key `a`"),
        ("a: {<<: {x: 1}, <<: {x: 2}}", "duplicate key `<<`"),
        ("a: 1\nstore:\nb: 2", "f.yaml:2:7: `store` has no value"),
        ("a:\n  -\n  - x", "f.yaml:2:4: an empty entry"),
        ("a: {b: The day, as said.}", "quote text that contains a comma"),
        ("a:\n\tb: 1", "indent with spaces"),
        ("```yaml\na: 1\n```", "remove the Markdown fence"),
        ("a:\xa01\nb: 2", "no-break space"),
        ("a: b: c", "quote text that contains `: `"),
        ("a: *.send", "quote a value that starts with `*`"),
        ("a: &a [*a]", "unknown alias `*a`"),
        ("a: !!python/name:os.getcwd x", "YAML tags"),
        ("a: 1\n---\nb: 2", "f.yaml:2:1: a second YAML document"),
        ("? [a]\n: 1", "a key must be plain text"),
        ("# nothing\n", "the file is empty"),
        ("a: 1\nb: café".encode("cp1252"), "save the file as UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(content, said):
    assert said in refusal(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline):
    text = "\na:\tcafé  \n\nb: |\n  one\n  two\n".replace("\n", newline)
    assert read(text.encode(encoding)) == {"a": "café", "b": "one\ntwo\n"}


def test_an_alias_bomb_is_refused():
    lines = ["a0: &a0 [x, x]", *(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]" for n in range(1, 30))]
    assert "counting aliases in full" in refusal("\n".join(lines))


@pytest.mark.parametrize("long", ["x" * 100_000, "{" + "x" * 1000 + ": 1}"], ids=["value", "key"])
def test_aliases_cannot_multiply_long_text(long):
    assert "counting aliases in full" in refusal(f"a: &a {long}\nb: [{'*a,' * 20_000}]")


def test_deep_nesting_is_refused_even_when_built_from_aliases():
    assert "nested more than 64" in refusal("[" * 65 + "1" + "]" * 65)
    assert "nest" in refusal("[" * 1_000_000)
    lines = ["a0: &a0 [x]", *(f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 100))]
    assert "nested more than 64" in refusal("\n".join(lines))


def test_an_oversized_file_is_refused(write):
    with pytest.raises(ConfigError, match="larger than the limit of 4 MB"):
        Document.load(write("big.yaml", b"#" * (4 * 2**20 + 1)))


@pytest.mark.parametrize("content", ['[\n// note\n"a"]', "[NaN]", "{a: 1}", '["a" "b"]'])
def test_json_with_a_comment_or_a_bare_word_is_refused(content):
    assert "not valid JSON" in refusal(content, "f.json")


TEXT = st.text(st.characters(codec="utf-8"), max_size=8) | st.sampled_from(["<<", "\\😀", "\x85"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(JSON, st.sampled_from([None, 2, "\t"]))
def test_json_reads_as_json_does(value, indent):
    assert read(json.dumps(value, indent=indent), "f.json") == value


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*"a1 \n\t:-[]{},&*!|>'\"#?%\\\0é", ": ", "<<", "---"])))
def test_any_text_is_read_or_refused_with_its_file(pieces):
    try:
        json.dumps(read("".join(pieces)), allow_nan=False)
    except ConfigError as error:
        assert error.problems[0].where.startswith("f.yaml")  # noqa: PT017
