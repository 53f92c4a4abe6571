"""What kind of thing a few words are: a time, a day, a colour, a name, or no value at all."""

import re
from typing import Literal

from intent_gate.text import words

Kind = Literal["time", "date", "color", "address", "file", "text"]

_HOUR = r"(?:\d{1,2}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_MINUTES = r"(?:\d\d|oh \w+|ten|fifteen|(?:twenty|thirty|forty|fifty)(?:[ -]five)?|o['’]? ?clock)"
_HALF_DAY = r"(?: ?[ap]\.? ?m\.?| in the (?:morning|afternoon|evening)| at night)"
_MONTH = "(?:january|february|march|april|may|june|july|august|september|october|november|december)"
_ORDINAL = r"\d{1,2}(?:st|nd|rd|th)"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_SHAPES: dict[Kind, str] = {
    "time": (
        rf"{_HOUR}(?:[:. ]{_MINUTES}{_HALF_DAY}?|{_HALF_DAY})|noon|midday|midnight|"
        rf"(?:half|(?:a )?quarter|five|ten|twenty) (?:past|to) {_HOUR}{_HALF_DAY}?|"
        r"(?:the |this )?(?:morning|afternoon|evening)"
    ),
    "date": (
        rf"today|tonight|tomorrow|yesterday|the day after tomorrow|\d{{4}}-\d\d-\d\d|"
        rf"(?:(?:this|next|last|every) )?{_WEEKDAY}|(?:the|this|next) (?:week|weekend|month)|"
        rf"{_MONTH} (?:the )?(?:{_ORDINAL}|\d{{1,2}})|(?:the )?{_ORDINAL}(?: (?:of )?{_MONTH})?"
    ),
    "color": (
        "(?:(?:light|dark|warm|cool) )?"
        "(?:red|orange|yellow|green|blue|purple|violet|pink|white|amber|cyan|magenta)"
    ),
    "address": r"[^\s@]+@[^\s@.]+\.[^\s@]+",
    "file": r"\S*/\S+|[^\s.]+\.[a-z]\w{1,4}",
}
_NAMES: dict[str, Kind] = {
    "time": "time",
    "date": "date",
    "day": "date",
    "color": "color",
    "colour": "color",
    "email": "address",
    "path": "file",
    "file": "file",
    "filename": "file",
}
_SCHEDULING = re.compile(
    rf"\b(?:{_WEEKDAY}|today|tonight|tomorrow|yesterday|morning|afternoon|evening|night|noon|"
    r"midnight|(?:minute|hour|day|week|weekend|month|year)s?)\b"
)


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _set("the my our")
_VAGUE = _set("""
    it that this these those them they he she him her me you us one ones other another same usual
    opposite rest both all any each every everything everyone something someone somewhere anything
    anyone anywhere nothing none nobody else whatever whichever wherever whoever different wrong
    right not no never don t too very more less most least bit little lot half double twice again
    here there now later earlier sooner first second third last next previous whole entire
    bigger smaller higher lower louder quieter softer brighter darker dimmer warmer cooler colder
    faster slower longer shorter cheaper better worse biggest smallest highest lowest loudest
    brightest darkest fastest cheapest nearest closest best quick quickly fine good great nice
    cool hello hi hey bye goodbye really maybe idea way
""")
_JOINING = _set("""
    and or but if then so because unless when while at in on off up down to for from with without
    by about after before until instead is are was were be am s m do does did can will would should
    have has had i we as than also only just
""")
_QUALITIES = _set("""
    big small large tiny long short high low loud quiet soft silent bright dark dim warm cold hot
    fast slow early late cheap free new old easy simple clear brief snappy speedy urgent important
    private public secret anonymous official formal casual polite friendly funny fun happy sad
    cosy cozy comfy moody spooky romantic pretty fancy festive calm gentle sunny rainy normal
    special perfect random permanent temporary automatic daily weekly monthly yearly hourly even
    recurring repeat max maximum min minimum full stop happen work count last go rain flash blink
""")
_ADJECTIVE = re.compile(r"\w{3,}(?:ful|less|ous|ier|iest|able|ible)")
_ROOM = re.compile(
    r"(?:bed|bath|play|(?:living|dining|sitting|guest|spare) )room|kitchen|hall|hallway|lounge|"
    r"office|study|garage|garden|porch|patio|attic|basement|cellar|nursery|landing|corridor|balcony"
)
_SENTENCE_OPENERS = _set("""
    what who whom whose where when why how which is are was were do does did can could will would
    should shall may have has i we you he she it they that this there let hello hi hey good bye
    goodbye turn switch play set show tell make change put give go stop pause open close remind
    dim mute
""")


def kind_of(value: str) -> Kind:
    matches = (k for k, shape in _SHAPES.items() if re.fullmatch(shape, value, re.IGNORECASE))
    return next(matches, "text")


def kind_named(parameter: str) -> Kind | None:
    """The kind that a name such as `start_time` promises."""
    return _NAMES.get(spoken_name(parameter).rpartition(" ")[2])


def spoken_name(parameter: str) -> str:
    return " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", parameter)))


def without_preposition(value: str) -> str:
    return re.sub(r"(?i)^(?:in|at|on|for|to) ", "", value)


def is_hour(value: str) -> bool:
    return bool(re.fullmatch(_HOUR, value, re.IGNORECASE))


def is_noun_phrase(value: str) -> bool:
    """A few words that could name one thing, and refer to nothing outside themselves."""
    said = words(value)
    named = [word for word in said if word not in DETERMINERS]
    return (
        0 < len(named) <= 3
        and not re.search(r"[^\w\s'’-]", value)
        and (_VAGUE | _JOINING).isdisjoint(words(re.sub(r"['’]s\b", "", value)))
        and not _SCHEDULING.search(" ".join(said))
        and named[0] not in ("a", "an")
    )


def is_vague(value: str) -> bool:
    """Whether it only points or complains: "the other one", "something else", "shorter"."""
    return all(word in _VAGUE | _JOINING | DETERMINERS | {"a", "an"} for word in words(value))


def is_quality(value: str) -> bool:
    """Whether it says how a thing should be, as "make it cosy" does, and not which thing."""
    return any(word in _QUALITIES or _ADJECTIVE.fullmatch(word) for word in words(value)[-1:])


def is_room(value: str) -> bool:
    return bool(_ROOM.fullmatch(" ".join(words(value))))


def is_proper_name(value: str) -> bool:
    return value.istitle() and is_noun_phrase(value)


def opens_a_sentence(reply: str, verbs: frozenset[str]) -> bool:
    """Whether it starts as a question, a remark or a command does, and a bare value does not."""
    return any(word in _SENTENCE_OPENERS or word in verbs for word in words(reply)[:1])
