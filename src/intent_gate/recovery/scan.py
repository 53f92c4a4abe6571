"""One pass over free text, from marker to marker, that collects its answers."""

import re
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from intent_gate.errors import Failure
from intent_gate.recovery import reasoning
from intent_gate.recovery.call_groups import CallGroup, choose
from intent_gate.recovery.calls import ARGUMENT_KEYS, NAME_KEYS, is_action
from intent_gate.recovery.cursor import JSON_SPACE, cut_off
from intent_gate.recovery.dialects import functiongemma, headed, mistral, pythonic, xml
from intent_gate.recovery.envelopes import PLAN_KEYS, Calls, Envelopes
from intent_gate.recovery.literals import ValueParser
from intent_gate.recovery.markers import CALL_KEY, MARKER, THOUGHT_END, ends_early
from intent_gate.repairs import Repair

_DIALECTS: dict[str, Callable[[ValueParser], Calls]] = {
    "xml": xml.read,
    "headed": headed.read,
    "functiongemma": functiongemma.read,
    "mistral": mistral.read,
}
_ANSWER_KEYS = frozenset({*NAME_KEYS, *ARGUMENT_KEYS, *PLAN_KEYS, "role"})

_FLAT_ASIDE = re.compile(r"\{[^{}\[\]]*\}(?!\s*[,}\]]\s*[\"'{}\]])|\[[^{}\[\]]*\]")
_STRAY_CLOSERS = re.compile(rf"(?:\s*(?!{xml.MINIMAX})[}}\]])+")
_RUNS_ON = re.compile(
    r"""[\d"'“]|[.,]\d|\s*[\d.]*\d\s*\Z|\s*(?:,\s*)?["'“][\w .-]*["'”]\s*:|\s*,\s*\w+\s*[:=]"""
    r"|[ \t]*[*/+-][ \t]*\d|\s*,\s*[\"'“]"
)
_BARE_NAME = re.compile(r"\s*(?=[\w.:/-]+\s*\{)(?!call:)")
_KEYWORD_FOLLOWS = re.compile(r"\s*\w+\s*=")
_LINE_ENDS = re.compile(r"[ \t]*(?:[\r\n;,<#`]|\Z)")
_HASH_COMMENTS = re.compile(r"(?:\s*#[^\n]*\n)+\s*")
_BRACE = re.compile(r"[{}]")
_LAST_WORD = re.compile(r"""(?<![\w.-])([\w.-]++)[\s:(>"'`*]*+(?:(?<=```)json\s*+)?\Z""")
_HEADER = re.compile(
    r"""(?: (?:^|[<>]) (?!json|assistant) [a-z][\w.-]*+ | \w\(
          | (?i:arguments|args|input|parameters|params):
        ) [\s>*]*+ (?:```(?:json)?\s*+)? \Z""",
    re.MULTILINE | re.VERBOSE,
)


class Scanned(NamedTuple):
    calls: Calls | None
    """None if the text has no plan."""
    visible: str
    """The text without its reasoning."""


def scan(text: str, envelopes: Envelopes, actions: Container[str]) -> Scanned:
    parser = ValueParser(text, envelopes.nesting, envelopes.repairs)
    noted = len(parser.repairs)
    first = _Scan(parser, envelopes, actions)
    try:
        if first.run():
            return first.result()
    except Failure as failure:
        final = first.has_reasoned or failure.reason in ("cut_off", "too_deep")
        if final or not (end := reasoning.LONE_END.search(text, parser.position)):
            raise
        parser.position = end.end()
    # The chat template opened a reasoning block, so all up to here was a draft, whole or broken.
    parser.repairs[noted:] = ["reasoning"]
    rest = _Scan(parser, envelopes, actions, has_reasoned=True)
    rest.run()
    return rest.result()


