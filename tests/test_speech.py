from datetime import UTC, datetime

import pytest

from intent_gate import speech
from intent_gate.catalog import Catalog
from intent_gate.errors import ConfigError
from intent_gate.testing import calls

NOW = datetime(2026, 12, 29, 10, 0, tzinfo=UTC)
LIGHTS = ("lights.set", {"change": "off", "room": "kitchen"})
PAY = ("payment.send", {"to": "Ines", "amount": 18})
POLICY = """
version: 1
defaults: {cognitive.intent: confirm}
rules:
  - {id: a, when: {action: weather.get, source: cognitive.intent}, then: allow}
  - {id: b, when: {action: file.delete}, then: deny}
  - {id: c, when: {action: social.post}, then: deny, message: Not from here.}
  - {id: d, when: {action: taxi.book}, then: confirm, message: Taxis cost money.}
"""


@pytest.fixture
def gate(make_gate, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    return make_gate(policy=tmp_path / "policy.yaml")


def test_each_verdict_can_be_spoken(gate):
    for steps, said in [
        ([LIGHTS, PAY], "Turn off the kitchen lights, then send 18 to Ines?"),
        ([("todo.add", {"item": "jam"})], "Add jam to the list?"),
        ([("weather.get", {"location": "Oslo"})], "I'll get the weather in Oslo."),
        ([("file.delete", {"path": "a.txt"})], "I'm not allowed to delete the file a.txt."),
        ([("social.post", {"text": "hi"})], "Not from here."),
        ([("taxi.book", {"destination": "Soho"})], "Taxis cost money. Book a taxi to Soho?"),
        ([("payment.send", {"amount": 18})], "Who should I send it to?"),
        ([LIGHTS, ("payment.send", {"to": "Al"})], "To send money to Al: How much?"),
    ]:
        assert speech.question(gate.check(calls(*steps)), gate.catalog, NOW) == said


def test_unheeded_words_are_named_before_the_question(gate):
    changes = {"verdict": "clarify", "unheeded": ("at midnight",)}
    decision = gate.check(calls(LIGHTS)).model_copy(update=changes)

    assert speech.question(decision, gate.catalog, NOW) == (
        "I can't do the part: at midnight. Turn off the kitchen lights anyway?"
    )


def test_unclear_words_get_their_own_question_first(gate):
    decision = gate.check(calls(("payment.send", {})))
    step = decision.steps[0].model_copy(update={"questions": {"amount": "5 or 6?"}})
    decision = decision.model_copy(update={"steps": (step,)})

    assert speech.question(decision, gate.catalog, NOW) == "5 or 6?"


def test_a_report_tells_what_ran_from_what_did_not(gate):
    steps = gate.check(calls(LIGHTS, PAY, ("news.get", {}))).steps

    assert speech.report(steps, ["done", "failed", "skipped"], gate.catalog, NOW) == (
        "Done: turn off the kitchen lights. I couldn't send 18 to Ines. "
        "I didn't get the latest news."
    )


def call(person: str):
    """Call someone."""


def test_wording_is_no_part_of_what_a_ticket_was_approved_for():
    worded = Catalog.from_functions([call], {"call": {"says": "ring {person}"}})
    assert worded.digest == Catalog.from_functions([call]).digest


@pytest.mark.parametrize(
    ("says", "cause"),
    [
        ("ring {persn}", "unknown parameter `persn`"),
        ("ring {person", "unpaired"),
        ("ring [[{person}]]", "nested"),
        ("ring {person}[ now]", "names no parameter"),
        ("ring\n{person}", "one line"),
    ],
)
def test_a_bad_template_is_refused_when_the_catalog_loads(says, cause):
    with pytest.raises(ConfigError, match=cause):
        Catalog.from_functions([call], {"call": {"says": says}})
