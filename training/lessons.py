"""One step of training: a few actions of one catalog, and what the reader should make of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from random import Random

import numpy as np

from intent_gate.language.tokens import Span, tokenize
from intent_gate.reader import inputs
from intent_gate.reader.inputs import Joint, Kind, Reply, Role, State, Type
from training.corpus import (
    FIRST,
    LINK,
    OVERRULED,
    UNHEEDED,
    Action,
    Catalog,
    Line,
    Parameter,
    plain,
)
from training.variation import Variation, is_temporal

FOCUS = 3
"""How many actions of a step have their parameters read."""
UNKNOWN = -100
"""A label that no loss looks at."""
EITHER = -1
"""The role of a word that may be unheeded or idle, but is no parameter's value."""

_LABELS: dict[str, tuple[int, int]] = {
    **dict.fromkeys(
        ("request", "unmarked", "unsupported", "elsewhere"), (Kind.REQUEST, Reply.UNRELATED)
    ),
    **dict.fromkeys(("several", "foreign-names", "negative-requests"), (Kind.REQUEST, UNKNOWN)),
    **dict.fromkeys(("withdrawn", "refusals"), (Kind.WITHDRAWN, UNKNOWN)),
    **dict.fromkeys(("answer", "correction"), (UNKNOWN, Reply.VALUES)),
    "follow_up": (Kind.FOLLOW_UP, Reply.VALUES),
    **dict.fromkeys(("talk", "remark"), (Kind.TALK, Reply.UNRELATED)),
    "foreign": (Kind.FOREIGN, Reply.UNSURE),
    "yes": (Kind.TALK, Reply.YES),
    "yes-and-question": (UNKNOWN, Reply.YES),
    "no": (UNKNOWN, Reply.NO),
    "unsure": (UNKNOWN, Reply.UNSURE),
    "leave": (UNKNOWN, Reply.LEAVE),
}
_PHRASES = {
    "talk": 4,
    "refusals": 0.6,
    "negative-requests": 0.3,
    "foreign": 1,
    "foreign-names": 0.4,
    "yes": 3,
    "yes-and-question": 1,
    "no": 1.3,
    "unsure": 2.7,
    "leave": 0.3,
}
"""How many of each list a step has, on average."""
_LEADS = re.compile("at|on|in|for|from|until|by|the")


@dataclass
class Said:
    """An utterance with its labels."""

    line: Line
    action: Action | None = None
    typed: bool = True
    """False to hide capitals and punctuation, as speech recognition does."""

    def __post_init__(self) -> None:
        text = self.line.text
        tokens = tokenize(text)
        self.words = [token.word for token in tokens]
        self.styles = inputs.styles(text, tokens)
        if not self.typed:
            self.styles[:, :-1] = 0
        self.kind, self.reply = _LABELS[self.line.kind]
        if self.line.kind == "talk" and len(tokens) < 5:  # "lovely, thanks" may be a reply too
            self.reply = UNKNOWN
        self.marks: list[tuple[str, str, Span]] = []
        ends = accumulate(len(part.text) for part in self.line.parts)
        for part, end in zip(self.line.parts, ends, strict=True):
            start = end - len(part.text)
            inside = [i for i, t in enumerate(tokens) if t.start < end and start < t.end]
            if part.mark and inside:
                value = part.value or part.text.lower()
                self.marks.append((part.mark, value, (inside[0], inside[-1])))

    def joints(self) -> list[int]:
        if self.line.kind not in ("request", "several", "unmarked", "unsupported"):
            return [UNKNOWN] * len(self.words)
        joints: list[int] = [Joint.INSIDE] * len(self.words)
        for mark, _, (first, last) in self.marks:
            if mark == LINK:
                joints[first : last + 1] = [Joint.LINK] * (last + 1 - first)
            elif mark == FIRST:
                joints[first] = Joint.FIRST
        return joints


@dataclass
class Form:
    """One action's parameters, and the utterances that fill them."""

    action: Action
    declared: list[Parameter]
    rows: list[int] = field(default_factory=list)
    present: list[list[bool]] = field(default_factory=list)
    states: list[list[State]] = field(default_factory=list)

    def roles(self, said: Said, present: Sequence[bool]) -> list[int]:
        names = list(self.action.parameters)
        roles: list[int] = [Role.NONE] * len(said.words)
        for mark, _, (first, last) in said.marks:
            if mark in (UNHEEDED, OVERRULED):
                role: int = Role.UNHEEDED if mark == UNHEEDED else Role.OVERRULED
            elif present[names.index(mark)]:
                role = len(Role) + names.index(mark)
            else:  # the catalog's author might have left this parameter out
                parameter = self.action.parameters[mark]
                alone = sum(map(is_temporal, self.action.parameters.values())) == 1
                role = Role.UNHEEDED if parameter.type >= Type.DATE and alone else EITHER
                while first and _LEADS.fullmatch(said.words[first - 1]):
                    first -= 1
            roles[first : last + 1] = [role] * (last + 1 - first)
        return roles


@dataclass
class Lesson:
    actions: dict[Action, list[str]]
    """Those on offer, each with its words."""
    native: int
    """How many of them, from the first, are of one catalog."""
    said: list[Said]
    forms: list[Form]


