"""An element for the call, around an element for each parameter, whose value is raw text."""

import re
from typing import Any, NamedTuple

from intent_gate.records import Call
from intent_gate.recovery.literals import ValueParser


class _ElementSyntax(NamedTuple):
    opening: re.Pattern[str]
    parameter: re.Pattern[str]
    """Captures `key`; `end`, if the closer repeats it; and `type`, if the form states one."""
    value_end: str
    closing: re.Pattern[str]


def _form(opening: str, parameter: str, value_end: str, closing: str) -> _ElementSyntax:
    return _ElementSyntax(
        re.compile(opening), re.compile(parameter), value_end, re.compile(closing)
    )


PREFIX = r"(?:\w{1,12}[:|]|[|｜]DSML[|｜])?"
SUFFIX = r"(?::\w{1,12})?"
MINIMAX = r"\]<\]minimax\[>\["
_NAME = r"(?P<name>[\w.:/-]+)"
_KEY = r"""(?P<key>[^\s<>"']+)"""
_QUOTE = "[\"']?"


def _tag(name: str) -> str:
    return f"{PREFIX}{name}{SUFFIX}"


_QWEN = _form(
    rf"<function={_QUOTE}{_NAME}{_QUOTE}>",
    rf"<parameter={_QUOTE}{_KEY}{_QUOTE}>",
    "</parameter>",
    rf"</function>|(?=</{PREFIX}tool_call>)",
)
_FORMS = (
    _QWEN,
    _form(  # MiniMax M2, DeepSeek V3.2 and V4, MiniCPM
        rf"<{PREFIX}(?:invoke|function) name={_QUOTE}{_NAME}{_QUOTE}>",
        rf"<(?P<end>{PREFIX}param(?:eter)?) name={_QUOTE}{_KEY}{_QUOTE}"
        r'(?: string="(?P<type>true|false)")?>',
        "</{end}>",
        rf"</{PREFIX}(?:invoke|function)>",
    ),
    _form(  # MiniMax M3
        rf'{MINIMAX}<invoke name="{_NAME}">',
        rf"{MINIMAX}<(?!/){_KEY}>",
        "]<]minimax[>[</{key}>",
        rf"{MINIMAX}</invoke>",
    ),
    _form(  # GLM
        rf"<{_tag('tool_call')}>\s*{_NAME}(?:<{_tag('tool_sep')}>)?",
        rf"<{_tag('arg_key')}>{_KEY}</{_tag('arg_key')}>\s*<(?P<end>{_tag('arg_value')})>",
        "</{end}>",
        rf"</{_tag('tool_call')}>",
    ),
    _form(  # Kimi K3
        rf'<\|open\|>call tool="{_NAME}"(?: index="\d+")?<\|sep\|>',
        rf'<\|open\|>argument key="{_KEY}" type="(?P<type>\w+)"<\|sep\|>',
        "<|close|>argument<|sep|>",
        r"<\|close\|>call<\|sep\|>",
    ),
)

START = "|".join(
    [
        "<function=",
        rf"(?:{MINIMAX})?<{PREFIX}(?:invoke|function)[ ]name=",
        rf"<{_tag('tool_call')}>(?=\s*+[\w.:/-]++\s*+<{PREFIX}(?:arg_key|tool_sep|/{PREFIX}tool_call))",
        r"<\|open\|>call[ ]",
    ]
)

_SPACE = re.compile(r"\s*")
_FRAMING = re.compile(r"\A\r?\n|\r?\n\Z")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!\]\]>).)*)\]\]>", re.DOTALL)


def read(parser: ValueParser) -> tuple[Call, ...]:
    for form in _FORMS:
        if opening := parser.match(form.opening):
            parser.repairs.append("xml")
            return (_call(parser, form, opening["name"]),)
    raise parser.expected("an element that names an action")


def _call(parser: ValueParser, form: _ElementSyntax, action: str) -> Call:
    parser.match(_SPACE)
    if form is _QWEN and parser.peek() == "{":  # as Llama writes it
        call = Call(action, parser.value())
        parser.match(_SPACE)
        parser.match(form.closing)  # the object has closed, so the call is whole without it
        return call
    parameters: dict[str, Any] = {}
    untyped = False
    while parameter := parser.match(form.parameter):
        parts = parameter.groupdict()
        raw = parser.until(form.value_end.format(**parts))
        if form.parameter.search(raw):
            raise parser.fault("a parameter was not closed, or holds others", "ambiguous")
        untyped |= parts.get("type") is None
        if form is _QWEN:
            raw = _FRAMING.sub("", raw)
        parser.put(parameters, parts["key"], _value(raw, parts.get("type"), parser))
        parser.match(_SPACE)
    if not parser.match(form.closing):
        raise parser.expected("a parameter or the end of the call")
    return Call(action, parameters, untyped=untyped)


def _value(raw: str, stated: str | None, parser: ValueParser) -> Any:
    if stated in (None, "true", "string"):
        return wrapped[1] if (wrapped := _CDATA.fullmatch(raw)) else raw
    inner = ValueParser(raw, parser.nesting, parser.repairs)
    value = inner.value(depth=1)
    if inner.peek():
        raise parser.fault("something follows a parameter's value")
    return value
