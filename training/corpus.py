"""The files in datasets/, as catalogs and marked utterances."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

import yaml

from intent_gate.reader.inputs import Type

ROOT = Path(__file__).parents[1]
UNHEEDED, OVERRULED, LINK, FIRST = "!", "-", "&", "|"
"""Marks that name no parameter. The last two say where requests were joined."""

_MARK = re.compile(r"\[([^\[\]]+)\]\(([^()=]+)(?:=([^()]*))?\)")
_RICH = ("traps", "desks", "things", "sparse")
_LINES = {"?": "answer", ">": "correction", "+": "follow_up", "^": "withdrawn"}


@dataclass(frozen=True)
class Part:
    """A stretch of an utterance, and the parameter or other mark that it bears."""

    text: str
    mark: str | None = None
    value: str | None = None


@dataclass(frozen=True)
class Line:
    kind: str
    parts: tuple[Part, ...]
    asked: str | None = None

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    description: str
    options: tuple[str, ...] = ()


@dataclass(eq=False)
class Action:
    name: str
    description: str
    parameters: dict[str, Parameter] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)

    def requests(self) -> list[Line]:
        return [line for line in self.lines if line.kind == "request"]


@dataclass(eq=False)
class Catalog:
    name: str
    actions: list[Action] = field(default_factory=list)
    others: list[Line] = field(default_factory=list)
    """Talk, and requests that it does not serve."""
    repeats: int = 1
    """How often it comes up in an epoch: more often if it has many lines for each action."""

    @property
    def is_held_out(self) -> bool:
        """By name, so that adding catalogs moves none from one side to the other."""
        return crc32(self.name.encode()) % 16 == 0


def plain(kind: str, text: str) -> Line:
    return Line(kind, (Part(text),))


def read_catalogs() -> list[Catalog]:
    files = sorted((ROOT / "datasets/reader/catalogs").glob("*.txt"))
    return [catalog for file in files for catalog in _read(file)]


def _read(file: Path) -> Iterator[Catalog]:
    for block in f"\n{file.read_text('utf-8')}".split("\n## ")[1:]:
        name, *rows = filter(None, map(str.strip, block.splitlines()))
        catalog = Catalog(name, repeats=2 if file.stem.startswith(_RICH) else 1)
        for row in rows:
            try:
                _add(catalog, row)
            except (LookupError, ValueError) as error:
                raise ValueError(f"{file}: cannot read {row!r}: {error!r}") from None
        yield catalog


def _add(catalog: Catalog, row: str) -> None:
    sign, _, rest = row.partition(" ")
    if sign == "@":
        name, _, description = rest.partition("|")
        catalog.actions.append(Action(name.strip(), description.strip()))
    elif sign == "-":
        name, kind, description = map(str.strip, rest.split("|"))
        kind, _, listed = kind.partition(":")
        options = ("true", "false") if kind == "boolean" else listed.split(",") if listed else ()
        parameter = Parameter(name, Type[kind.upper()], description, tuple(map(str.strip, options)))
        catalog.actions[-1].parameters[name] = parameter
    elif sign in ("!", "~"):
        kind = "unsupported" if sign == "!" else "remark"
        catalog.others.append(plain(kind, _MARK.sub(r"\1", rest)))
    else:
        action, asked, text = catalog.actions[-1], None, rest if sign in _LINES else row
        if sign == "?":
            asked, text = map(str.strip, text.split(":", 1))
        parts = _parts(text)
        for part in parts:
            if part.mark not in (None, UNHEEDED, OVERRULED):
                options = action.parameters[part.mark].options
                if options and part.value not in options:
                    raise ValueError(f"{part.value} is not an option")
        action.lines.append(Line(_LINES.get(sign, "request"), parts, asked))


def _parts(text: str) -> tuple[Part, ...]:
    parts, done = [], 0
    for match in _MARK.finditer(text):
        parts += Part(text[done : match.start()]), Part(*match.groups())
        done = match.end()
    return (*parts, Part(text[done:]))


def read_phrases() -> dict[str, list[str]]:
    """Each list of phrases by its file's name, with the other bundled rows that fit one."""
    files = sorted((ROOT / "datasets/reader/phrases").glob("*.txt"))
    phrases = {f.stem: list(filter(None, f.read_text("utf-8").splitlines())) for f in files}
    talk = [*_rows("train/talk.jsonl"), *_rows("train/chat.jsonl")]
    phrases["talk"] += (
        row["text"] for row in talk if row["category"] not in ("state_question", "negated")
    )
    phrases["foreign"] += (row["text"] for row in _rows("languages.jsonl"))
    files = sorted((ROOT / "datasets/train").glob("commands-*.jsonl"))
    names = ["unsupported.jsonl", *(file.name for file in files)]
    phrases["requests"] = [row["text"] for name in names for row in _rows(f"train/{name}")]
    refusals = _rows("refusals.jsonl")
    phrases["refusals"] = [row["text"] for row in refusals if row["refuses"]]
    phrases["refusals"] += (row["text"] for row in talk if row["category"] == "negated")
    phrases["negative-requests"] = [row["text"] for row in refusals if not row["refuses"]]
    return phrases


def read_bundled() -> Catalog:
    """The default catalog, with its examples marked wherever a label quotes the utterance."""
    actions = {}
    for name, keys in yaml.safe_load((ROOT / "configs/catalog.yaml").read_bytes())[
        "actions"
    ].items():
        actions[name] = action = Action(name, keys["description"])
        for key, schema in keys["parameters"]["properties"].items():
            options = tuple(schema.get("enum", ()))
            kind = Type.ENUM if options else Type[schema["type"].upper()]
            action.parameters[key] = Parameter(key, kind, schema.get("description", ""), options)
    for file in sorted((ROOT / "datasets/train").glob("commands-*.jsonl")):
        for row in _rows(f"train/{file.name}"):
            if len(row["expected"]) == 1:
                (step,) = row["expected"]
                actions[step["action"]].lines.append(_marked(row["text"], step))
    others = [plain("unsupported", row["text"]) for row in _rows("train/unsupported.jsonl")]
    return Catalog("bundled", list(actions.values()), others, repeats=6)


def _marked(text: str, step: dict) -> Line:
    marked = text
    for name, value in step.get("parameters", {}).items():
        if value is not None:
            quoted = rf"(?<![\w\[(=]){re.escape(str(value))}(?![\w\]])"
            marked, found = re.subn(quoted, rf"[\g<0>]({name})", marked, count=1)
            if not found or name == "change":  # "on" is said in many places that are not its value
                return plain("unmarked", text)
    line = Line("request", _parts(marked))
    return line if line.text == text else plain("unmarked", text)


def _rows(name: str) -> list[dict]:
    return list(map(json.loads, (ROOT / "datasets" / name).read_text("utf-8").splitlines()))
