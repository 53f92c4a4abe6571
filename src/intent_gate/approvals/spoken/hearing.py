"""From a reply to what it asks for. Whatever could be read in two ways is asked again."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from intent_gate.approvals.spoken import assent, kinds
from intent_gate.approvals.spoken.slots import Changes, Slot, slots_of
from intent_gate.catalog import Catalog
from intent_gate.decision import Decision
from intent_gate.language.numbers import find_numbers
from intent_gate.text import words


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_OBJECTION = _pattern(
    r"(?:(?:no|nope|nah|actually|sorry|oops|wait|oh|(?:yes|yeah|ok|okay),? but)[\s,.!:;–—-]+)+"
)
_FILLER = _pattern(r"^(?:(?:u+[hm]+|erm)[,.]* |(?:well|ok|okay)(?:[,.] | (?=make )))+(?!but )")
_POLITENESS = _pattern(
    r"^(?:please |(?:can|could) (?:you|we) (?:please )?)|,? (?:please|thanks|actually)$"
)
_MAKE_IT = _pattern(r"(?:let['’]?s )?make (?:it|that) (.+?)(?: instead)?(?:,? please)?\??")
_SUGGESTION = _pattern(
    r"(?:how about|let['’]?s say|(?:turn|switch) (?:it|them)) (.+?)(?: instead)?\??"
)
_MEANT = _pattern(
    r"(?:i (?:meant|mean|said)|(?:change|switch|set) (?:it|that) to|(?:it|that) should be) "
    r"(.+?)(?: instead)?|(.+) instead"
)
_SWAPS = (
    _pattern(r"not (?P<old>.+?)(?:,? but|,) (?P<new>.+)"),
    _pattern(r"(?:make it |i meant |i said )?(?P<new>.+?),? (?:not|instead of) (?P<old>.+)"),
    _pattern(r"(?:change|replace) (?P<old>.+?) (?:to|with) (?P<new>.+)"),
)
_IT_IS = _pattern(r"^it(?:['’]s| is) ")
_IT_IS_FOR = _pattern(r"it(?:['’]s| is) (?:for |to )?(.+)")
_CALLED = _pattern(r"(?:it(?:['’]s| is) (?:called|named)|call it) (.+)")
_CLAUSES = _pattern(r",? and |, ")
_PIECES = _pattern(r", | and | (?=to )")


@dataclass(frozen=True)
class Heard:
    kind: Literal["yes", "no", "change", "unclear", "unrelated"]
    changes: Changes = field(default_factory=dict)


def hear(reply: str, decision: Decision, catalog: Catalog, utterance: str | None) -> Heard:
    slots = list(slots_of(decision.steps, catalog, utterance or ""))
    missing = [slot for slot in slots if slot.missing]
    said = _FILLER.sub("", " ".join(reply.split()).rstrip(".! "))
    # "No" and "stop" may be the very value that was asked for.
    if len(missing) == 1 and missing[0].kind in ("choice", "boolean") and "?" not in said:
        changes = _only(missing, lambda slot: slot.named(said))
        if changes and not (missing[0].kind == "boolean" and assent.is_cancel(reply)):
            return Heard("change", changes)
    if assent.is_yes(reply):
        return Heard("unclear" if decision.verdict == "clarify" else "yes")
    if assent.is_no(reply):
        return Heard("no")

    objection = _OBJECTION.match(said)
    rest = _POLITENESS.sub("", said[objection.end() :] if objection else said)
    if (corrected := _correction(rest, slots)) is not None:
        return _change(corrected)
    if assent.forbids(reply):
        return Heard("no")
    if assent.is_about_the_question(rest):
        return Heard("unclear")
    verbs = frozenset(word for action in catalog.values() for word in words(action.description)[:1])
    is_sentence = "?" in rest or kinds.opens_a_sentence(rest, verbs)
    if objection:
        return _change(_unnamed(rest, slots, nouns=not is_sentence and _stands_alone(rest, slots)))
    if missing and (changes := _fill(rest, missing, slots, is_sentence)):
        return _change(changes)
    # A bare "seven" may be a correction, and is certainly not a new request.
    is_value = any(slot.typed(rest) is not None for slot in slots)
    return Heard("unclear" if (missing or is_value) and not is_sentence else "unrelated")


def _change(changes: Changes) -> Heard:
    return Heard("change", changes) if changes else Heard("unclear")


def _correction(said: str, slots: Sequence[Slot]) -> Changes | None:
    """None if it is not worded as a correction; empty if it is one that cannot be placed."""
    if named := {slot: value for slot in slots if (value := _value_for(slot, said))}:
        if any(_value_for(slot, part) for slot in slots for part in _CLAUSES.split(said)[1:]):
            return {}  # two corrections at once: the second must not end up inside the first
        return _only(named, lambda slot: slot.named(named[slot])) if len(named) == 1 else {}
    for swap in filter(None, (pattern.fullmatch(said) for pattern in _SWAPS)):
        if holders := [slot for slot in slots if slot.holds(swap["old"])]:
            return _swap(holders, swap["new"])
    if match := _MAKE_IT.fullmatch(said):
        # "Make it" takes adjectives too, and "make it cosy" names no room. So a bare word only
        # replaces a value that the person has heard.
        replaces = not kinds.is_quality(match[1]) and any(
            slot.in_play and slot.kind == "text" for slot in slots
        )
        return _unnamed(match[1], slots, nouns=replaces or _is_marked(match[1]))
    if match := _SUGGESTION.fullmatch(said):
        # "How about some jazz" is a new request, so only a recognisable value counts.
        return _unnamed(match[1], slots, nouns=False) or None
    if match := _MEANT.fullmatch(said):
        value = match[1] or match[2]
        return _unnamed(value, slots, nouns=bool(match[1]) or _stands_alone(value, slots))
    return None


def _value_for(slot: Slot, said: str) -> str | None:
    """What follows the parameter's name, as in "change the room to the hall"."""
    name = f"(?:the )?{re.escape(kinds.spoken_name(slot.name))}"
    # "The room is cold" is a remark, unless the room was asked for.
    is_ = "| is" if slot.missing or slot.kind != "text" else ""
    form = f"(?:(?:change|set) {name} to|make {name}|{name}(?: should be|:{is_})) (.+)"
    if not (match := re.fullmatch(form, said, re.IGNORECASE)):
        return None
    adjective = said.lower().startswith("make") and slot.kind == "text"
    return "?" if adjective and not _is_marked(match[1]) else match[1]


