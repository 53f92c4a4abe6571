"""New utterances and schemas from the written ones, so that few are seen twice."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from intent_gate.reader.inputs import Type
from intent_gate.text import spoken_name
from training.corpus import (
    FIRST,
    LINK,
    OVERRULED,
    UNHEEDED,
    Action,
    Catalog,
    Line,
    Parameter,
    Part,
    plain,
)

_TEMPORAL = re.compile(
    r"\b(date|time|day|days|when|at|start|end|until|since|due|deadline|duration|minutes|hours|"
    r"seconds|delay|repeat|every|schedule|period|month|week|year|nights|check|frequency|recur\w*)\b"
)
_LINKS = (
    *(" and ", " and ", " and ", ", and ", " and then ", ", then ", " then ", ". ", ", "),
    *(". Also, ", " and also ", ". Then ", ", and after that ", ". After that, ", ", plus ", "; "),
)
_PAUSES = (", ", ", ", ", ", " ", ". ", "... ", " - ")
_AFTERTHOUGHTS = (", sorry", ", I mean", " I mean", ", rather", " even", ", I meant", " actually")
_ANSWERS = ("{}", "{}", "{}", "{}.", "{} please", "it's {}", "um, {}", "let's say {}", "{} I think")
_CHANGES = (
    *("no, {}", "no {}", "make it {}", "actually {}", "I meant {}", "{} instead", "sorry, {}"),
    *("no, make that {}", "change it to {}", "yes but {}", "I said {}", "ok but make it {}"),
    *("yes, but {} instead", "{}", "{} would be better", "sure, {} though", "no, I'd like {}"),
)
_FOLLOW_UPS = ("what about {}?", "and {}", "and {} too", "how about {}", "{} as well", "now {}")


def is_temporal(parameter: Parameter) -> bool:
    named = f"{spoken_name(parameter.name)} {parameter.description.lower()}"
    return parameter.type >= Type.DATE or bool(_TEMPORAL.search(named.replace(" at ", " ")))


class Variation:
    def __init__(self, catalogs: Sequence[Catalog], phrases: dict[str, list[str]], random: Random):
        self._phrases = phrases
        self._random = random
        self._own: dict[tuple[Action, str], list[Part]] = defaultdict(list)
        self._shared: dict[tuple[str, Type], list[Part]] = defaultdict(list)
        for action in (action for catalog in catalogs for action in catalog.actions):
            for part in (part for line in action.lines for part in line.parts):
                if parameter := action.parameters.get(part.mark or ""):
                    self._own[action, parameter.name].append(part)
                    self._shared[_pool(parameter)].append(part)

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def phrase(self, name: str) -> str:
        return self._random.choice(self._phrases[name])

    def parameter(self, parameter: Parameter, lines: Sequence[Line]) -> Parameter:
        """As another author might have declared it. An enum may lack a value that `lines` say."""
        said = {p.text.lower() for line in lines for p in line.parts if p.mark == parameter.name}
        names = sorted(text for text in said if re.fullmatch(r"[a-z]+( [a-z]+)?", text))
        is_named = len(names) == len(said) > 2 and not is_temporal(parameter)
        if parameter.type == Type.STRING and is_named and self.chance(0.3):
            parameter = replace(parameter, type=Type.ENUM, options=tuple(names))
        elif not self.chance(0.25):
            names = []
        if parameter.type == Type.ENUM and len(parameter.options) > 2 and names:
            kept = self._random.sample(parameter.options, len(parameter.options) - 1)
            parameter = replace(parameter, options=tuple(kept))
        if parameter.description and self.chance(0.2):
            hidden = self.chance(0.25)
            parameter = replace(parameter, **{"name": "value"} if hidden else {"description": ""})
        loose = 0.5 if parameter.type >= Type.DATE else 0.04
        if not parameter.options and parameter.type != Type.LIST and self.chance(loose):
            parameter = replace(parameter, type=Type.STRING)
        return parameter

    def line(self, line: Line, action: Action) -> Line:
        """With other values, and now and then an aside, a condition or second thoughts."""
        parts = [self._other(p, action) if self.chance(0.45) else p for p in line.parts]
        line = replace(line, parts=tuple(parts))
        if line.kind != "request" or len(line.text) > 90:
            return line
        roll = self._random.random()
        if roll < 0.09:
            return self.with_aside(line)
        if roll < 0.13:
            return self._beside(line, Part(self.phrase("conditions"), UNHEEDED), before=0.3)
        if roll < 0.19 and not any(map(is_temporal, action.parameters.values())):
            return self._beside(line, Part(self.phrase("delays"), UNHEEDED), before=0.15)
        if 0.19 < roll < 0.26:
            return self._corrected(line, action)
        if 0.26 < roll < 0.31:
            return replace(self._beside(line, Part(self.phrase("retractions"))), kind="withdrawn")
        if 0.31 < roll < 0.35:
            return self._naming(line, action, "exceptions", is_said=self.chance(0.4))
        if 0.35 < roll < 0.37:
            return self._naming(line, action, "additions", is_said=True)
        if 0.37 < roll < 0.4:
            return self._doubled(line, action)
        return line

    def mistyped(self, line: Line) -> Line:
        """Now and then, with a letter of one long word dropped or swapped with the next."""
        parts = list(line.parts)
        index = self._random.randrange(len(parts))
        inside = [
            m.start() for m in re.finditer("(?<=[a-z]{2})[a-z](?=[a-z]{2})", parts[index].text)
        ]
        if not inside or parts[index].mark or not self.chance(0.06):
            return line
        text, at = parts[index].text, self._random.choice(inside)
        slip = self._random.choice([text[at + 1], text[at + 1] + text[at]])
        parts[index] = Part(text[:at] + slip + text[at + 2 :])
        return replace(line, parts=tuple(parts))

    def with_aside(self, line: Line) -> Line:
        return self._beside(line, Part(self.phrase("asides")), before=0.55)

    def short_reply(self, action: Action) -> Line | None:
        """An answer, a correction or a follow-up that is little more than one value."""
        name = self._random.choice([*action.parameters] or [""])
        if not (said := self._own[action, name]):
            return None
        kind, forms = self._random.choice(
            [("answer", _ANSWERS), ("correction", _CHANGES), ("follow_up", _FOLLOW_UPS)]
        )
        before, after = self._random.choice(forms).split("{}")
        parts = Part(before), self._other(self._random.choice(said), action), Part(after)
        return Line(kind, parts, name if kind == "answer" else None)

    def joined(self, lines: Sequence[Line]) -> Line:
        parts = list(_bare(lines[0]))
        for line in lines[1:]:
            text = "".join(part.text for part in _bare(line))
            parts += Part(self._random.choice(_LINKS), LINK), Part(_lower(text), FIRST)
        return Line("several", tuple(parts))

    def longer_yes(self) -> Line:
        """A short yes, and then another, or the question that followed another."""
        yes = min((self.phrase("yes") for _ in range(3)), key=len).rstrip(".!")
        *_, question = re.split(
            r"(?<=[.!]) ", asking := self.phrase("yes-and-question"), maxsplit=1
        )
        rest = question if question != asking and self.chance(0.6) else self.phrase("yes")
        return plain("yes-and-question", f"{yes}. {rest}")

    def qualified_yes(self, change: Line | None) -> Line:
        """A yes that is none, because a change or a condition follows it."""
        yes = min((self.phrase("yes") for _ in range(3)), key=len).rstrip(".!")
        lead = Part(yes + self._random.choice([", but ", " but ", ", ", ". ", " "]))
        if change is not None:
            return replace(change, parts=(lead, *change.parts))
        return Line("unsure", (lead, Part(self.phrase("conditions"))))

    def _other(self, part: Part, action: Action) -> Part:
        if (parameter := action.parameters.get(part.mark or "")) is None:
            return part
        own = parameter.options or self.chance(0.4)
        pool = self._own[action, parameter.name] if own else self._shared[_pool(parameter)]
        other = self._random.choice(pool or [part])
        # An option may be said by a verb or a whole clause, which fits only its own sentence.
        if parameter.options and any(p.text.lower() != str(p.value).lower() for p in (part, other)):
            return part
        return replace(other, mark=part.mark)

    def _beside(self, line: Line, extra: Part, before: float = 0) -> Line:
        gap = Part(self._random.choice([", ", " ", ", ", ". "] if not extra.mark else [" ", ", "]))
        if self.chance(before):
            return replace(line, parts=(extra, gap, *line.parts))
        return replace(line, parts=(*_bare(line), gap, replace(extra, text=_lower(extra.text))))

    def _targets(self, action: Action) -> list[str]:
        """The parameters whose values are short names, of which one is taken."""
        return [
            name
            for name, parameter in action.parameters.items()
            if parameter.type == Type.STRING
            and not is_temporal(parameter)
            and (said := self._own[action, name])
            and all(len(part.text.split()) <= 3 for part in said)
        ]

    def _naming(self, line: Line, action: Action, phrases: str, is_said: bool) -> Line:
        """With an exception or an addition that names a value, and that no parameter carries."""
        marked = {part.mark for part in line.parts}
        names = [name for name in self._targets(action) if (name in marked) == is_said]
        if not names:
            return line
        value = self._other(
            self._random.choice(self._own[action, self._random.choice(names)]), action
        )
        if value.text in line.text:
            return line
        return self._beside(line, Part(self.phrase(phrases).format(value.text), UNHEEDED))

    def _doubled(self, line: Line, action: Action) -> Line:
        """With two targets where the parameter takes one."""
        parts, names = list(line.parts), self._targets(action)
        if not (places := [index for index, part in enumerate(parts) if part.mark in names]):
            return line
        other = self._other(parts[index := self._random.choice(places)], action)
        if other.text in line.text:
            return line
        the = "the " * (index > 0 and parts[index - 1].text.endswith("the ") and self.chance(0.6))
        parts[index + 1 : index + 1] = Part(f" and {the}"), other
        return replace(line, parts=tuple(parts))

    def _corrected(self, line: Line, action: Action) -> Line:
        parts = list(_bare(line))
        short = [i for i, p in enumerate(parts) if p.mark in action.parameters and len(p.text) < 25]
        if not short:
            return line
        right = parts[index := self._random.choice(short)]
        wrong = replace(self._other(right, action), mark=OVERRULED)
        if wrong.text == right.text:
            return line
        pause, second = (self._random.choice(gaps) for gaps in (_PAUSES, (" ", ", ")))
        edit = Part(
            f"{pause}{'no' if self.chance(0.2) else _lower(self.phrase('corrections'))}{second}"
        )
        if self.chance(0.08):
            parts[index : index + 1] = Part("not "), wrong, Part(" but "), right
        elif self.chance(0.15):
            parts += Part(self._random.choice([", not ", " instead of ", " not "])), wrong
        elif self.chance(0.08):
            parts[index : index + 1] = wrong, Part(pause), right
            parts.append(Part(self._random.choice(_AFTERTHOUGHTS)))
        elif self.chance(0.06):
            parts[index] = wrong
            parts += Part(f"{pause}not "), wrong, Part(", "), right
        elif self.chance(0.45):
            parts[index : index + 1] = wrong, edit, right
        else:
            parts = [*parts[:index], wrong, *parts[index + 1 :], edit, right]
        return replace(line, parts=tuple(parts))


def _pool(parameter: Parameter) -> tuple[str, Type]:
    """Parameters with the same key may lend each other their values."""
    if parameter.type >= Type.DATE:
        return "", parameter.type
    last = spoken_name(parameter.name).rpartition(" ")[2]
    return last if last in ("date", "time", "city") else spoken_name(parameter.name), parameter.type


def _bare(line: Line) -> tuple[Part, ...]:
    *parts, last = line.parts
    return (*parts, replace(last, text=last.text.rstrip(".?! ")))


def _lower(text: str) -> str:
    return text[:1].lower() + text[1:]
