"""Asking the language model where the reader is unsure. It may only choose among the reader's own
candidates, so it cannot invent an action or a value."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import cycle
from typing import Any

from intent_gate.catalog import Action, Catalog
from intent_gate.config import Decoding, Document
from intent_gate.errors import Failure
from intent_gate.models import CallBudget, Completer, Message, Model, OptionScorer, Question
from intent_gate.models.questions import Continuations
from intent_gate.propose.json_plan import shape, summary

SOURCE = files(__package__).joinpath("prompts/doubts.yaml").read_bytes()
MODEL_WEIGHT = 0.5
"""The power to which the model's probabilities are raised when it joins the reader."""


class Doubts:
    """One utterance's use of the model."""

    def __init__(self, model: Model, decoding: Decoding, budget: CallBudget) -> None:
        self.tokens = 0
        """How many choices the model made, and tokens it wrote."""
        self._model = model
        self._decoding = decoding
        self._budget = budget

    @property
    def can_write(self) -> bool:
        return self._model.can(Completer)

    def action(self, catalog: Catalog, text: str, chances: Mapping[str, float]) -> str:
        options = {name: summary(catalog[name]) for name in catalog if name in chances}
        state = _request(text)
        listed = "\n".join([*(f"{name}: {about}" for name, about in options.items()), state])
        scores = self._scores(_question("action", state, options, listed))
        return max(chances, key=lambda name: chances[name] * scores[name] ** MODEL_WEIGHT)

    def value(
        self, action: Action, name: str, text: str, values: Sequence[str], chances: Sequence[float]
    ) -> int:
        """The index of one of `values`, which are runs of the text's words."""
        state = f"Form: {summary(action)}\n{_request(text)}\nField: {_field(action, name)}"
        shown = [" ".join(value.split()) for value in values]
        scores = self._scores(_question("value", state, dict.fromkeys(shown), state))
        return max(range(len(shown)), key=lambda i: chances[i] * scores[shown[i]] ** MODEL_WEIGHT)

    def written(self, action: Action, names: Sequence[str], text: str) -> dict[str, Any]:
        """Parameters that are composed or have a structure, which no span of words can fill."""
        listed = "; ".join(_field(action, name) for name in names)
        prompt = _prompt("written", f"Form: {summary(action)}\n{_request(text)}\nFields: {listed}")
        wanted = {
            "properties": {name: action.properties[name] for name in names},
            "required": [name for name in names if name in action.composed],
        }
        with self._model.use(self._budget) as backend:
            answer = backend.complete(
                prompt, shape(wanted, action.parameters), self._decoding, self._budget
            )
        self.tokens += answer.tokens
        if answer.cut_off:
            raise Failure("cut_off", "the model ran out of tokens while it wrote a value")
        return dict(json.loads(answer.text))

    def _scores(self, question: Question) -> dict[str, float]:
        if len(question.options) == 1:  # the same words, said twice
            return dict.fromkeys(question.options, 1)
        with self._model.use(self._budget, OptionScorer) as backend:
            scores = backend.score(question, self._budget)
        self.tokens += 1
        return dict(zip(question.options, scores, strict=True))


def warm(model: Model) -> None:
    """Have the prompts' openings read and cached, so that no utterance pays for them."""
    model.warm([_prompt(kind, "") for kind in ("action", "value", "written")], Decoding())


def _question(kind: str, state: str, options: Mapping[str, str | None], turn: str) -> Question:
    """`turn` asks it in the form of the demonstrations."""
    continuations = Continuations(_prompt(kind, turn), [f"{option}\n" for option in options])
    return Question(state, _prompts()[kind]["question"], options, continuations=continuations)


@cache
def _prompts() -> Any:
    return Document.from_bytes(SOURCE, "doubts.yaml").data


def _prompt(kind: str, question: str) -> list[Message]:
    return [*_opening(kind), Message("user", question)]


@cache
def _opening(kind: str) -> list[Message]:
    prompt = _prompts()[kind]
    roles: Iterator[Any] = cycle(("user", "assistant"))
    turns = map(Message, roles, prompt["demonstrations"])
    return [Message("system", prompt["instructions"]), *turns]


def _request(text: str) -> str:
    return f"Request: {' '.join(text.split())}"


def _field(action: Action, name: str) -> str:
    schema = action.properties[name]
    about = ", ".join(map(str, schema.get("enum", ())[:12])) or schema.get("description", "")
    return f"{name} ({' '.join(str(about).split())[:100]})" if about else name
