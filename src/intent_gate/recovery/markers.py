"""What a scan of free text stops at. Everything between two markers is prose."""

import re

from intent_gate.recovery.calls import ARGUMENT_KEYS, NAME_KEYS
from intent_gate.recovery.dialects.pythonic import NAME
from intent_gate.recovery.envelopes import PLAN_KEYS

_THINK = "think|thinking|thought|reasoning|reflection|scratchpad|analysis"
_CALL = r"(?:tool|function)[_-]?(?:calls?|use|code|request)|tools?"
_KEY = r"""["'“”‘] | /[/*] | \# | [^\W\d][\w.-]*\s*(?::|\Z) | \Z"""

REASONING_END = re.compile(rf"</(?:{_THINK})>|\[/THINK\]", re.IGNORECASE)

# No alternative may read far and then fail, again and again over one stretch of text: a name is
# tried only where a word starts, and other repeats are bounded or end at the next marker's start.
_MARKERS = {
    "reasoning": rf"<(?:{_THINK})> | \[THINK\] | <\|channel\|>analysis",
    "reasoning_end": REASONING_END.pattern,
    "echo": r"<(?:tool_response|tool_result)>",
    "xml": r"<function=",
    "tag": rf"""<(?:{_CALL})> | <\|(?:python_tag|tool_call|tool_call_start)\|> | <\|tool_call>
                | <start_function_call> | \[TOOL_CALLS\]""",
    "tag_end": rf"</(?:{_CALL})> | <\|tool_call_end\|> | <tool_call\|> | <end_function_call>",
    "debris": r"</?parameter[=>] | </function> | <escape> | \[ARGS\]",
    "token": r"""<\|start_header_id\|>assistant<\|end_header_id\|> | <\|im_start\|>assistant
                 | <start_of_turn>model | <[|｜][\w▁]{1,40}[|｜]> | </?s> | <(?:eos|bos|pad)>
                 | <end_of_turn> | <start_function_response> | \ufeff""",
    "fence": r"(?:`{3,}|~{3,}) (?:[\w+-]{1,20}(?=\s|[{\[]|\Z))?",
    "comment": r"^[ \t]*(?://[^\n]* | /\*(?s:.*?)(?:\*/|\Z))",
    "python_list": rf"\[\s*{NAME}\(",
    "json": rf"""\{{\s*(?:\{{\s*)?(?:{_KEY}) | \[\s*(?:[\[\]{{"'“] | /[/*] | \Z)""",
    "functiongemma": r"(?<![\w.:/-])call:[\w.:/-]+\{",
    "mistral": r"(?<![\w.:/-])[\w.:/-]+\[(?:ARGS|CALL_ID)\]",
    "python": rf"(?<![\w.-]){NAME}\(",
}
MARKER = re.compile(
    "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _MARKERS.items()),
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)

_KEYS = "|".join(sorted({*NAME_KEYS, *ARGUMENT_KEYS, *PLAN_KEYS}))
CALL_KEY = re.compile(
    rf"""["'“‘](?:{_KEYS})["'”’]\s*[:=]|\{{\s*(?:{_KEYS})\s*[:=]|,\s*(?:arguments|parameters):"""
)
"""A key of a call, which shows that broken JSON was meant as one."""

_OPENERS = (
    *("<tool_call>", "<function_call>", "<function=", "<start_function_call>", "<think>"),
    *("<|python_tag|>", "<|tool_call_start|>", "<|tool_call>", "[TOOL_CALLS]"),
)
_LAST_FRAGMENT = re.compile(r"(?:[<\[][\w|]*|(?P<sure>[:,]|\[\w+\.[\w.]*))\Z")
_BARE_CALL = re.compile(rf"\s*(?:```tool_code\s+)?{NAME}\(\s*(?:\w+\s*=|\))")
_CALLING = ("tag", "tag_end", "xml", "functiongemma", "mistral", "python_list", "reasoning")


def ends_early(prose: str) -> bool:
    """Whether the last words of a text announce more, or stop inside a marker."""
    last = _LAST_FRAGMENT.search(prose[-200:])
    return bool(last and (last["sure"] or any(opener.startswith(last[0]) for opener in _OPENERS)))


def attempts_call(text: str) -> bool:
    """Whether a text shows any sign of a call, however broken."""
    kinds = (marker.lastgroup for marker in MARKER.finditer(text))
    return bool(CALL_KEY.search(text) or _BARE_CALL.match(text)) or any(
        k in _CALLING for k in kinds
    )


def closer_of(opener: str) -> re.Pattern[str]:
    """What ends a block that is skipped whole."""
    closer = "<|end|>" if opener.startswith("<|") else f"{opener[0]}/{opener[1:]}"
    return re.compile(re.escape(closer), re.IGNORECASE)
