import pytest

from intent_gate import Catalog, ConfigError
from intent_gate.catalog import read_cases

PROPERTIES = {"to": {"type": "string"}, "km": {"type": "number"}}
CATALOG = Catalog.from_tools([{"name": "go", "parameters": {"properties": PROPERTIES}}])
GO = '{"id": 1, "text": "café\u2028", "expected": [{"action": "go", "parameters": {"to": null}}]}'
TALK = '{"text": "hm", "expected": [], "category": "talk", "my_note": 1}'


@pytest.mark.parametrize(
    "content",
    [
        f"{GO}\n{TALK}",
        f"\ufeff{GO}\r\n{TALK}\r\n",
        f"\n \t\n\t{GO} \n\n{TALK}\n\n",
        f"{GO}\r{TALK}",
    ],
)
def test_a_dataset_reads_the_same_however_it_was_saved(write, content):
    go, talk = read_cases(write("d.jsonl", content), CATALOG)
    assert (go.id, go.text, go.expected[0].parameters) == ("1", "café\u2028", {"to": None})
    assert (talk.expected, talk.category) == ((), "talk")


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ('{"text": "a"}', "`expected` is missing"),
        ('{"text": "a", "expected": null}', "`expected` should be a list"),
        ('{"text": "a", "expected": [], "Category": "b"}', "did you mean `category`?"),
        ('{"text": "a", "text": "b", "expected": []}', "duplicate key `text`"),
        (GO, "duplicate id `1`"),
        (GO.replace('"go"', '"Go"'), "did you mean `go`?"),
        (GO.replace('"to"', '"too"'), "`go` has no parameter `too`"),
        (GO.replace("parameters", "params"), "did you mean `parameters`?"),
        (GO.replace("null", "NaN"), "not a finite number"),
        (GO.replace("null", "1e999"), "not a finite number"),
        (GO.replace("null", "7"), "`to` should be text"),
        (GO.replace('"to": null', '"km": "25"'), "its label is the text '25'"),
        (GO[:-1], "not valid JSON"),
        ("[]", "not a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ('{"text": "café"}'.encode("cp1252"), "save the file as UTF-8"),
    ],
)
def test_a_bad_row_is_named_with_its_line(write, row, said):
    content = f"{GO}\n\n".encode() + (row if isinstance(row, bytes) else row.encode())
    with pytest.raises(ConfigError, match=r"d\.jsonl:3") as caught:
        read_cases(write("d.jsonl", content), CATALOG)
    assert said in str(caught.value)


def test_a_category_is_one_whatever_its_case_and_spaces(write):
    cases = read_cases(write("d.jsonl", f"{TALK}\n{TALK.replace('talk', ' Talk')}"), CATALOG)
    assert [case.category for case in cases] == ["talk", "talk"]


def test_a_catalogs_dataset_cannot_be_empty(write):
    write("d.jsonl", "\n")
    catalog = Catalog.load(write("c.yaml", "{actions: {go: {}}, datasets: [d.jsonl]}"))
    with pytest.raises(ConfigError, match="has no cases"):
        len(catalog.cases)


def test_all_bad_rows_are_reported_together(write):
    with pytest.raises(ConfigError) as caught:
        read_cases(write("d.jsonl", f'{{"text": "a"}}\n{TALK}\n{{"expected": []}}'), CATALOG)
    assert [problem.where[-2:] for problem in caught.value.problems] == [":1", ":3"]


SHEET = 'text,action,parameters\n"to the café, ""now""",go,"{""km"": 2.5}"\nhm,,\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.csv", SHEET),
        ("D.CSV", "\ufeff" + SHEET.replace("\n", "\r\n")),
        ("d.csv", SHEET.replace("\n", "\r")),
        ("d.csv", "My cases,,\n,,\n" + SHEET + ",,\n\n"),
        ("d.csv", SHEET.replace("text,action", " Text , ACTION").replace("hm,,", "hm , None")),
        (
            "d.csv",
            'sep=;\n"action";"text";parameters;;\ngo;"to the café, ""now""";{"km": 2.5}\n;hm',
        ),
        ("d.txt", 'n\ttext\taction\tparameters\n1\tto the café, "now"\tgo\t{"km": 2.5}\n2\thm\n'),
    ],
)
def test_csv_reads_the_same_however_it_was_saved(write, name, content):
    go, talk = read_cases(write(name, content), CATALOG)
    (step,) = go.expected
    assert (go.text, step.action, step.parameters) == ('to the café, "now"', "go", {"km": 2.5})
    assert (talk.text, talk.expected, talk.id, talk.category) == ("hm", (), None, None)


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("a,Go", "did you mean `go`?"),
        (",go", "`text` is empty"),
        ("well, then, off, we,go", "more cells than the header"),
        ('"cut off,go', "not valid CSV"),
        ("a,go,km=2", "write `parameters` as one JSON object"),
        ('a,go,{"km": "2"}', "its label is the text '2'"),
        ('a,,{"km": 2}', "has `parameters`, but no `action`"),
        ("a,go,,7", "duplicate id `7`"),
        ("café,go".encode("cp1252"), "CSV UTF-8"),
        ("to [Oslo](city),go", "Rasa's `[value](slot)` markup"),
        ('to [Oslo]{"entity": "to"},go,{"to": "Oslo"}', "Rasa's `[value](slot)` markup"),
    ],
)
def test_a_bad_csv_row_is_named_with_its_line(write, row, said):
    start = b'text,action,parameters,id\n"two\nlines",go,,7\n'
    with pytest.raises(ConfigError, match=r"d\.csv:4") as caught:
        read_cases(write("d.csv", start + (row if type(row) is bytes else row.encode())), CATALOG)
    assert said in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("nlu.yml", 'version: "3.1"\nnlu:\n- intent: go\n  examples: |\n    - off\n', "Rasa's"),
        ("nlu.md", "## intent:go\n- off we go\n", "Rasa's"),
        ("nlu.json", '{\n  "rasa_nlu_data": {"common_examples": []}\n}', "Rasa's"),
        ("d.jsonl", '{"text": "to [Oslo](to)", "expected": [{"action": "go"}]}', "Rasa's"),
        ("d.xlsx", b"PK\x03\x04\x14\x00\xff", "save it as CSV"),
        ("d.jsonl", SHEET, "ends in .csv"),
        ("d.csv", "utterance,intent\na,go\n", "no header has `text` and `action`"),
        ("d.csv", "text,action,Action\na,go,go\n", "two columns are named `action`"),
    ],
)
def test_a_file_of_another_kind_is_named(write, name, content, said):
    with pytest.raises(ConfigError) as caught:
        read_cases(write(name, content), CATALOG)
    assert said in str(caught.value)


def test_a_markdown_link_is_not_taken_for_markup(write):
    rows = "text,action\nto [the map](https://example.com/a),go\nsee [this](readme),\n"
    assert len(read_cases(write("d.csv", rows), CATALOG)) == 2


def test_a_catalog_takes_its_examples_from_csv(write):
    write("d.csv", "text,action,category\noff we go,go,command\n")
    (case,) = Catalog.load(write("c.yaml", "{actions: {go: {}}, datasets: [d.csv]}")).cases
    assert (case.text, case.expected[0].action, case.category) == ("off we go", "go", "command")