class _Scan:
    def __init__(
        self,
        parser: ValueParser,
        envelopes: Envelopes,
        actions: Container[str],
        has_reasoned: bool = False,
    ) -> None:
        self.answers: list[CallGroup] = []
        self.has_reasoned = has_reasoned
        self._parser = parser
        self._envelopes = envelopes
        self._actions = actions
        self._visible: list[str] = []
        self._visible_from = self._answer_end = parser.position
        self._may_be_react = True
        self._thought_end = 0  # of a line of ReAct's reasoning that no heading follows
        self._in_thought = False
        self._note = parser.repairs.append
        self._gap: str | None = None  # see CallGroup.gap
        self._tagged = False
        self._owed = False  # a tag has opened, and its call has not come yet
        self._fence: int | None = None  # where the open fence's content starts
        self._has_fences = self._fenced_prose = False
        self._line = ""  # the end of the prose on this line
        self._braces = 0  # those that prose has opened

    def run(self) -> bool:
        """Read to the end, and return True; or to a closing reasoning tag that nothing opened."""
        parser, text = self._parser, self._parser.text
        while marker := MARKER.search(text, parser.position):
            self._prose(marker.start())
            if marker.lastgroup == "reasoning_end" and not self.has_reasoned:
                parser.position = marker.end()
                return False
            self._visit(marker)
        tail = text[parser.position :].strip()
        if self._owed or (self.answers and self._promises_more(tail)):
            raise cut_off()
        self._prose(len(text))
        return True

    def result(self) -> Scanned:
        visible = "".join([*self._visible, self._parser.text[self._visible_from :]])
        return Scanned(choose(self.answers, self._parser.repairs), visible)

    def _promises_more(self, tail: str) -> bool:
        if self._fence is not None:
            if not self._parser.text[self._fence :].strip() or tail.strip("`;"):
                return True
        elif self._tagged and tail.startswith(";") and tail != ";":
            return True
        return ends_early(tail)

    def _visit(self, marker: re.Match[str]) -> None:
        parser, kind = self._parser, marker.lastgroup
        self._in_thought = marker.start() < self._thought_end
        if kind == "json":
            self._json()
        elif kind == "python_list":
            self._add(pythonic.read(parser))
        elif kind == "python":
            self._python(marker)
        elif kind in _DIALECTS:
            self._add(_DIALECTS[kind](parser), marked=True)
        elif kind in ("debris", "reasoning_end"):
            raise parser.fault("a tag closes or continues something that never began")
        elif kind == "unknown_tag":
            raise parser.fault("a tag marks a call in a form that is not known")
        elif kind == "thought":
            self._thought(marker)
        else:
            parser.position = marker.end()
            self._markup(marker)

    def _markup(self, marker: re.Match[str]) -> None:
        parser, kind = self._parser, marker.lastgroup
        if kind == "tag":
            self._note("call_tag")
            self._tagged = self._owed = True
            self._line = ""
            if marker[0] == "[TOOL_CALLS]" and parser.match(_BARE_NAME):
                self._add(mistral.read(parser))
        elif kind == "tag_end":
            if self._owed or self._gap is None:
                raise parser.fault("a tag holds something other than a call")
            self._note("call_tag")
            self._tagged, self.answers[-1].marked = False, True
        elif kind == "fence":
            # A prompt may have opened the first fence, as it may a reasoning block.
            first = self._gap == "" and not self._has_fences and not marker[0].strip("`~")
            self._note("code_fence")
            self._fence = parser.position if self._fence is None and not first else None
            self._has_fences = True
            self._fenced_prose, self._line = False, ""
            if self._fence is not None and not self._tagged:
                self._gap = None
        elif kind == "comment":
            self._note("comments")
        elif kind == "token":
            self._note("special_token")
            self._gap, self._tagged = None, self._owed
        elif kind == "reasoning":
            if (end := reasoning.end_of(marker)) is None:
                raise cut_off()
            self.has_reasoned = True
            self._skip(marker.start(), end, "reasoning")
        else:
            parser.until(f"</{marker[0][1:]}")
            self._skip(marker.start(), parser.position, "prose")

    def _thought(self, marker: re.Match[str]) -> None:
        """ReAct's reasoning runs up to its next heading. Without one, its line is prose."""
        if self._may_be_react and (end := THOUGHT_END.search(marker.string, marker.end())):
            self._skip(marker.start(), end.end(), "reasoning")
        else:
            self._may_be_react = False
            if not self._in_thought:
                line_end = marker.string.find("\n", marker.end())
                self._thought_end = line_end if line_end >= 0 else len(marker.string)
            self._prose(marker.end())

    def _skip(self, start: int, end: int, repair: Repair) -> None:
        self._note(repair)
        self._visible.append(self._parser.text[self._visible_from : start])
        self._parser.position = self._visible_from = self._answer_end = end
        self._gap, self._line = None, ""

    def _prose(self, end: int) -> None:
        parser = self._parser
        prose = parser.text[parser.position : end]
        if not (bare := prose.strip()):
            if prose.strip(JSON_SPACE):
                self._note("odd_space")
            self._line = "" if "\n" in prose else self._line
        elif self._fence is not None and _HASH_COMMENTS.fullmatch(prose):
            self._note("comments")
        elif bare in (";", ",") and self._gap is not None:
            self._note("prose")
            self._gap = bare
        else:
            for brace in _BRACE.findall(prose):
                self._braces += 1 if brace == "{" else -1
                if self._braces < 0:
                    raise parser.fault("a `}` closes nothing")
            if CALL_KEY.search(prose):
                raise parser.fault("part of a call stands outside any object")
            self._ignore(prose)
        parser.position = end

    def _ignore(self, prose: str) -> None:
        if self._owed:
            raise self._parser.expected("a call")
        self._note("prose")
        self._gap, self._tagged, self._fenced_prose = None, False, self._fence is not None
        self._line = prose.rpartition("\n")[2].strip(" \t`") or (
            "" if "\n" in prose else self._line
        )

    def _json(self) -> None:
        parser, start, noted = self._parser, self._parser.position, len(self._parser.repairs)
        try:
            value = parser.value()
        except Failure as failure:
            aside = _FLAT_ASIDE.match(parser.text, start)  # such as {city: your own}
            if failure.reason != "unparseable" or not aside or aside.end() < parser.position:
                raise
            if CALL_KEY.search(aside[0]):
                raise
            parser.position, value = aside.end(), None
        calls = None if self._is_aside(value) else self._envelopes.open(value)
        if calls is None:
            del parser.repairs[noted:]
            self._ignore("data")
        elif self._may_be_parameters(value, calls, start):
            raise parser.fault("an object after a name may be a call or parameters", "ambiguous")
        else:
            self._add(calls, closed=isinstance(value, dict) and "steps" in value)

    def _may_be_parameters(self, value: Any, calls: Calls, start: int) -> bool:
        """As in `schedule({"action": "alarm.remove"})`, where the call is to `schedule`."""
        before = self._parser.text[max(self._answer_end, start - 200) : start]
        if self._tagged or not (word := _LAST_WORD.search(before)):
            return False
        if any(word[1] == call.action for call in calls):
            return False
        has_only_a_name = isinstance(value, dict) and value.keys() & _ANSWER_KEYS <= NAME_KEYS
        return is_action(word[1], self._actions) or (
            has_only_a_name and bool(_HEADER.search(before))
        )

    def _is_aside(self, value: Any) -> bool:
        """Whether a sentence has something in it that only looks like an answer."""
        if self._tagged:
            return False
        if value == []:  # such as a Markdown checkbox
            introduced = not self._line or self._line.endswith((":", "."))
            return not (introduced and _LINE_ENDS.match(self._parser.text, self._parser.position))
        if isinstance(value, dict) and value.keys() & _ANSWER_KEYS == {"name"}:
            name = str(value["name"])  # of a person, more likely than of an action
            in_passing = bool(self._line) or (len(value) > 1 and name.istitle())
            return in_passing and not {".", "_"} & set(name)
        return False

    def _python(self, opening: re.Match[str]) -> None:
        parser = self._parser
        starts_line = not self._line and not self._fenced_prose
        in_code = self._tagged or self._fence is not None
        keywords = _KEYWORD_FOLLOWS.match(parser.text, opening.end())
        if not (keywords or (starts_line and (in_code or {".", "_"} & set(opening[0])))):
            self._prose(opening.end())
            return
        calls = pythonic.read(parser)
        introduced = self._line.endswith(":") and not in_code
        alone = (starts_line or introduced) and _LINE_ENDS.match(parser.text, parser.position)
        self._add(calls, marked=True, mention=not alone)

    def _add(
        self, calls: Calls, *, marked: bool = False, closed: bool = False, mention: bool = False
    ) -> None:
        parser = self._parser
        if parser.match(_STRAY_CLOSERS):
            self._note("stray_closer")
        if _RUNS_ON.match(parser.text, parser.position):
            raise parser.fault("the call goes on after it has closed", "ambiguous")
        mention |= self._in_thought
        self.answers.append(CallGroup(calls, self._gap, marked or self._tagged, closed, mention))
        self._gap, self._owed, self._answer_end = "", False, parser.position
