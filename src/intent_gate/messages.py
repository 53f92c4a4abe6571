"""The sentences that a person sees or hears. They are made from the steps, never by the model."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from intent_gate.catalog import Catalog
from intent_gate.decision import Step, Verdict
from intent_gate.text import printable

ABSTENTIONS = {
    "conversation": "Nothing was asked for.",
    "unsupported": "That is not something I can do.",
    "empty_utterance": "Nothing was said.",
    "other_language": "Sorry, I only understand English.",
    "nothing_to_refer_to": "I do not know what that refers to. What would you like me to do?",
    "empty_plan": "There is nothing to do.",
}
_JSON = json.JSONEncoder(ensure_ascii=False)


def failure(detail: str) -> str:
    return printable(f"Nothing was done: {detail.rstrip('.'):.300}.")


def sentence(
    verdict: Verdict, steps: Sequence[Step], catalog: Catalog, unheeded: Sequence[str] = ()
) -> str:
    """What to say of a judged plan. Every argument is in it, whole: nothing runs unseen."""
    if verdict == "clarify":
        cannot = [f"I cannot do this part: {', '.join(map(_value, unheeded))}."] * bool(unheeded)
        needs = [need for step in steps for need in _needs(step, catalog)]
        anyway = f"{sentence('confirm', steps, catalog)[:-1]} anyway?"
        return " ".join([*cannot, *(needs or [anyway])])
    if verdict == "deny":
        denied = next(step for step in steps if step.verdict == "deny")
        return f"I am not allowed to {_title(denied, catalog)}."
    plan = ", then ".join(_title(step, catalog) + _parameters(step) for step in steps)
    return f"Shall I {plan}?" if verdict == "confirm" else f"I will {plan}."


def span(seconds: float) -> str:
    """A length of time, in the largest unit that fits it exactly."""
    units = {"day": 86400, "hour": 3600, "minute": 60}
    unit = next((name for name, size in units.items() if seconds % size == 0), "second")
    count = seconds / units.get(unit, 1)
    return f"{count:.10g} {unit}{'' if count == 1 else 's'}"


def _needs(step: Step, catalog: Catalog) -> list[str]:
    unsaid = ", ".join(_name(name) for name in step.missing if name not in step.questions)
    need = [f"To {_title(step, catalog)}, I need to know: {unsaid}."] * bool(unsaid)
    return [*need, *map(printable, step.questions.values())]


def _title(step: Step, catalog: Catalog) -> str:
    return _command(catalog[step.action].description) or f"run {step.action}"


@lru_cache(maxsize=1024)
def _command(description: str) -> str | None:
    """The first sentence of a description, which is written as a command."""
    first = " ".join(description.split()).split(". ")[0].rstrip(".")
    if not first or len(first) > 100:
        return None
    return printable(first[0].lower() + first[1:])


def _parameters(step: Step) -> str:
    pairs = ", ".join(f"{_name(key)}: {_value(value)}" for key, value in step.arguments.items())
    return f" ({pairs})" if pairs else ""


def _name(parameter: str) -> str:
    return printable(parameter.replace("_", " "))


def _value(value: Any) -> str:
    # Quoted and escaped, so that a value cannot pose as another parameter or step.
    return printable(_JSON.encode(value))