class Lessons:
    def __init__(
        self, catalogs: Sequence[Catalog], phrases: dict[str, list[str]], seed: int
    ) -> None:
        self._catalogs = catalogs
        self._random = Random(seed)
        self._vary = Variation(catalogs, phrases, self._random)

    def __iter__(self) -> Iterator[Lesson]:
        while True:
            groups = []
            for catalog in self._catalogs:
                actions = self._random.sample(catalog.actions, len(catalog.actions))
                groups += [(catalog, actions[i : i + FOCUS]) for i in range(0, len(actions), FOCUS)]
            self._random.shuffle(groups)
            yield from (self._lesson(*group) for group in groups)

    def _lesson(self, catalog: Catalog, focus: list[Action]) -> Lesson:
        random, vary = self._random, self._vary
        said: list[Said] = []

        def say(line: Line, action: Action | None = None) -> int:
            said.append(Said(vary.mistyped(line), action, typed=vary.chance(0.65)))
            return len(said) - 1

        for name, mean in _PHRASES.items():
            for _ in range(int(mean + random.random())):
                say(plain(name, vary.phrase(name)))
        for _ in range(0 if catalog.name == "bundled" else 3):  # they are that catalog's own
            say(plain("elsewhere", vary.phrase("requests")))
        if vary.chance(0.7):
            say(vary.longer_yes())
        if vary.chance(0.4):
            say(vary.qualified_yes(None))
        valueless = [i for i, each in enumerate(said) if Reply.YES <= each.reply <= Reply.LEAVE]

        forms = []
        for action in focus:
            lines = [vary.line(line, action) for line in self._some(action.lines, 11)]
            if short := vary.short_reply(action):
                lines.append(short)
            form = Form(action, [vary.parameter(p, lines) for p in action.parameters.values()])
            for line in lines:
                if line.kind == "correction" and vary.chance(0.1):
                    line = vary.qualified_yes(line)
                row = say(line, action)
                if line.kind not in ("withdrawn", "unmarked"):
                    self._enter(form, row, said[row])
            for row in self._some(valueless, 1):
                self._enter(form, row, said[row])
            forms.append(form)

        share = round(len(catalog.others) * len(focus) / len(catalog.actions))
        for line in self._some(catalog.others, min(share, 13)):
            say(vary.with_aside(line) if line.kind != "remark" and vary.chance(0.1) else line)
        siblings = self._some([action for action in catalog.actions if action not in focus], 4)
        others = [other for other in random.sample(self._catalogs, 3) if other is not catalog]
        strangers = list(dict.fromkeys(random.choice(other.actions) for other in others))
        for action in strangers:
            for line in self._some(action.requests(), 1):
                say(line, action)
        short_lines = [
            plain("request", line.text)
            for action in catalog.actions
            for line in action.lines
            if line.kind in ("request", "unmarked") and not re.search(r"[,.?!] |.{60}", line.text)
        ]
        for _ in range(2 * (len(short_lines) > 2)):
            joined = random.sample(short_lines, 3 if vary.chance(0.12) else 2)
            if vary.chance(0.1):
                joined[random.randrange(2)] = plain("talk", vary.phrase("refusals"))
            say(vary.joined(joined))
        offered = {action: self._words(action) for action in (*focus, *siblings, *strangers)}
        return Lesson(offered, len(focus) + len(siblings), said, [f for f in forms if f.rows])

    def _enter(self, form: Form, row: int, said: Said) -> None:
        chance, names = self._vary.chance, list(form.action.parameters)
        marked = {mark for mark, _, _ in said.marks}
        if said.line.kind == "request":
            states = [State.FRESH] * len(names)
            present = [not chance(0.06) for _ in names]
        else:
            answering = said.line.kind == "answer"
            states = [
                State.ASKED
                if name == said.line.asked
                or (answering and chance(0.5 if name in marked else 0.15))
                else State.FILLED
                if chance((0.1 if answering else 0.75) if name in marked else 0.5)
                else State.EMPTY
                for name in names
            ]
            corrects = said.line.kind == "correction"
            present = [not (corrects and name in marked and chance(0.2)) for name in names]
        form.rows.append(row)
        form.states.append(states)
        form.present.append(present)

    def _words(self, action: Action) -> list[str]:
        chance = self._vary.chance
        if len(action.description) > 20 and chance(0.06):
            return words_of(replace(action, name="tool"))
        return words_of(replace(action, description="") if chance(0.04) else action)

    def _some(self, items: Sequence, most: int) -> list:
        return self._random.sample(items, min(most, len(items)))


def words_of(action: Action) -> list[str]:
    fields = [
        word
        for parameter in action.parameters.values()
        for word in (parameter.name, *parameter.options[: 5 * (parameter.type == Type.ENUM)])
    ]
    return inputs.action_words(action.name, action.description, fields)


def as_written(catalog: Catalog) -> Lesson:
    """A whole catalog with nothing varied, to measure on."""
    said = [Said(line) for line in catalog.others]
    forms = []
    for action in catalog.actions:
        form = Form(action, list(action.parameters.values()))
        for line in action.lines:
            said.append(Said(line, action))
            if line.kind != "withdrawn":
                rest = State.FRESH if line.kind == "request" else State.FILLED
                rest = State.EMPTY if line.asked else rest
                form.rows.append(len(said) - 1)
                form.present.append([True] * len(form.declared))
                form.states.append(
                    [State.ASKED if n == line.asked else rest for n in action.parameters]
                )
        forms.append(form)
    return Lesson({a: words_of(a) for a in catalog.actions}, len(catalog.actions), said, forms)


def pad(rows: Sequence[Sequence[int]], filler: int) -> np.ndarray:
    width = max(map(len, rows))
    return np.array([[*row, *[filler] * (width - len(row))] for row in rows])
