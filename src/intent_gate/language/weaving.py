"""Putting values where an action's description has a place for them: "send 18 to Ines"."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from intent_gate.language.commands import VERBS
from intent_gate.language.roles import PEOPLE, SWITCH_LABELS, Schema

CREATES = re.compile(r"create|add|make|set|save|start|book|schedule")
"""The verbs after which a title is given to something new."""

# Nouns in a description that a parameter of this role stands for.
_SOMEONE = "someone|somebody|contact|person"
_STANDS_FOR = {"money": "money|funds|credit", "place": "city|place|location"}
_STANDS_FOR |= {"to": _SOMEONE, "person": _SOMEONE, "title": "someone|somebody"}
_UNSPOKEN_NOUNS = re.compile(
    rf"items?|contacts?|some\w+|money|funds|credit|device|city|place|location|product|text|entity"
    rf"|owner|teacher|{PEOPLE}"
)
_AFTER_A_PHRASE = "to|from|in|into|on|off|at|for|of|with|as|and|by|out|up|back|is|has|will"
_PHRASE_ENDS = rf"(?=$|,| (?:{_AFTER_A_PHRASE})\b)"
_A_THING = re.compile(rf"(?<= )an? ((?:[\w-]+ ){{0,2}}?[\w-]+){_PHRASE_ENDS}")
_THINGS = re.compile(
    rf"^(?P<verb>\w+ )(?P<slot>(?:\{{\d+\}} )?)"
    rf"(?P<things>(?:(?!(?:an?|the|your|wh\w+|{_AFTER_A_PHRASE})\b)"
    rf"[a-z]+ )?[a-z]{{2,}}(?:[^\Weisu]|[^\Wihosxz]e))s{_PHRASE_ENDS}"
)
"""A regular plural straight after the verb, with the slot that is before it already."""
_COUNTS = ("count", "quantity")
_MEASURES = re.compile(r"s$|\b(tip|fee|fine|price|limit|budget|rating|score|discount|deposit|bid)$")
_KINDS = re.compile("size|colou?r|flavou?r|kind|type|speed|lesson|activity|style")
"""Labels of choices that can stand before a noun."""
_SWITCHES = re.compile(r"^(change|set|control|adjust|switch|turn|toggle) ")


class Argument(NamedTuple):
    name: str
    schema: Schema
    value: Any
    label: str
    role: str | None
    said: str


def woven(head: str, arguments: Sequence[Argument]) -> tuple[str, set[str]]:
    """Put values where the description has a place for them.

    The values go in last, so that none is ever taken for words of the description.
    """
    head = re.sub(r"[][{}]", "", head)
    values: dict[str, str] = {}
    # A count goes in last, because it may take a plural's ending away.
    for index, argument in sorted(enumerate(arguments), key=lambda pair: pair[1].label in _COUNTS):
        slot = f"{{{index}}}"
        is_plain = not isinstance(argument.value, bool | Mapping | None)
        plain = (
            _as_verb,
            _as_setting,
            _as_owner,
            _as_day,
            _as_noun,
            _as_things,
            _as_room,
            _as_title,
            _as_subject,
            _as_kind,
            _as_count,
        )
        for weave in plain if is_plain else (_as_switch,):
            if (woven := weave(head, argument, slot)) != head:
                head, values[str(index)] = woven, argument.said
                break
    if " " not in head and arguments:  # a verb alone takes the first value: "call Ines"
        first = arguments[0]
        if not values and isinstance(first.value, str) and first.role in (None, "person", "title"):
            head, values["0"] = f"{head} {{0}}", first.said
    head = re.sub(r"[][]", "", head)
    placed = {arguments[int(index)].name for index in values}
    return re.sub(r"\{(\d+)\}", lambda slot: values[slot[1]], head), placed


def _as_verb(head: str, argument: Argument, slot: str) -> str:
    """A choice of what to do: "turn off the lights", "lock the door"."""
    choices = argument.schema.get("enum", ())
    if not isinstance(argument.value, str) or argument.value not in choices:
        return head
    for found in re.finditer(r"\b(\w+) or (\w+)\b", head):
        if argument.value in found.groups() and all(word in choices for word in found.groups()):
            return head.replace(found[0], slot, 1)
    if argument.label not in ("change", "action", "state", "power", "command", "operation"):
        return head
    if argument.value in ("on", "off", "up", "down"):
        return _SWITCHES.sub(f"turn {slot} ", head)
    return _SWITCHES.sub(f"{slot} ", head) if argument.value in VERBS else head


def _as_switch(head: str, argument: Argument, slot: str) -> str:
    if not isinstance(argument.value, bool) or argument.label not in SWITCH_LABELS:
        return head
    if "on or off" in head:
        return head.replace("on or off", slot, 1)
    return _SWITCHES.sub(f"turn {slot} ", head)


def _as_setting(head: str, argument: Argument, slot: str) -> str:
    """As in "set the fan's speed to high"."""
    is_set = re.fullmatch(
        rf"(set|change|adjust) ((?!of )[\w']+ )*{re.escape(argument.label)}", head
    )
    return f"{head} to {slot}" if is_set else head


def _as_owner(head: str, argument: Argument, slot: str) -> str:
    """As in "record Biscuit's weight"."""
    if not (isinstance(argument.value, str) and _UNSPOKEN_NOUNS.fullmatch(argument.label)):
        return head
    return re.sub(rf"\b(an?|the) {argument.label}(?=['’]s )", slot, head, count=1)


def _as_day(head: str, argument: Argument, slot: str) -> str:
    """As in "show the agenda for tomorrow"."""
    if argument.role != "day":
        return head
    if argument.label not in ("day", "date", "night"):
        is_near = argument.said in ("today", "tomorrow", "yesterday")
        return re.sub(r"\bon (a|the) (day|date)$", slot if is_near else f"on {slot}", head)
    return re.sub(r"\b(for|on) (a|one) (given )?(day|date|night)$", f"for {slot}", head)


def _as_noun(head: str, argument: Argument, slot: str) -> str:
    """The value takes the place of "an item", "money" or "someone"."""
    own = re.escape(re.sub(r"(?<=\w\w)s$| number$", "", argument.label))
    nouns = "|".join(filter(None, (f"{own}s?", _STANDS_FOR.get(argument.role or ""))))
    found = re.search(
        rf"(?<= )(?:(?:an?|the|one|your) (?P<kind>(?:(?!(?:{_AFTER_A_PHRASE})\b)[\w-]+ ){{0,2}})"
        rf"|(?=some|money|funds|credit))(?P<noun>{nouns}){_PHRASE_ENDS}",
        head,
    )
    if not found or argument.role in ("day", "time", "moment", "duration", "words"):
        return head
    noun = found["noun"]
    if isinstance(argument.value, int | float) and argument.role not in ("money", "room"):
        if not _is_numbered(argument, found[0]):
            return head
        words = f"{found['kind'] or ''}{noun} {slot}"
    elif noun in argument.said.lower().split() or (
        _UNSPOKEN_NOUNS.fullmatch(noun)
        and found["kind"] in (None, "", "new ", "single ", "existing ")
    ):
        words = slot
    elif found[0].startswith(("a ", "an ")) and head.startswith(("create", "add a", "make")):
        words = f"{found[0]} {slot}"
    elif argument.said[0].isdigit() or argument.name.lower().endswith(("id", "number")):
        words = f"{noun} {slot}"
    elif "enum" in argument.schema and found[0].startswith(("the ", "your ")):
        return head
    else:
        words = (
            f"the {slot} {noun}"
            if argument.role == "room"
            else f"the {found['kind'] or ''}{noun} {slot}"
        )
    return head[: found.start()] + words + head[found.end() :]


def _as_things(head: str, argument: Argument, slot: str) -> str:
    """As in "order inner tubes" for "order parts". The brackets show where a count may go."""
    if not isinstance(argument.value, str) or argument.role or "enum" in argument.schema:
        return head
    things = re.escape(f"{argument.label}s")
    return re.sub(
        rf"^(order|buy|reorder|restock|sell) {things}{_PHRASE_ENDS}", rf"\1 [{slot}]", head
    )


def _is_numbered(argument: Argument, thing: str) -> bool:
    """Whether a number says which one is meant, as in "locker 6", and not how many or how much."""
    is_one = thing.startswith(("a ", "an ")) and not _MEASURES.search(argument.label)
    return isinstance(argument.value, int) and is_one


def _as_title(head: str, argument: Argument, slot: str) -> str:
    """As in "renew the borrowed book Emma"."""
    if argument.label != "title" or CREATES.match(head):
        return head
    return _A_THING.sub(rf"the \1 {slot}", head, count=1)


def _as_subject(head: str, argument: Argument, slot: str) -> str:
    """As in "check whether rye is in stock"."""
    if argument.label not in ("item", "product", "name", "query"):
        return head
    return re.sub(r"\b(whether|if) an? [\w, -]+? is\b", rf"\1 {slot} is", head)


def _as_kind(head: str, argument: Argument, slot: str) -> str:
    """As in "rent a small locker"."""
    is_kind = "enum" in argument.schema and _KINDS.fullmatch(argument.label)
    if not (is_kind and argument.said.replace(" ", "").isalpha()):
        return head
    if len(_A_THING.findall(head)) != 1:
        return _THINGS.sub(rf"\g<verb>{slot} \g<slot>\g<things>s", head)
    article = "an" if argument.said[0].lower() in "aeiou" else "a"
    return _A_THING.sub(rf"{article} {slot} \1", head)


def _as_count(head: str, argument: Argument, slot: str) -> str:
    """As in "sell 2 day tickets"."""
    if argument.label not in _COUNTS or not isinstance(argument.value, int):
        return head
    if "[" in head:
        return head.replace("[", f"{slot} [")
    ending = "" if argument.value == 1 else "s"
    return _THINGS.sub(rf"\g<verb>{slot} \g<slot>\g<things>{ending}", head)


def _as_room(head: str, argument: Argument, slot: str) -> str:
    if argument.role != "room" or not re.fullmatch(
        r"(?!the |my |all )[^\W\d][\w ']*", argument.said
    ):
        return head
    return re.sub(r"\bthe (lights?|lamps?|blinds|heating|thermostat|fan)$", rf"the {slot} \1", head)
