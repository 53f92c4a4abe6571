import asyncio

import pytest

from intent_gate.errors import UsageError
from intent_gate.testing import calls

LIGHTS = calls(("lights.set", {"change": "off"}))


def test_a_wrapped_planner_takes_the_utterance_under_its_own_name(make_gate):
    def planner(utterance, loud=False):
        assert (utterance, loud) == ("lights off", True)
        return LIGHTS

    async def aplanner(utterance, loud=False):
        return planner(utterance, loud)

    gate = make_gate(store=None)
    assert gate.wrap(planner)(utterance="lights off", loud=True).verdict == "confirm"
    assert asyncio.run(gate.wrap(aplanner)(utterance="lights off", loud=True)).verdict == "confirm"
    with pytest.raises(UsageError):
        gate.wrap(planner)(loud=True)


def test_a_handler_need_not_make_context_keyword_only(make_gate, sqlite_url):
    gate = make_gate(store=sqlite_url)
    decision = gate.check(LIGHTS, source="planner.rule", context={"user": "ada"})
    outcome = gate.execute(decision.id, {"lights.set": lambda change, context=None: context})
    assert outcome.steps[0].result == {"user": "ada"}


def test_a_declared_context_that_was_left_out_is_not_the_callers(make_gate, sqlite_url):
    def translate(text: str, context: str = "none"):
        """Translate a text."""
        return context

    gate = make_gate(catalog=[translate], store=sqlite_url)
    plan = calls(("translate", {"text": "hi"}))
    decision = gate.check(plan, source="planner.rule", context={"user": "ada"})
    assert gate.execute(decision.id).steps[0].result == "none"


def test_a_contexts_limit_counts_letters_of_any_script_alike(make_gate, sqlite_url):
    gate, context = make_gate(store=sqlite_url), {"notes": "я" * 11_000}
    decision = gate.check(LIGHTS, source="planner.rule", context=context)
    outcome = gate.execute(decision.id, {"lights.set": lambda change, *, context: context})
    assert outcome.steps[0].result == context
