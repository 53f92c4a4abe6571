"""What to say aloud of a decision and of its outcome. `messages` has the exact, written form."""

import re
from collections.abc import Sequence
from datetime import datetime

from intent_gate import messages
from intent_gate.catalog import Catalog
from intent_gate.decision import Decision, Step
from intent_gate.language import questions, wording
from intent_gate.language.commands import command
from intent_gate.language.saying import listed
from intent_gate.text import name_words, printable, words

_MAX_ABILITIES = 8
_OUTCOMES = {
    "done": "Done: {}.",
    "failed": "I couldn't {}.",
    "skipped": "I didn't {}.",
    "unknown": "I can't tell whether I managed to {}.",
}
_ENDINGS = {
    "done": "That is done: {}.",
    "rejected": "That was turned down: {}.",
    "expired": "That timed out: {}.",
}
CONFIDENT = 0.85
"""The confidence below which a question for a value also says what it is for."""


def question(decision: Decision, catalog: Catalog, now: datetime) -> str:
    """The one thing to ask, or to tell, about a decision. `now` is in the person's zone."""
    steps = decision.steps
    if not steps or decision.verdict in ("no_action", "failed"):
        return decision.message
    if any(step.action not in catalog for step in steps):  # the catalog has changed since
        return decision.message
    # What the message holds beside the gate's own sentence is a rule's words.
    written = messages.sentence(decision.verdict, steps, catalog)
    if decision.verdict == "deny":
        denied = next(step for step in steps if step.verdict == "deny")
        own = f"I'm not allowed to {phrase(denied, catalog, now)}."
        return own if decision.message == written else decision.message
    parts = printable(listed(decision.unheeded))
    warning = parts and f"I can't do the part: {parts}. "
    if incomplete := next((step for step in steps if step.missing), None):
        is_unsure = decision.confidence is not None and decision.confidence < CONFIDENT
        return warning + _ask(incomplete, catalog, now, says_why=len(steps) > 1 or is_unsure)

    plan = _plan(steps, catalog, now)
    if warning:
        return f"{warning}{_capital(plan)} anyway?"
    if decision.verdict == "clarify":
        return decision.message
    rule = decision.message.removesuffix(written) if decision.message.endswith(written) else ""
    return rule + (f"{_capital(plan)}?" if decision.verdict == "confirm" else f"I'll {plan}.")


def abilities(catalog: Catalog) -> str:
    """The answer to "what can you do?"."""
    named = [command(name, action.description) for name, action in catalog.items()]
    if len(named) > _MAX_ABILITIES:
        named[_MAX_ABILITIES - 1 :] = [f"do {len(named) - _MAX_ABILITIES + 1} other things"]
    return printable(f"I can {listed(named)}.")


def still_waiting(decisions: Sequence[Decision], catalog: Catalog, now: datetime) -> str:
    plans = "; ".join(_plan(decision.steps, catalog, now) for decision in decisions)
    return f"Still waiting for approval: {plans}."


def ending(steps: Sequence[Step], state: str, catalog: Catalog, now: datetime) -> str | None:
    """What became of a plan. None while it is open, and for a look-up, which is better repeated."""
    if state not in _ENDINGS or all(step.risk == "read" for step in steps):
        return None
    return _ENDINGS[state].format(_plan(steps, catalog, now))


def words_for(steps: Sequence[Step], catalog: Catalog, now: datetime) -> set[str]:
    """The words by which a person might name a plan: "Sam's booking"."""
    named = [word for step in steps for word in name_words(step.action)]
    stems = {*named, *(word.removesuffix("e") for word in named)}
    nouns = (stem + ending for stem in stems for ending in ("", "ing", "ment", "er", "ation"))
    return {*nouns, *words(_plan(steps, catalog, now))}


def report(steps: Sequence[Step], statuses: Sequence[str], catalog: Catalog, now: datetime) -> str:
    """What came of each step. A handler's error is left out: it is not written for the person."""
    pairs = list(zip(steps, statuses, strict=True))
    return " ".join(
        sentence.format(_plan(such, catalog, now))
        for status, sentence in _OUTCOMES.items()
        if (such := [step for step, its in pairs if its == status])
    )


def phrase(step: Step, catalog: Catalog, now: datetime) -> str:
    """A step as a command, with every value that its handler will receive."""
    if (action := catalog.get(step.action)) is None:
        return wording.phrase(step.action, "", {}, step.arguments, now)
    return wording.phrase(
        step.action, action.description, action.properties, step.arguments, now, action.says or ""
    )


def _plan(steps: Sequence[Step], catalog: Catalog, now: datetime) -> str:
    """Without the mark that a message may end in, since the sentence has its own."""
    said = ", then ".join(phrase(step, catalog, now) for step in steps)
    return re.sub(r"(?<=\w\w\w)[.?!]$", "", said)


def _ask(step: Step, catalog: Catalog, now: datetime, *, says_why: bool) -> str:
    """One parameter at a time, beginning with one that the person has tried to give."""
    name = next((name for name in step.missing if name in step.questions), step.missing[0])
    action = catalog[step.action]
    asked = step.questions.get(name) or questions.ask(
        step.action, action.description, name, action.properties.get(name, {})
    )
    return printable(f"To {phrase(step, catalog, now)}: {asked}" if says_why else asked)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