def _swap(holders: Sequence[Slot], new: str) -> Changes:
    if len(holders) > 1:
        return {}
    return _only(holders, lambda s: s.noun(new) if s.kind == "text" else s.named(new))


def _unnamed(said: str, slots: Sequence[Slot], *, nouns: bool) -> Changes:
    """A value goes to the only parameter that could take it."""
    if typed := [slot for slot in slots if slot.typed(said) is not None]:
        # A day or a time may be added. "Blue" only replaces what was mentioned, and so does
        # "seven" unless all it can be is an hour.
        is_day_or_time = kinds.kind_of(kinds.without_preposition(said)) in ("date", "time")
        addable = is_day_or_time or [slot.kind for slot in typed] == ["time"]
        candidates = [slot for slot in typed if slot.in_play or addable]
        rivals = [s for s in slots if s not in typed and _is_alike(s.current, said)]
        return {} if rivals else _only(candidates, lambda slot: slot.typed(said))
    if changes := _day_and_time(said, slots):
        return changes
    if not nouns or find_numbers(said):
        return {}
    texts = [slot for slot in slots if slot.kind in ("text", "structure")]
    if ending := [s for s in texts if words(said)[-1:] == [kinds.spoken_name(s.name)]]:
        texts = ending  # "the work list"
    elif kinds.is_proper_name(said) and all(s.is_destination for s in texts if s.in_play):
        texts = [slot for slot in texts if slot.in_play] or texts
    elif not _is_marked(said) and not any(s.is_destination for s in texts if s.in_play):
        texts = [slot for slot in texts if slot.in_play] or texts  # "eggs", where "milk" was
    if len(texts) != 1 or texts[0].kind != "text":
        return {}
    if any(slot.in_play and slot.kind in ("file", "address") for slot in slots):
        return {}  # these take plain names too
    return _only(texts, lambda slot: slot.noun(said))


