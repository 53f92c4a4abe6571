"""Steps and questions in words that can be spoken, for any catalog."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from intent_gate.language import templates
from intent_gate.language.commands import VERBS, command
from intent_gate.language.days import WEEKDAYS
from intent_gate.language.roles import Schema, description, label, role
from intent_gate.language.saying import listed, say, schema_or_empty
from intent_gate.language.units import UNITS, unit_of
from intent_gate.text import printable

_MAX_CHOICES = 5
_PREPOSITIONS = {"to": "to", "from": "from", "person": "for", "place": "in", "duration": "for"}
_PREPOSITIONS |= {"words": "saying", "topic": "about", "query": "for", "title": "called"}
_ORDER = ["title", "money", "query", "from", "to", "person", "room", "place", None]
_ORDER += ["time", "day", "moment", "duration", "topic", "words"]
_QUESTIONS = {
    "from": "From where?",
    "person": "Who do you mean?",
    "place": "Where?",
    "money": "How much?",
    "day": "Which day?",
    "time": "What time?",
    "moment": "When?",
    "duration": "For how long?",
    "words": "What should it say?",
    "topic": "What is it about?",
    "query": "What should I look for?",
}

# Nouns in a description that a parameter of this role stands for.
_STANDS_FOR = {"money": "money|funds", "person": "someone|somebody|contact|person"}
_STANDS_FOR |= {"to": "someone|somebody|contact|person", "place": "city|place|location"}
_UNSPOKEN_NOUNS = re.compile(
    r"items?|contacts?|person|some\w+|money|funds|device|city|place|location|product|text|entity|user"
    r"|pet|owner|patient|customer|client|guest|member|employee|student|colleague|friend"
)
_PHRASE_ENDS = r"(?=$|,| (?:to|from|in|into|on|off|at|for|of|with|as|and|by|out|up|back)\b)"
_SWITCHES = re.compile(r"^(change|set|control|adjust|switch|turn|toggle) ")
_SWITCH_LABELS = ("on", "enabled", "enable", "state", "active", "power")
_LINKS = {"until", "since", "before", "after", "by", "via", "near", "at", "in", "on", "with"}
_LINKS |= {"about"}
_LENGTHS = ("duration", "time", "length", "period", "stay")
_MOVES = re.compile(r"(arriv|leav|depart|return|expir)(e|es|s|ing)?")
_OWN_PREPOSITION = re.compile(
    r"(?i)(at|on|in|for|by|from|until|before|after|every|this|next|last|today|tonight|tomorrow"
    r"|yesterday|now)\b"
)


class _Argument(NamedTuple):
    name: str
    schema: Schema
    value: Any
    label: str
    role: str | None
    said: str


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
                _Argument(name, schema, value, label(name, schema), role(name, schema), said)
            )
    filled = templates.fill(says, {each.name: each.said for each in arguments}) if says else None
    head = command(action, about)
    opening, placed = filled or _woven(head, arguments)

    rest = sorted(
        (a for a in arguments if a.name not in placed), key=lambda a: _ORDER.index(a.role)
    )
    parts = [_appended(argument, head) for argument in rest]
    withs = [part.removeprefix("with ") for part in parts if part.startswith("with ")]
    tail = [part for part in parts if not part.startswith("with ")]
    if withs:  # before the free text, which has no end that can be heard
        at = len(tail) - sum(argument.role in ("topic", "words") for argument in rest)
        tail.insert(max(at, 0), f"with {listed(withs)}")
    return printable(" ".join([opening, *tail]))


def ask(action: str, about: str, name: str, schema: Schema) -> str:
    """The question for a parameter that was not said: "Which room?"."""
    verb, called, part = command(action, about).split()[0], label(name, schema), role(name, schema)
    described = description(schema)
    choices = [str(choice).replace("_", " ") for choice in schema.get("enum", ())]
    is_number = schema.get("type") in ("integer", "number")
    if 1 < len(choices) <= _MAX_CHOICES:
        question = f"{listed(choices, 'or')}?"
    elif schema.get("type") == "boolean":
        question = "on or off?" if called in _SWITCH_LABELS else f"with or without {_flag(called)}?"
    elif part in ("to", "from") and schema.get("format") in ("date", "time", "date-time"):
        question = "From when?" if part == "from" else "Until when?"
    elif part == "to" and (called in ("recipient", "recipients", "payee", "to")):
        question = _ask_recipient(verb, described, is_person=called != "to")
    elif part == "to" and not called.startswith(("to ", "target")):
        question = "Where to?"
    elif part in ("to", "from") and " " in called:
        question = f"{part} which {called.split()[-1]}?"
    elif called == "sender":
        question = "From whom?"
    elif part in _QUESTIONS and (" " not in called or part == "duration"):
        question = _QUESTIONS[part]
    elif found := re.fullmatch(r"(what|who|where|when|how \w+) to (\w+.*)", described):
        question = f"{found[1]} should I {found[2]}?"
    elif re.fullmatch(r"(how (many|much)|which)( \w+)?", described):
        question = f"{described}?"
    elif called in _LINKS:
        question = f"{called} {'where' if called in ('via', 'near') else 'what'}?"
    elif is_number and (counted := _counted(called)) is not None:
        question = f"How many {counted}".strip() + "?"
    elif part == "room":
        question = f"Which {called}?"
    elif is_number or part or re.search(r"\b(name|number|code|address|reason|note|path)$", called):
        question = f"What is the {called}?"
    else:
        question = f"Which {called}?"
    return printable(question[0].upper() + question[1:])


def _ask_recipient(verb: str, described: str, *, is_person: bool) -> str:
    if verb in ("send", "forward", "transfer", "give", "assign"):
        return f"Who should I {verb} it to?"
    if verb in ("pay", "call", "email", "text", "message", "invite"):
        return f"Who should I {verb}?"
    return "Who is it for?" if is_person or "who" in described else "Where to?"


def _woven(head: str, arguments: Sequence[_Argument]) -> tuple[str, set[str]]:
    """Put values where the description has a place for them.

    The values go in last, so that none is ever taken for words of the description.
    """
    head = re.sub(r"[][{}]", "", head)
    values: dict[str, str] = {}
    for index, argument in enumerate(arguments):
        slot = f"{{{index}}}"
        is_plain = not isinstance(argument.value, bool | Mapping | None)
        plain = (_as_verb, _as_setting, _as_owner, _as_day, _as_noun, _as_room)
        for weave in plain if is_plain else (_as_switch,):
            if (woven := weave(head, argument, slot)) != head:
                head, values[str(index)] = woven, argument.said
                break
    if " " not in head and arguments:  # a verb alone takes the first value: "call Ines"
        first = arguments[0]
        if not values and isinstance(first.value, str) and first.role in (None, "person", "title"):
            head, values["0"] = f"{head} {{0}}", first.said
    placed = {arguments[int(index)].name for index in values}
    return re.sub(r"\{(\d+)\}", lambda slot: values[slot[1]], head), placed


def _as_verb(head: str, argument: _Argument, slot: str) -> str:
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


def _as_switch(head: str, argument: _Argument, slot: str) -> str:
    if not isinstance(argument.value, bool) or argument.label not in _SWITCH_LABELS:
        return head
    if "on or off" in head:
        return head.replace("on or off", slot, 1)
    return _SWITCHES.sub(f"turn {slot} ", head)


def _as_setting(head: str, argument: _Argument, slot: str) -> str:
    """As in "set the fan's speed to high"."""
    is_set = re.fullmatch(
        rf"(set|change|adjust) ((?!of )[\w']+ )*{re.escape(argument.label)}", head
    )
    return f"{head} to {slot}" if is_set else head


def _as_owner(head: str, argument: _Argument, slot: str) -> str:
    """As in "record Biscuit's weight"."""
    if not (isinstance(argument.value, str) and _UNSPOKEN_NOUNS.fullmatch(argument.label)):
        return head
    return re.sub(rf"\b(an?|the) {argument.label}(?=['’]s )", slot, head, count=1)


def _as_day(head: str, argument: _Argument, slot: str) -> str:
    """As in "show the agenda for tomorrow"."""
    if argument.role != "day" or argument.label not in ("day", "date"):
        return head
    return re.sub(r"\bfor (a|one) (given )?(day|date)$", f"for {slot}", head)


def _as_noun(head: str, argument: _Argument, slot: str) -> str:
    """The value takes the place of "an item", "money" or "someone"."""
    own = re.escape(re.sub(r"(?<=\w\w)s$| number$", "", argument.label))
    nouns = "|".join(filter(None, (f"{own}s?", _STANDS_FOR.get(argument.role or ""))))
    found = re.search(
        rf"(?<= )(?:(?:an?|the|one|your) (?:(?!(?:to|of|in|for)\b)[\w-]+ )?|(?=some|money|funds))"
        rf"(?P<noun>{nouns}){_PHRASE_ENDS}",
        head,
    )
    is_count = isinstance(argument.value, int | float) and argument.role not in ("money", "room")
    if not found or is_count or argument.role in ("day", "time", "moment", "duration", "words"):
        return head
    noun = found["noun"]
    if _UNSPOKEN_NOUNS.fullmatch(noun) or noun in argument.said.lower().split():
        words = slot
    elif found[0].startswith(("a ", "an ")) and head.startswith(("create", "add a", "make")):
        words = f"{found[0]} {slot}"
    elif argument.said[0].isdigit() or argument.name.lower().endswith(("id", "number")):
        words = f"{noun} {slot}"
    elif "enum" in argument.schema and found[0].startswith(("the ", "your ")):
        return head
    else:
        words = f"the {slot} {noun}" if argument.role == "room" else f"the {noun} {slot}"
    return head[: found.start()] + words + head[found.end() :]


def _as_room(head: str, argument: _Argument, slot: str) -> str:
    if argument.role != "room" or not re.fullmatch(
        r"(?!the |my |all )[^\W\d][\w ']*", argument.said
    ):
        return head
    return re.sub(r"\bthe (lights?|lamps?|blinds|heating|thermostat|fan)$", rf"the {slot} \1", head)


def _appended(argument: _Argument, head: str) -> str:
    _, schema, value, called, part, said = argument
    if isinstance(value, bool):
        if called in _SWITCH_LABELS:
            return f"to {said}"
        return f"{'with' if value else 'without'} {_flag(called)}"
    if isinstance(value, int | float) and (counted := _quantity(argument)):
        return counted
    if part in ("day", "time", "moment") and called.split()[0] in ("start", "from", "end", "until"):
        return f"{'from' if called.startswith(('start', 'from')) else 'until'} {said}"
    if part in ("day", "time", "moment") and (moves := _MOVES.fullmatch(called)):
        return f"{moves[1]}ing {_when(said, part, '')}"
    if part in ("day", "time", "moment") and role(argument.name, {}):
        return _when(said, part, head)
    if part == "room":
        if not said[0].isalpha():
            return f"in {called} {said}"
        is_named = said.lower().startswith(("the ", "my ")) or said[0].isupper()
        return f"in {said}" if is_named else f"in the {said}"
    if part == "money":
        return f"for {said}"
    if part == "query" and head.startswith("play"):
        return f"matching {said}"
    if part == "title" and not re.match(r"create|add|make|set|save|start|book|schedule", head):
        return f"for {said}"
    if part in _PREPOSITIONS and (part != "duration" or called in _LENGTHS):
        return f"{_PREPOSITIONS[part]} {said}"
    if re.fullmatch("(from|to) (date|day|time)", called):
        return f"{called.split()[0]} {said}"
    if called.split()[-1] in _LINKS:
        return f"{called} {said}"
    if called in ("entity", "device", "item"):
        return f"for {said}"
    return f"with the {called} {'set to ' if 'enum' in schema else ''}{said}"


def _when(said: str, part: str, head: str) -> str:
    if _OWN_PREPOSITION.match(said):
        return said
    if part == "time" or (part == "moment" and not said.startswith(tuple(WEEKDAYS))):
        return f"{'for' if re.search('alarm|wake', head) else 'at'} {said}"
    return f"on {said}"


def _quantity(argument: _Argument) -> str | None:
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
    if counted := _counted(called):
        things = counted.removesuffix("s") if said == "1" else counted
        is_people = counted in ("people", "guests", "adults", "passengers", "players")
        return f"{'for' if is_people else 'with'} {said} {things}"
    return None


def _counted(called: str) -> str | None:
    """What a number counts, if it is a count: "guests" for "number of guests"."""
    if called in ("count", "quantity"):
        return ""
    if found := re.fullmatch(r"(?:number(?: of)?|n) (.+)|(.+) count", called):
        return found[1] or f"{found[2]}s"
    is_plural = re.fullmatch(r"(?!minimum|maximum)(\w+ )?(\w+[^sui]s|people|children)", called)
    return called if is_plural else None


def _flag(called: str) -> str:
    return re.sub(r"^(is|has|include|use|with|enable|show) (?=\w)", "", called)
