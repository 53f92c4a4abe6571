"""A step in words that can be spoken, for any catalog."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from intent_gate.language import templates
from intent_gate.language.commands import command
from intent_gate.language.days import WEEKDAYS
from intent_gate.language.roles import (
    LINKS,
    SWITCH_LABELS,
    Schema,
    counted_by,
    flag,
    is_quality,
    label,
    moving,
    role,
)
from intent_gate.language.saying import listed, say, schema_or_empty
from intent_gate.language.units import UNITS, unit_of
from intent_gate.language.weaving import CREATES, Argument, woven
from intent_gate.text import printable

_PREPOSITIONS = {"to": "to", "from": "from", "person": "for", "place": "in", "duration": "for"}
_PREPOSITIONS |= {"words": "saying", "topic": "about", "query": "for", "title": "called"}
_ORDER = ["title", "money", "query", "from", "to", "person", "room", "place", None]
_ORDER += ["time", "day", "moment", "duration", "topic", "words"]

_CHARGE = re.compile(r"\b(fine|fee|bill|deposit|refund|payment|donation|tip|charge|expense)$")
_ONE = {"people": "person", "children": "child"}
_LENGTHS = ("duration", "time", "length", "period", "stay")
_OWN_PREPOSITION = re.compile(
    r"(?i)(at|on|in|for|by|from|until|before|after|every|this|next|last|today|tonight|tomorrow"
    r"|yesterday|now)\b"
)


def phrase(
    action: str,
    about: str,
    schemas: Mapping[str, Schema],
    values: Mapping[str, Any],
    now: datetime,
    says: str = "",
) -> str:
    """A step as a command that holds every value: "turn off the kitchen lights".

    `about` is the action's description, and `says` its template, if it has one.
    """
    arguments = []
    for name, value in values.items():
        schema = schema_or_empty(schemas.get(name))
        if value is not None or schema.get("default") is not None:  # else null says nothing
            said = say(name, schema, value, now)
            arguments.append(
                Argument(name, schema, value, label(name, schema), role(name, schema), said)
            )
    slots = {each.name: _in_template(each, says) for each in arguments}
    filled = templates.fill(says, slots) if says else None
    head = command(action, about)
    opening, placed = filled or woven(head, arguments)

    rest = sorted(
        (a for a in arguments if a.name not in placed), key=lambda a: _ORDER.index(a.role)
    )
    parts = [_appended(argument, head) for argument in rest]
    if not any(part.startswith("until ") for part in parts):
        parts = [
            re.sub("^from ", "starting ", part) if each.label.startswith("start") else part
            for each, part in zip(rest, parts, strict=True)
        ]
    withs = [part.removeprefix("with ") for part in parts if part.startswith("with ")]
    asides = [part for part in parts if part.startswith("(")]
    tail = [part for part in parts if not part.startswith(("with ", "("))]
    # Both go before the free text, which has no end that can be heard.
    at = max(len(tail) - sum(argument.role in ("topic", "words") for argument in rest), 0)
    tail[at:at] = [f"with {listed(withs)}"] * bool(withs) + asides
    return printable(" ".join([opening, *tail]))


def _in_template(argument: Argument, says: str) -> str:
    """A boolean is "on" or "off" where something is switched, and otherwise says what it is."""
    is_switch = argument.label in SWITCH_LABELS or says.startswith(("turn", "switch", "set"))
    is_flag = isinstance(argument.value, bool) and not is_switch
    return _appended(argument, says).strip("()") if is_flag else argument.said


def _appended(argument: Argument, head: str) -> str:
    _, schema, value, called, part, said = argument
    if isinstance(value, bool):
        if called in SWITCH_LABELS:
            return f"to {said}"
        if is_quality(called):
            return f"({'' if value else 'not '}{flag(called)})"
        return f"{'with' if value else 'without'} {flag(called)}"
    if isinstance(value, int | float) and (counted := _quantity(argument)):
        return counted
    if part in ("day", "time", "moment"):
        return _moment(argument, part, head)
    if part == "room":
        if not said[0].isalpha():
            return f"in {called} {said}"
        is_named = said.lower().startswith(("the ", "my ")) or said[0].isupper()
        return f"in {said}" if is_named else f"in the {said}"
    if part == "money":
        return f"{'of' if _CHARGE.search(head) else 'for'} {said}"
    if part == "query" and head.startswith("play"):
        return f"matching {said}"
    if part == "title" and not CREATES.match(head):
        return f"for {said}"
    if called == "name" and head.startswith("book"):
        return f"in the name of {said}"
    if part in _PREPOSITIONS and (part != "duration" or called in _LENGTHS):
        return f"{_PREPOSITIONS[part]} {said}"
    if re.fullmatch("(from|to) (date|day|time)", called):
        return f"{called.split()[0]} {said}"
    if called.split()[-1] in LINKS:
        return f"{called} {said}"
    if called in ("entity", "device", "item"):
        return f"for {said}"
    if found := re.fullmatch(r"(room|order|ticket|job|table|booking|account) number", called):
        return f"for {found[1]} {said}"
    if "enum" not in schema:
        return f"with the {called} {said}"
    return f"by {said}" if called.endswith("method") else f"with {said} as the {called}"


def _moment(argument: Argument, part: str, head: str) -> str:
    said, (*what, last) = argument.said, argument.label.split()
    if (first := [*what, last][0]) in ("start", "from", "end", "until", "to"):
        return f"{'from' if first in ('start', 'from') else 'until'} {said}"
    if doing := moving(argument.label):
        return f"{doing} {_when(said, part, '')}"
    if role(argument.name, {}) or argument.label == "night":
        return _when(said, part, head)
    if what and last in ("on", "at"):  # "needed on"
        return f"{' '.join(what)} {_when(said, part, '')}"
    if last in LINKS:
        return f"{argument.label} {said}"
    event = " ".join(what) if what and last in ("date", "day", "time") else argument.label
    return f"with the {event} {_when(said, part, '')}"


def _when(said: str, part: str, head: str) -> str:
    if _OWN_PREPOSITION.match(said):
        return said
    if part == "time" or (part == "moment" and not said.startswith(tuple(WEEKDAYS))):
        return f"{'for' if re.search('alarm|wake', head) else 'at'} {said}"
    return f"on {said}"


def _quantity(argument: Argument) -> str | None:
    """A number with its unit, or with what it counts."""
    called, said = argument.label, argument.said
    if called.split()[-1] in ("year", "month", "week", "day", "hour", "minute"):
        return None  # which one, not how many
    named = unit_of(f"{argument.name} {argument.schema.get('description', '')}")
    # The `m` of `wait_m` or `height_m` is better left as it is than said wrongly.
    names = {unit.name for unit in named.units} if named else set()
    if named and (len(names) == 1 or "degrees" in names):
        name = "nights" if "nights" in called else "degrees" if len(names) > 1 else names.pop()
        amount = f"{said} {name.removesuffix('s') if said == '1' and name[0].islower() else name}"
        amount += f" per {named.per[0].name.removesuffix('s')}" if named.per else ""
        called = " ".join(w for w in called.split() if w not in UNITS and w not in ("in", "per"))
        if argument.label.startswith("in ") or called == "delay":
            return f"in {amount}"
        if called in ("from", "to"):
            return f"{called} {amount}"
        if called in ("", "duration", "amount"):
            is_spent = argument.role == "money" or named.units[0].kind in ("time", "money")
            return f"{'for' if is_spent else 'at'} {amount}"
        return f"with the {called} {amount}"
    if called == "age":
        return f"(aged {said})"
    if counted := counted_by(called):
        things = _ONE.get(counted, counted.removesuffix("s")) if said == "1" else counted
        is_people = counted in ("people", "guests", "adults", "passengers", "players")
        return f"{'for' if is_people else 'with'} {said} {things}"
    return None
