"""Asking the language model whether an action does what was asked: it knows a cab from a bus."""

from functools import cache
from importlib.resources import files
from math import log

from intent_gate.config import Document
from intent_gate.models import CallBudget, Message, Model, OptionScorer, Question
from intent_gate.models.questions import Continuations
from intent_gate.text import brief

SOURCE = files(__package__).joinpath("prompts/serves.yaml").read_bytes()


def serving_score(model: Model, about: str, text: str, budget: CallBudget) -> float:
    """The log-odds of a yes. Each model has a bias of its own, which its probe corrects."""
    messages = prompt(about, text)
    answers = Continuations(messages, ["yes\n", "no\n"])
    options = {"yes": None, "no": None}
    question = Question(messages[-1].content, messages[0].content, options, continuations=answers)
    with model.use(budget, OptionScorer) as backend:
        yes, no = backend.score(question, budget)
    return log((yes + 1e-9) / (no + 1e-9))


def prompt(about: str, text: str) -> list[Message]:
    return [*_opening(), _turn(about, text)]


@cache
def _opening() -> list[Message]:
    written = Document.from_bytes(SOURCE, "serves.yaml").data
    messages = [Message("system", written["instructions"])]
    for about, text, answer in written["demonstrations"]:
        messages += [_turn(about, text), Message("assistant", f"{answer}\n")]
    return messages


def _turn(about: str, text: str) -> Message:
    return Message("user", f"Tool: {brief(about)}\nRequest: {' '.join(text.split())}")
