"""The question for a parameter that was not said, in words that can be spoken."""

import re
from operator import ge, gt, le, lt

from intent_gate.language.commands import command
from intent_gate.language.roles import (
    LINKS,
    SWITCH_LABELS,
    Schema,
    counted_by,
    description,
    flag,
    is_quality,
    label,
    moving,
    role,
)
from intent_gate.language.saying import listed
from intent_gate.text import printable

_MAX_CHOICES = 5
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
_BOUNDS = {"minimum": (lt, "at least"), "exclusiveMinimum": (le, "more than")}
_BOUNDS |= {"maximum": (gt, "at most"), "exclusiveMaximum": (ge, "less than")}
_ENDS = {"start": "starting", "end": "ending", "until": "ending", "finish": "ending"}
_ON_WHICH = {"day": "on which day?", "time": "at what time?", "moment": "when?"}


def ask(action: str, about: str, name: str, schema: Schema) -> str:
    """As in "Which room?". `about` is the action's description."""
    head, called, part = command(action, about), label(name, schema), role(name, schema)
    verb = head.split()[0]
    described = description(schema)
    choices = [str(choice).replace("_", " ") for choice in schema.get("enum", ())]
    is_number = schema.get("type") in ("integer", "number")
    if 1 < len(choices) <= _MAX_CHOICES:
        question = f"{listed(choices, 'or')}?"
    elif schema.get("type") == "boolean":
        question = "on or off?" if called in SWITCH_LABELS else _ask_flag(called)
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
    elif part in _ON_WHICH and (doing := moving(called) or _ENDS.get(called.split()[0])):
        question = f"{doing} {_ON_WHICH[part]}"
    elif part == "person" and called not in ("person", "who", "contact", "user", "username"):
        question = f"Which {called}?"
    elif part in _QUESTIONS and (
        " " not in called or part == "duration" or called.split()[-1] in LINKS
    ):
        question = _QUESTIONS[part]
    elif found := re.fullmatch(r"(what|who|where|when|how \w+) to (\w+.*)", described):
        question = f"{found[1]} should I {found[2]}?"
    elif re.fullmatch(r"(how (many|much)|which)( \w+)?", described):
        question = f"{described}?"
    elif called in LINKS:
        question = f"{called} {'where' if called in ('via', 'near') else 'what'}?"
    elif is_number and (counted := counted_by(called)) is not None:
        question = f"How many {counted}".strip() + "?"
    elif part == "room" or re.search(rf"\ban? (\w+ )?{re.escape(called)}\b(?! of)", head):
        question = f"Which {called}?"
    elif is_number or part or re.search(r"\b(name|number|code|address|reason|note|path)$", called):
        question = f"What is the {called}?"
    else:
        question = f"Which {called}?"
    return printable(question[0].upper() + question[1:])


def ask_another(name: str, schema: Schema, value: object) -> str:
    """For a value that its schema refuses, with the bound that it passes, if it is one."""
    for key, (passes, how) in _BOUNDS.items():
        bound = schema.get(key)
        if (
            isinstance(value, int | float)
            and isinstance(bound, int | float)
            and passes(value, bound)
        ):
            return f"The {label(name, schema)} must be {how} {bound:.12g}. What should it be?"
    return f"That {label(name, schema)} is not one I can use. What should it be?"


def _ask_flag(called: str) -> str:
    return f"is it {flag(called)}?" if is_quality(called) else f"with or without {flag(called)}?"


def _ask_recipient(verb: str, described: str, *, is_person: bool) -> str:
    if verb in ("send", "forward", "transfer", "give", "assign"):
        return f"Who should I {verb} it to?"
    if verb in ("pay", "call", "email", "text", "message", "invite"):
        return f"Who should I {verb}?"
    return "Who is it for?" if is_person or "who" in described else "Where to?"
