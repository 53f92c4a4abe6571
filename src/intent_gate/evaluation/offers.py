"""The plans that a person can accept as a label, and the label that a call makes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from intent_gate.catalog import Catalog, Expected
from intent_gate.decision import Step
from intent_gate.errors import Failure
from intent_gate.evaluation.review import Candidate
from intent_gate.frozen import thaw
from intent_gate.language.tokens import locate, tokenize
from intent_gate.records import Call
from intent_gate.validation import Validator


@dataclass(frozen=True, slots=True)
class Offer:
    whose: str
    plan: list[Expected]
    given: list[dict[str, Any]]
    """All of each step's values, with those that its label leaves out."""


class Offers:
    def __init__(self, catalog: Catalog, validator: Validator) -> None:
        self._catalog, self._validator = catalog, validator

    def of(self, candidate: Candidate) -> list[Offer]:
        """The distinct, valid plans that were made of an utterance."""
        entry = candidate.entry
        made: dict[str, Sequence[Step | Call]] = {"planned": entry.steps or entry.suppressed}
        if entry.shadow and entry.shadow.own:
            made["the gate's own"] = entry.shadow.own.steps
        offers: list[Offer] = []
        for whose, calls in made.items():
            with suppress(Failure):  # it was never valid, or the catalog has changed since
                given = [self.valid(call.action, thaw(dict(call.parameters))) for call in calls]
                plan = [
                    self.label(call.action, values, candidate.text)
                    for call, values in zip(calls, given, strict=True)
                ]
                if plan and all(plan != offer.plan for offer in offers):
                    offers.append(Offer(whose, plan, given))
        return offers

    def label(self, name: str, given: Mapping[str, Any], text: str) -> Expected:
        """What a model composes has no one right value, unless it only repeats the person."""
        action, tokens = self._catalog[name], tokenize(text)
        labels = {
            parameter: value
            for parameter, value in {**dict.fromkeys(action.properties), **given}.items()
            if parameter not in action.composed or (value and locate(str(value), tokens))
        }
        return Expected(action=name, parameters=labels)

    def valid(self, action: str, parameters: dict[str, Any]) -> dict[str, Any]:
        """The parameters as the validator leaves them. Raises Failure."""
        (call,), _ = self._validator.validate([Call(action, parameters)], None)
        return dict(thaw(dict(call.parameters)))
