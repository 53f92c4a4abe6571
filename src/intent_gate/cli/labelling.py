"""The dialogue of `review`: one key for most utterances, and a short form for the rest."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from textwrap import wrap
from typing import Any

import typer

from intent_gate.catalog import Catalog, Expected
from intent_gate.cli.common import say
from intent_gate.decision import Step
from intent_gate.errors import Failure, suggest
from intent_gate.evaluation.review import Candidate, Labels
from intent_gate.frozen import thaw
from intent_gate.language.tokens import locate, tokenize
from intent_gate.records import Call
from intent_gate.text import printable
from intent_gate.validation import Validator

_NO_ACTION = {"t": "conversation", "u": "unsupported"}
_KEYS = "[t]alk  [u]nsupported request  [a]ction  [s]kip  [b]ack  [q]uit"


class Labeller:
    def __init__(self, catalog: Catalog, validator: Validator, labels: Labels) -> None:
        self._catalog, self._validator, self._labels = catalog, validator, labels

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
        offers: dict[str, Sequence[Step | Call]] = {"planned": entry.steps or entry.suppressed}
        if entry.shadow and entry.shadow.own:
            offers["the gate's own"] = entry.shadow.own.steps
        plans: dict[str, list[Expected]] = {}
        for whose, calls in offers.items():
            with suppress(Failure):  # it was never valid, or the catalog has changed since
                given = [self._valid(call.action, thaw(dict(call.parameters))) for call in calls]
                plan = [
                    self._label(call.action, values, candidate.text)
                    for call, values in zip(calls, given, strict=True)
                ]
                if plan and plan not in plans.values():
                    plans[key := str(len(plans) + 1)] = plan
                    say(f"  {key}. {whose}: {' + '.join(map(_spelt, plan, given))}")
        return plans

    def _label(self, name: str, given: Mapping[str, Any], text: str) -> Expected:
        """What a model composes has no one right value, unless it only repeats the person."""
        action, tokens = self._catalog[name], tokenize(text)
        labels = {
            parameter: value
            for parameter, value in {**dict.fromkeys(action.properties), **given}.items()
            if parameter not in action.composed or (value and locate(str(value), tokens))
        }
        return Expected(action=name, parameters=labels)

    def _valid(self, action: str, parameters: dict[str, Any]) -> dict[str, Any]:
        (call,), _ = self._validator.validate([Call(action, parameters)], None)
        return dict(thaw(dict(call.parameters)))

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
                    labels[parameter] = self._valid(name, said).get(parameter)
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
