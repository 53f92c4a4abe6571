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