def _day_and_time(said: str, slots: Sequence[Slot]) -> Changes:
    """Both at once, in either order: "tomorrow at seven", "7 pm on Friday"."""
    when = [slot for slot in slots if slot.kind in ("date", "time")]
    if len(when) != 2 or when[0].kind == when[1].kind or when[0].index != when[1].index:
        return {}
    pieces = said.replace(",", "").split()
    readings = [
        {
            (first.index, first.name): first.typed(" ".join(pieces[:cut])),
            (second.index, second.name): second.typed(" ".join(pieces[cut:])),
        }
        for cut in range(1, len(pieces))
        for first, second in (when, when[::-1])
    ]
    whole = [reading for reading in readings if None not in reading.values()]
    return whole[0] if len(whole) == 1 else {}


def _fill(said: str, missing: Sequence[Slot], slots: Sequence[Slot], is_sentence: bool) -> Changes:
    """The answer to "I need to know …": a bare value, or one for each parameter."""
    if "?" in said:
        return {}
    if changes := _only(missing, lambda slot: slot.typed(_IT_IS.sub("", said))):
        return changes
    if called := _CALLED.fullmatch(said):
        said = called[1]
    elif is_sentence:
        # "It's Alice" answers the question, and "it's raining" does not.
        name = _IT_IS_FOR.fullmatch(said)
        if not name or not kinds.is_proper_name(name[1]):
            return {}
        said = name[1]
    if len(missing) == 1:
        elsewhere = any(slot.typed(said) is not None for slot in slots)
        return {} if elsewhere else _only(missing, lambda slot: _asked(slot, said))
    filled: dict[tuple[int, str], Any] = {}
    for piece in _PIECES.split(said):
        changes = _only(missing, partial(_asked, said=piece))
        if not changes or changes.keys() & filled.keys():
            return {}
        filled.update(changes)
    return filled


def _asked(slot: Slot, said: str) -> Any:
    """A bare value. A number is nobody's name, however it is spelt."""
    if slot.is_destination and slot.typed(said) is None and find_numbers(said):
        return None
    return slot.named(said)


def _only(slots: Iterable[Slot], read: Callable[[Slot], Any]) -> Changes:
    values = {(slot.index, slot.name): read(slot) for slot in slots}
    found = {place: value for place, value in values.items() if value is not None}
    return found if len(found) == 1 else {}


def _is_alike(current: Any, said: str) -> bool:
    """Whether a text parameter, such as "6 eggs" or "blue", holds something of the same kind."""
    if not isinstance(current, str) or words(said)[:1] == ["at"]:
        return False
    if (kind := kinds.kind_of(said)) != "text":
        return kinds.kind_of(current) == kind
    counts = kinds.kind_of(current) == "text" and find_numbers(current)
    return bool(counts and find_numbers(said))


def _is_marked(said: str) -> bool:
    """Whether these words surely name something: by an article, a capital, or being a room."""
    if kinds.is_room(kinds.without_preposition(said)):
        return True
    first = words(re.sub(r"(?i)^(?:in|to|for) ", "", said))[:1]
    return not kinds.DETERMINERS.isdisjoint(first) or kinds.is_proper_name(said)


def _stands_alone(said: str, slots: Sequence[Slot]) -> bool:
    """With no "make it" before them, "the dog barked" and "Call Bob" must not pass for names."""
    named = [word for word in words(said) if word not in {*kinds.DETERMINERS, "in", "to", "for"}]
    if not named or not _is_marked(said):
        return False
    return len(named) == 1 or any(named[-1] in words(f"{s.name} {s.step.action}") for s in slots)
