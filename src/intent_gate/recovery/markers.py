"""What a scan of free text stops at. Everything between two markers is prose."""

import re

from intent_gate.recovery import reasoning
from intent_gate.recovery.calls import ARGUMENT_KEYS, NAME_KEYS
from intent_gate.recovery.dialects import headed, xml
from intent_gate.recovery.dialects.pythonic import NAME
from intent_gate.recovery.envelopes import PLAN_KEYS

_CALL = rf"{xml.PREFIX}(?:(?:tool|function)[_-]?(?:calls?|use|code|request)|tools?){xml.SUFFIX}"
_SECTION = "tool[_▁]calls(?:_section)?[_▁]"
_KEY = r"""["'“”‘] | /[/*] | \# | [^\W\d][\w.-]*\s*(?::|\Z) | \Z"""
_IN_TAG = r"[\w|｜▁:/-]{0,30}"

TOKEN = re.compile(
    r"""<\|start_header_id\|>assistant<\|end_header_id\|> | <\|(?:im_start|start)\|>assistant
        | <start_of_turn>model | <\|channel\|>(?:final|commentary) | </?s> | <(?:eos|bos|pad)>
        | <end_of_turn> | <turn\|> | <start_function_response> | <\|tool_response>
        | <[|｜][\w▁]{1,40}[|｜]> | \[e~\[ | \ufeff""",
    re.VERBOSE | re.IGNORECASE,
)

# The first to match wins. None may read far and then fail, again and again over one stretch of
# text: a name is tried only where a word starts, and other repeats are bounded or end at the next
# marker's start.
_MARKERS = {
    "headed": headed.START,
    "reasoning": reasoning.OPENER.pattern,
    "reasoning_end": reasoning.LONE_END.pattern,
    "thought": r"(?:^|(?<=>))\*{0,2}Thought\*{0,2}:",
    "echo": r"<(?:tool|function)_(?:response|result|output)s?>",
    "xml": xml.START,
    "tag": rf"""(?:{xml.MINIMAX})?<{_CALL}> | <[|｜]{_SECTION}begin[|｜]> | <\|tool_call>
                | <\|(?:python_tag|tool_call|tool_call_start|function_call|START_ACTION)\|>
                | <\|content_invoke_tool_json\|> | <\|open\|>tools<\|sep\|>
                | <start_function_call> | \[TOOL_CALLS\]""",
    "tag_end": rf"""(?:{xml.MINIMAX})?</{_CALL}> | <[|｜]{_SECTION}end[|｜]> | <tool_call\|>
                    | <\|(?:tool_call_end|END_ACTION)\|> | <\|close\|>tools<\|sep\|>
                    | <end_function_call>""",
    "debris": rf"""</?{xml.PREFIX}(?:parameter[=>]|param(?:eter)?[ ]name=|arg_key|arg_value)
                   | </function> | <escape> | \[ARGS\] | ^{headed.INPUT}""",
    "unknown_tag": rf"""<(?!start_function_response>|\|tool_response>){_IN_TAG}?(?<![a-z])
                        (?:tool|function|invoke)(?:s|call|name)?(?![a-z]){_IN_TAG}(?:>|[ ]\w+=)""",
    "token": TOKEN.pattern,
    "fence": r"(?:`{3,}|~{3,}) (?:[\w+-]{1,20}(?=\s|[{\[]|\Z))?",
    "comment": r"^[ \t]*(?://[^\n]* | /\*(?s:.*?)(?:\*/|\Z))",
    "python_list": rf"\[\s*{NAME}\(",
    "json": rf"""\{{\s*(?:\{{\s*)?(?:{_KEY}) | \[\s*(?:[\[\]{{"'“] | /[/*] | \Z)""",
    "functiongemma": r"(?<![\w.:/-])call:[\w.:/-]+\{",
    "mistral": r"(?<![\w.:/-])[\w.:/-]+\[(?:ARGS|CALL_ID)\]",
    "python": rf"(?<![\w.-]){NAME}\(",
}
_NOT_WITHIN_A_WORD = r"(?!(?<=\w)\w|[ ](?<=\S[ ])(?!to=))"  # for speed alone
MARKER = re.compile(
    f"{_NOT_WITHIN_A_WORD}(?:{'|'.join(f'(?P<{kind}>{p})' for kind, p in _MARKERS.items())})",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
THOUGHT_END = re.compile(
    r"^(?=\*{0,2}(?:Action|Final Answer)\*{0,2}:)", re.MULTILINE | re.IGNORECASE
)

_KEYS = "|".join(sorted({*NAME_KEYS, *ARGUMENT_KEYS, *PLAN_KEYS}))
CALL_KEY = re.compile(
    rf"""["'“‘](?:{_KEYS})["'”’]\s*[:=]|\{{\s*(?:{_KEYS})\s*[:=]|,\s*(?:arguments|parameters):"""
)
"""A key of a call, which shows that broken JSON was meant as one."""

_OPENERS = (
    *("<tool_call>", "<function_call>", "<function=", "<start_function_call>", "<think>"),
    *("<|python_tag|>", "<|tool_call_start|>", "<|tool_call>", "[TOOL_CALLS]", "<|channel>"),
    *("<|tool_call_begin|>", "<｜tool▁call▁begin｜>", "<invoke name=", "<｜DSML｜invoke name="),
    *("<|tool_calls_section_begin|>", "<｜tool▁calls▁begin｜>", "<minimax:tool_call>"),
    *("<seed:tool_call>", "<function name="),
)
_LAST_FRAGMENT = re.compile(r"(?:[<\[][\w|｜▁: ]*|(?P<sure>[:,]|\[\w+\.[\w.]*))\Z")


def ends_early(prose: str) -> bool:
    """Whether the last words of a text announce more, or stop inside a marker."""
    last = _LAST_FRAGMENT.search(prose[-200:])
    return bool(last and (last["sure"] or last[0].endswith(":") or starts_opener(last[0])))


def starts_opener(fragment: str) -> bool:
    return any(opener.startswith(fragment) for opener in _OPENERS)
