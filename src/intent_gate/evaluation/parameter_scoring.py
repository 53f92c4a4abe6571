"""Comparing a decision's parameters with a case's labels."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any
from unicodedata import normalize

from pydantic import TypeAdapter, ValidationError

from intent_gate.catalog import Action, Case, Catalog
from intent_gate.decision import Decision
from intent_gate.evaluation.results import ParameterMark

_PREPOSITIONS = frozenset({"at", "for", "from", "in", "on", "to"})
_DETERMINERS = frozenset({"a", "an", "my", "the"})
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_TYPED: dict[str, TypeAdapter[Any]] = {
    "time": TypeAdapter(time),
    "date-time": TypeAdapter(datetime),
    "duration": TypeAdapter(timedelta),
}

# The scorer reads values by rules of its own. Were it to share the gate's tokenizer, a fault
# there would be on both sides of the comparison, and so go unseen.
_QUOTES = "\"'“”«»‘¿¡"
_FINAL_PUNCTUATION = re.compile(r"(?<=[^./\\,;:!?…])[.,;:!?…。、！？]+$")
_HYPHENATED = re.compile(r"[^\W\d_]+(-[^\W\d_]+)+")
_CLOCK = re.compile(r"^(\d\d?):(?=[0-5]\d([ap]\.?m)?$)")
_PATH_OR_URL = re.compile(r"(\.{0,2}|~|\w+:/)/")


def same_value(got: object, wanted: object) -> bool:
    """Equality, except that "In the Kitchen." says the same as "kitchen"."""
    if isinstance(got, str) and isinstance(wanted, str):
        return _same_text(got, wanted)
    if isinstance(got, list | tuple) and isinstance(wanted, list | tuple):
        return len(got) == len(wanted) and all(map(same_value, got, wanted))
    if isinstance(got, dict) and isinstance(wanted, dict):
        return got.keys() == wanted.keys() and all(same_value(got[k], wanted[k]) for k in got)
    return got == wanted and isinstance(got, bool) == isinstance(wanted, bool)


def mark_parameters(case: Case, decision: Decision, catalog: Catalog) -> Iterator[ParameterMark]:
    if [step.action for step in decision.steps] != [step.action for step in case.expected]:
        return
    for number, (step, expected) in enumerate(zip(decision.steps, case.expected, strict=True)):
        action = catalog[step.action]
        for name, wanted in expected.parameters.items():
            yield ParameterMark(
                step=number,
                action=step.action,
                name=name,
                type=_type(action, name, wanted),
                said=wanted is not None,
                destination=name in action.destination,
                right=_is_right(step.parameters.get(name), wanted, action.properties.get(name, {})),
            )


def parameter_types(case: Case, catalog: Catalog) -> list[str]:
    return sorted(
        {
            _type(catalog[step.action], name, value)
            for step in case.expected
            for name, value in step.parameters.items()
            if value is not None
        }
    )


def _is_right(got: object, wanted: object, schema: Mapping[str, Any]) -> bool:
    choices = schema.get("enum", ())
    if got != wanted and got in choices and wanted in choices:
        return False  # the catalog tells them apart, however alike they look
    if (typed := _TYPED.get(schema.get("format", ""))) and isinstance(wanted, str):
        with suppress(ValidationError):
            return _same_moment(typed.validate_python(got), typed.validate_python(wanted))
    return same_value(got, wanted)


def _same_moment(got: Any, wanted: Any) -> bool:
    """A label needs no seconds, and without an offset it means the clock on the wall."""
    if isinstance(wanted, time | datetime) and wanted.tzinfo is None:
        got = got.replace(tzinfo=None)
    return bool(got == wanted)


def _same_text(got: str, wanted: str) -> bool:
    """A preposition may be left out, but "from Anna" is not "to Anna"."""
    (before, words), (wanted_before, wanted_words) = _read(got), _read(wanted)
    return words == wanted_words and (before <= wanted_before or wanted_before <= before)


def _read(value: str) -> tuple[set[str], list[str]]:
    """The prepositions that a value opens with, and its other words."""
    words = [word for chunk in normalize("NFC", value).split() for word in _words(chunk)]
    if not words:
        return set(), [value]  # a blank is not the empty string
    words[-1] = words[-1].removesuffix("'s")
    opening = set()
    # The last word stays whatever it is: "on" is a value of its own.
    while len(words) > 1 and words[0] in _PREPOSITIONS | _DETERMINERS:
        opening.add(words.pop(0))
    return opening - _DETERMINERS, words


def _words(chunk: str) -> list[str]:
    """Only a sentence's punctuation is dropped. Signs, symbols and slashes are part of a value."""
    bare = _FINAL_PUNCTUATION.sub("", chunk.replace("’", "'")).strip(_QUOTES)
    word = _FINAL_PUNCTUATION.sub("", bare) or chunk
    if _PATH_OR_URL.match(word):
        return [word]
    word = _CLOCK.sub(r"\1.", word.lower())
    return word.split("-") if _HYPHENATED.fullmatch(word) else [word]


def _type(action: Action, name: str, label: object) -> str:
    schema = action.properties.get(name, {})
    if "enum" in schema:
        return "enum"
    declared = schema.get("type")
    return declared if isinstance(declared, str) else _JSON_TYPES.get(type(label), "string")
