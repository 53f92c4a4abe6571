"""How many of the action's own thing: "a ticket", "two lanes", "two adult and one child"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from intent_gate.fill.fields import Field
from intent_gate.language.commands import thing
from intent_gate.language.numbers import find_numbers
from intent_gate.language.roles import label
from intent_gate.language.tokens import Span
from intent_gate.reader.inputs import Type
from intent_gate.text import name_words

_WORD = r"(?!(?:and|plus|for|of|to|at|on|in|with)\b)[^\W\d]+"
_COUNT = r"(?:\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve)"
_NUMBERS = r"\d+(?:, \d+){0,6},? and \d+(?=\W*$| please)"
_JOINT = re.compile(rf"(?: {_WORD})?(?:,? (?:and|plus)|,) ", re.IGNORECASE)
_SECOND_THOUGHT = re.compile(
    rf"(?: {_WORD})?(?:\W+(?:no|sorry|wait|actually|i mean|make (?:it|that)))+\W+", re.IGNORECASE
)


def is_count(field: Field) -> bool:
    is_named = label(field.name, field.schema) in ("count", "quantity")
    return is_named and field.type == Type.INTEGER


def just_one(said: Sequence[str], about: str) -> Span | None:
    """The "an" of "an adult ticket", where the action's description is about tickets."""
    noun, text = thing(about), " ".join(said)
    one = rf"(?<!\S)an? (?!few|lot|couple|dozen|pair)(?:{_WORD} ){{0,2}}{noun}(?!\S)"
    found = noun and re.search(one, text)
    return (at := text.count(" ", 0, found.start()), at) if found else None


def several(said: Sequence[str], about: str, free: Sequence[bool]) -> Iterator[Span]:
    """ "Two lanes", where the action books a lane and no parameter has taken the number."""
    if not ((noun := thing(about)) and re.search(rf"\ban? (\S+ ){{0,2}}{noun}\b", about)):
        return
    for first, word in enumerate(said):
        is_many = any(n.value > 1 and n.end - n.start == len(word) for n in find_numbers(word))
        if is_many and free[first] and f"{noun}s" in (following := said[first + 1 : first + 3]):
            yield first, first + 1 + following.index(f"{noun}s")


def apart(text: str, fields: Sequence[Field]) -> list[str]:
    """A request for each thing that has a number or a count of its own, or else the whole text."""
    return _by_number(text, fields) or _by_kind(text, fields) or [text]


def _by_number(text: str, fields: Sequence[Field]) -> list[str]:
    """ "Check jobs 2211 and 2212", where a job's number is all that the action takes."""
    if len(fields) != 1 or fields[0].type != Type.INTEGER:
        return []
    *noun, last = name_words(fields[0].name)
    listed = re.search(rf"(?i)\b({re.escape(' '.join(noun))})s? ({_NUMBERS})", text)
    if not (noun and last in ("number", "id", "no") and listed):
        return []
    before, after = text[: listed.end(1)], text[listed.end() :]
    return [f"{before} {number}{after}" for number in re.findall(r"\d+", listed[2])]


def _by_kind(text: str, fields: Sequence[Field]) -> list[str]:
    for field in fields if any(f.type == Type.INTEGER for f in fields) else ():
        names = [
            name.replace("_", " ") for key, others in field.names.items() for name in (key, *others)
        ]
        kinds = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        pattern = rf"(?<![\w.,:]){_COUNT} (?:{_WORD} )?(?:{kinds})(?:e?s|ren)?\b"
        groups = list(re.finditer(pattern, text, re.IGNORECASE)) if names else []
        gaps = [text[one.end() : other.start()] for one, other in pairwise(groups)]
        is_list = all(map(_JOINT.fullmatch, gaps)) and re.search("and|plus", " ".join(gaps))
        if is_list or (len(gaps) == 1 and _SECOND_THOUGHT.fullmatch(gaps[0])):
            before, after = text[: groups[0].start()], text[groups[-1].end() :]
            wanted = (re.sub("(?i)^an? ", "one ", group[0]) for group in groups[not is_list :])
            return [before + group + after for group in wanted]
    return []
