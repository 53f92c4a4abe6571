"""A header that names the action, then its parameters as a JSON object."""

import re
from typing import NamedTuple

from intent_gate.records import Call
from intent_gate.recovery.literals import ValueParser
from intent_gate.repairs import Repair


class _HeaderSyntax(NamedTuple):
    repair: Repair
    header: re.Pattern[str]
    closing: re.Pattern[str]


def _token(words: str) -> str:
    """DeepSeek's tokens have wide bars and blocks, which often arrive as their ASCII doubles."""
    return rf"<[|｜]{words.replace(' ', '[_▁]')}[|｜]>"


def _form(repair: Repair, header: str, closing: str = "") -> _HeaderSyntax:
    return _HeaderSyntax(repair, re.compile(header, re.IGNORECASE), re.compile(closing))


_NAME = r"(?P<name>[\w./-]+)"
_BEGIN, _SEPARATOR, _END = map(_token, ("tool call begin", "tool sep", "tool call end"))
_FENCE, _FENCE_END = r"\s*(?:```(?:json)?)?", r"(?:\s*```)?"
_CHANNEL = r"<\|channel\|>\w{1,20}"
_ROLE = rf"(?:<\|start\|>assistant)?(?:{_CHANNEL})?[ ]?"
_ACTION = r"\*{0,2}Action\*{0,2}:\*{0,2}"
INPUT = r"\*{0,2}Action[ _]Input\*{0,2}:\*{0,2}"

_FORMS = (
    _form(
        "deepseek",
        rf"{_BEGIN}function{_SEPARATOR}{_NAME}{_FENCE}",
        rf"{_FENCE_END}(?:\s*{_END})?",
    ),
    _form("deepseek", rf"{_BEGIN}{_NAME}{_SEPARATOR}", rf"\s*{_END}"),
    _form(
        "kimi",
        rf"{_BEGIN}\s*(?P<id>(?:functions\.)?{_NAME}:\d+)\s*<\|tool_call_argument_begin\|>",
        rf"\s*{_END}",
    ),
    _form(
        "harmony",
        rf"{_ROLE}to=(?:functions\.)?{_NAME}\s*+(?:{_CHANNEL}\s*+)?(?:<\|constrain\|>\s*+)?"
        r"(?:json|code)?\s*+(?:<\|message\|>|(?<=[ ]json))",
        r"\s*<\|end\|>",
    ),
    _form("react", rf"{_ACTION}[ \t]*`?{_NAME}`?\s*{INPUT}{_FENCE}", _FENCE_END),
)

START = "|".join(
    [
        _BEGIN,
        rf"{_ROLE}to=(?:functions\.|(?!self<|user<)[\w./-]{{1,80}}[ ]?<\|(?!message\|><))",
        rf"(?:^|(?<=>)){_ACTION}(?=[^\n]{{0,200}}\s{{0,20}}{INPUT})",
    ]
)


def read(parser: ValueParser) -> tuple[Call, ...]:
    for form in _FORMS:
        if header := parser.match(form.header):
            if parser.peek() != "{":
                raise parser.expected("the parameters as an object")
            parser.repairs.append(form.repair)
            call = Call(header["name"], parser.value(), header.groupdict().get("id"))
            parser.match(form.closing)  # the object has closed, so the call is whole without it
            return (call,)
    raise parser.fault("a call's header is broken or incomplete")
