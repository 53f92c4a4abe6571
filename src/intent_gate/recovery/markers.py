"""What a scan of free text stops at. Everything between two markers is prose."""

import re

from intent_gate.recovery.dialects.pythonic import NAME

_THINK = "think|thinking|thought|reasoning|reflection|scratchpad|analysis"
_CALL = r"(?:tool|function)[_-]?(?:calls?|use|code|request)|tool"
_KEY = r"""["'“”‘] | /[/*] | \# | [^\W\d][\w.-]*\s*(?::|\Z) | \Z"""

REASONING_END = rf"</(?:{_THINK})> | \[/THINK\]"

# No alternative may read far and then fail, again and again over one stretch of text: a name is
# tried only where a word starts, and other repeats are bounded or end at the next marker's start.
_MARKERS = {
    "reasoning": rf"<(?:{_THINK})> | \[THINK\] | <\|channel\|>analysis",
    "reasoning_end": REASONING_END,
    "echo": r"<(?:tool_response|tool_result|tools)>",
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


def closer_of(opener: str) -> re.Pattern[str]:
    """What ends a block that is skipped whole."""
    closer = "<|end|>" if opener.startswith("<|") else f"{opener[0]}/{opener[1:]}"
    return re.compile(re.escape(closer), re.IGNORECASE)
