"""The dialogue of `review`: one key for most utterances, and a short form for the rest."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from textwrap import wrap
from typing import Any

import typer

from intent_gate.catalog import Catalog, Expected
from intent_gate.cli.common import say
from intent_gate.errors import Failure, suggest
from intent_gate.evaluation.offers import Offers
from intent_gate.evaluation.review import Candidate, Labels
from intent_gate.text import printable
from intent_gate.validation import Validator

_NO_ACTION = {"t": "conversation", "u": "unsupported"}
_KEYS = "[t]alk  [u]nsupported request  [a]ction  [s]kip  [b]ack  [q]uit"


class Labeller:
    def __init__(self, catalog: Catalog, validator: Validator, labels: Labels) -> None:
        self._catalog, self._offers, self._labels = catalog, Offers(catalog, validator), labels

    def walk(self, candidates: Sequence[Candidate]) -> None:
        position = 0
        while position < len(candidates):
            candidate = candidates[position]
            say()
            say(f"{position + 1}/{len(candidates)} {candidate.kind}: {candidate.text}")
            plans = self._show(candidate)
            accept = f"[{'/'.join(plans)}] is right  " if plans else ""
            key = _key(f"{accept}{_KEYS} > ")
            if key == "q":
                return
            if key == "b" and position:
                self._labels.undo()
                position -= 1
            elif self._record(candidate, key, plans):
                position += 1

    def _record(self, candidate: Candidate, key: str, plans: Mapping[str, list[Expected]]) -> bool:
        if key == "s":
            self._labels.skip(candidate)
        elif key in _NO_ACTION:
            self._labels.add(candidate, _NO_ACTION[key])
        elif steps := self._ask_plan(plans.values()) if key == "a" else plans.get(key):
            self._labels.add(candidate, "command", steps)
        else:
            if key not in ("a", "b"):
                say("  That is not one of the keys.")
            return False
        return True

    def _show(self, candidate: Candidate) -> dict[str, list[Expected]]:
        """Print what was made of an utterance. Gives the plans that one key can accept."""
        entry = candidate.entry
        sure = "" if entry.confidence is None else f", confidence {entry.confidence:.0%}"
        say(f"  {entry.verdict} ({entry.reason}{sure})")
        plans: dict[str, list[Expected]] = {}
        for number, offer in enumerate(self._offers.of(candidate), 1):
            plans[str(number)] = offer.plan
            say(f"  {number}. {offer.whose}: {' + '.join(map(_spelt, offer.plan, offer.given))}")
        return plans

    def _ask_plan(self, offered: Iterable[list[Expected]]) -> list[Expected]:
        names = list(self._catalog)
        for line in wrap("  ".join(f"{n}:{name}" for n, name in enumerate(names, 1)), 96):
            say(f"  {line}")
        known = {step.action: step.parameters for plan in offered for step in plan}
        while answer := _line("  action (number or part of a name; + joins steps) > "):
            actions = [_action(word.strip(), names) for word in answer.split("+")]
            if all(actions):
                say("  Enter takes what is in brackets; - is not said; ? is not to be scored.")
                return [self._ask_step(name, known.get(name, {})) for name in actions if name]
        return []

    def _ask_step(self, name: str, guesses: Mapping[str, Any]) -> Expected:
        action = self._catalog[name]
        labels: dict[str, Any] = {}
        for parameter, schema in action.properties.items():
            guess = guesses.get(parameter)
            default = guess if guess is not None else "?" if parameter in action.composed else "-"
            choices = f" ({', '.join(map(str, schema['enum']))})" if "enum" in schema else ""
            while (
                value := _line(f"  {name} {parameter}{choices} [{default}] > ") or default
            ) != "?":
                said = {k: v for k, v in labels.items() if v is not None}
                said |= {} if value == "-" else {parameter: value}
                try:
                    labels[parameter] = self._offers.valid(name, said).get(parameter)
                    break
                except Failure as failure:
                    say(f"  {failure.detail}")
        return Expected(action=name, parameters=labels)


def _action(word: str, names: list[str]) -> str | None:
    numbered = {str(n): name for n, name in enumerate(names, 1)} | {name: name for name in names}
    found = (
        [numbered[word]] if word in numbered else [n for n in names if word.lower() in n.lower()]
    )
    if word and len(found) == 1:
        return found[0]
    hint = f"it could be {', '.join(found)}" if found else suggest(word, names)
    say(f"  `{word}` does not name one action" + (f"; {hint}" if hint else ""))
    return None


def _spelt(label: Expected, given: Mapping[str, Any]) -> str:
    """The whole call, since a key calls all of it right."""
    values = (
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        + ("" if name in label.parameters else " [composed: not scored]")
        for name, value in given.items()
    )
    return f"{label.action}({', '.join(values)})"


def _key(prompt: str) -> str:
    """One key press on a terminal, and one line from a pipe."""
    if not sys.stdin.isatty():
        return _line(prompt).lower()
    typer.echo(prompt, nl=False)
    say(key := typer.getchar())
    return key.lower()


def _line(prompt: str) -> str:
    answer = input(printable(prompt)).strip()
    if not sys.stdin.isatty():
        say(answer)
    return answer
