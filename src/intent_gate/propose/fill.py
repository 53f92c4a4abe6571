"""Filling one action's parameters: by the tagger where it is sure, by the model where it is not."""

import json
from collections import defaultdict
from collections.abc import Callable
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

from intent_gate.catalog import Action
from intent_gate.propose.fields import ABSENT, Field, Utterance, fields_of
from intent_gate.propose.tagger import Guess
from intent_gate.propose.whole import shape
from intent_gate.text import words

if TYPE_CHECKING:
    from intent_gate.models.answer import Answer

SURE = 0.7
"""The tagger's probability at which the model is not asked."""
TRUST = 0.5
"""The power to which the model's probabilities are raised when it joins the tagger."""
UNHINTED = 0.02
"""The probability of "none" that leaves out an optional choice of which no word was said."""


class Filler:
    """Writes the form line by line. The model is opened only when a line is in doubt."""

    def __init__(
        self,
        action: Action,
        utterance: Utterance,
        guesses: list[Guess],
        open_answer: Callable[[], "Answer"],
        unsaid: float,
    ) -> None:
        self._unsaid = unsaid
        self._action = action
        self._utterance = utterance
        self._guesses = guesses
        self._open_answer = open_answer
        self._answer: Answer | None = None
        self._settled = ""
        self._taken: frozenset[int] = frozenset()

    def fill(self) -> dict[str, Any]:
        """The parameters that were said."""
        values = {}
        for field in fields_of(self._action):
            self._settled += f"{field.name}:"
            tagged = field.name in self._guesses[0].values
            value = self._tagged(field) if tagged else self._asked(field)
            if self._answer is not None and self._answer.cut_off:
                break
            if value is not None:
                values[field.name] = value
                if field.kind in ("quoted", "number") and (
                    span := self._utterance.span_of(value, self._taken)
                ):
                    self._taken |= set(range(span[0], span[1] + 1))
        return values

    def _model(self) -> "Answer":
        self._answer = self._answer or self._open_answer()
        self._answer.say(self._settled)
        self._settled = ""
        return self._answer

    def _tagged(self, field: Field) -> Any:
        chances: dict[str, float] = defaultdict(float)
        for guess in self._guesses:
            chances[_line(field, guess.values[field.name])] += guess.probability + 1e-12
        best = max(chances, key=lambda line: chances[line])
        if chances[best] >= SURE * sum(chances.values()):
            self._settled += best
        else:
            rivals = {line: p for line, p in chances.items() if p >= chances[best] / 10}
            best = self._model().choose(rivals, TRUST)
        self._guesses = [g for g in self._guesses if _line(field, g.values[field.name]) == best]
        return self._guesses[0].values[field.name]

    def _asked(self, field: Field) -> Any:
        numbers = [n for span, n in self._utterance.numbers().items() if span[0] not in self._taken]
        nothing_left = {"number": not numbers, "quoted": not self._free_stretches()}
        guessing = field.kind == "option" and field.name not in self._action.required
        bar = UNHINTED if guessing and not self._utterance.hints_at(field) else self._unsaid
        if nothing_left.get(field.kind) or self._model().chance_of(f" {ABSENT}") >= bar:
            self._settled += _line(field, None)
            return None
        model = self._model()
        if field.kind in ("option", "number"):
            values = field.options if field.kind == "option" else numbers
            lines = {_line(field, value): value for value in values}
            return lines[model.choose(dict.fromkeys(lines, 1))]
        if field.kind == "composed":
            return model.write(r"start: / [^\s][^\n]*\n/").strip()
        if field.kind == "json":
            from intent_gate.models.llama import json_rule

            rule = json_rule(shape(field.schema, self._action.parameters, depth=1))
            written = model.write(f'start: " " value "\\n"\nvalue: {rule}')
            return None if model.cut_off else json.loads(written)
        span = self._utterance.span_of(model.write(self._span_grammar()), self._taken)
        value = span and self._utterance.quote(span)
        return None if value and words(value) == words(field.name) else value  # "my account"

    def _free_stretches(self) -> list[list[str]]:
        """The stretches that no parameter has taken, as words and the gaps between them."""
        text, stretches = self._utterance.text, []
        numbered = enumerate(self._utterance.tokens)
        for taken, run in groupby(numbered, key=lambda pair: pair[0] in self._taken):
            if not taken:
                cuts = [cut for _, token in run for cut in (token.start, token.end)]
                stretches.append([text[a:b] for a, b in pairwise(cuts) if a < b])
        return stretches

    def _span_grammar(self) -> str:
        """Any run of free words. The automaton for it grows in step with the utterance."""
        stretches = self._free_stretches()
        rules = [
            f"S{index}: %regex {json.dumps({'substring_chunks': chunks}, ensure_ascii=False)}"
            for index, chunks in enumerate(stretches)
        ]
        any_stretch = " | ".join(f"S{index}" for index in range(len(stretches)))
        value = rf'VALUE: " " (({any_stretch}) & /[^ ](.*[^ ])?/) "\n"'
        return "\n".join(["start: VALUE", value, *rules])


def _line(field: Field, value: Any) -> str:
    return f" {field.spell(value)}\n"
