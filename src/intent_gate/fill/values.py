"""From the words that say a value to the value itself, in the parameter's own type."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from intent_gate.fill.fields import Field
from intent_gate.language.amounts import read_amount
from intent_gate.language.dates import read_date, read_datetime, read_time
from intent_gate.language.durations import iso_duration, read_duration
from intent_gate.language.names import match_name
from intent_gate.language.pointers import only_points
from intent_gate.language.roles import role
from intent_gate.language.tokens import QUOTED, Span
from intent_gate.language.unclear import Unclear
from intent_gate.reader import Utterance
from intent_gate.reader.inputs import Type
from intent_gate.reader.schemas import options_of
from intent_gate.text import has_run, spoken_name
from intent_gate.text import words as words_of

_MAX_LISTED = 6
_A_TIME = re.compile(
    r"(?:on |next |this |last )?(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tonight|tomorrow"
    r"|(?:next|this|last) (?:week|weekend|month)|\d+ (?:days|weeks)",
    re.IGNORECASE,
)
_GREETING = re.compile(r"^(?:(?:good )?(?:morning|afternoon|evening)|hi|hey)! ", re.IGNORECASE)
_DANGLING = re.compile(r" (?:in|on|at|to|for|from|of|with) (?:the|my)$")
"""What leads up to the next value, as in "mould in the [hallway]"."""


def value_of(field: Field, utterance: Utterance, span: Span, now: datetime) -> Any:
    """None if the words give no value at all. Raises Unclear if they give no single one."""
    tokens = utterance.tokens[span[0] : span[1] + 1]
    text, words = utterance.text, utterance.quote(span)
    counts = options_of(field.schema) and not field.names
    if field.type in (Type.INTEGER, Type.NUMBER) or counts:
        whole = field.type == Type.INTEGER
        return read_amount(text, tokens[0].start, tokens[-1].end, field.about, whole=whole)
    if only_points([token.word for token in tokens]):
        return None
    if field.is_person and not field.names and _A_TIME.fullmatch(words):
        return None
    if field.type >= Type.DATE:
        return moment(field, words, text, now)
    if field.names or field.is_strict:
        if (name := named(field, words)) is None:
            raise unknown(field, words)
        return name
    for quoted in QUOTED.finditer(text):
        inside = [t for t in utterance.tokens if quoted.start() < t.start < quoted.end()]
        if set(tokens) & set(inside) and len(inside) < 2 * len(tokens) < 4 * len(inside):
            return quoted[0][1:-1].strip()  # with its punctuation
    if field.is_message:
        return None if _only_repeats(field, words.removeprefix("the ")) else words
    verb, said = field.occasion.lower().partition(" ")[0], utterance.said
    if span[0] < min(2, span[1]) and said[span[0]] == verb and said.count(verb) == 1:
        words = utterance.quote((span[0] + 1, span[1]))  # "and renew Emma"
    words = re.sub(r"^`([^`]+)`$", r"\1", words.removeprefix("the "))
    words = _GREETING.sub("", _DANGLING.sub("", words))
    return None if _only_repeats(field, words) else words


def _only_repeats(field: Field, said: str) -> bool:
    """ "My account" names no account, and the action's own "piano lessons" nobody."""
    is_quoted = role(field.name, field.schema) in ("person", "title", "words") and said.islower()
    own = is_quoted and has_run(words_of(field.occasion), words_of(said))
    return own or said.lower() == spoken_name(field.name)


def moment(field: Field, words: str, text: str, now: datetime) -> str:
    """A date, a time or a duration in its ISO form. `text` is all that was said."""
    context = f"{text} {field.occasion}"
    match field.type:
        case Type.DATE:
            return read_date(words, now, text).isoformat()
        case Type.TIME:
            return read_time(words, now, context).isoformat()
        case Type.DATETIME:
            return read_datetime(words, now, context).isoformat()
    return iso_duration(read_duration(words))


def completions(earlier: str, reply: str) -> list[str]:
    """The ways in which a reply may complete or amend the words of a time, the most sparing first.

    "Pm" is added to "Friday at 7", "8 pm" takes the place of its hour, and "Monday" of its day.
    """
    day, at, clock = re.split(r"(\bat\b|(?=\b\d\d?:\d\d)|$)", earlier, maxsplit=1)
    return [
        f"{earlier} {reply}",
        f"{day} at {reply.removeprefix('at ')}",
        f"{reply} {at}{clock}",
        reply,
    ]


def named(field: Field, words: str) -> str | None:
    """The listed value that the words name. Raises Unclear if they name several."""
    found = match_name(words, field.names)
    if len(found) > 1:
        raise Unclear(f"Do you mean {_either(found)}?")
    return found[0] if found else None


def unknown(field: Field, words: str) -> Unclear:
    listed = list(field.names) or list(map(str, options_of(field.schema)))
    if 0 < len(listed) <= _MAX_LISTED:
        return Unclear(f"I have no choice called {words}. Do you mean {_either(listed)}?")
    return Unclear(f"I do not know {words}. Which do you mean?")


def _either(names: Sequence[str]) -> str:
    *others, last = (name.replace("_", " ") for name in names)
    return f"{', '.join(others)} or {last}" if others else last
