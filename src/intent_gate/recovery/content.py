"""The text of an assistant's message: an answer in words, or a call that a server left there."""

import re
from collections.abc import Container

from intent_gate.errors import Failure
from intent_gate.recovery.calls import garbled, is_action
from intent_gate.recovery.envelopes import Calls, Envelopes
from intent_gate.recovery.markers import CALL_KEY, MARKER, TOKEN, starts_opener
from intent_gate.recovery.reasoning import after_opening_block
from intent_gate.recovery.scan import scan
from intent_gate.repairs import Repair

_ALSO_IN_WORDS = ("token", "fence", "comment", "json", "python", "echo")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_CALL_ON_A_LINE = re.compile(
    r"""(?:^[ \t]*+|:[ ])
        (?: [^\W\d][\w.-]*+\(\s*+(?:\w++\s*+=|\)) | [a-z]++[._][\w.]++\(["'{] )""",
    re.MULTILINE | re.VERBOSE,
)
_OBJECT = re.compile(r"""\{\s*+["']""")
_COMPOUND = re.compile(r"(?<![\w.-])[^\W_]++(?:[._-][^\W_]++)++")
_SURE_SIGN = re.compile(
    r"""```(?:tool|function)|\[(?:[A-Z]+_)?(?:TOOL|FUNCTION)[A-Z_]*\]
        |\bdefault_api\.|\bfunctions\.[\w.]{1,80}:\d
        |["'](?:arguments|parameters|tool_calls|tool_name|action_input|functionCall|toolUse)["']\s*:
    """,
    re.VERBOSE,
)
_NAME = r"(?<![\w.-])([\w.-]++)"
_NAME_IN_SYNTAX = (
    re.compile(
        rf"""{_NAME}["'`*]*+
             (?: [(\[<>] | :\d | \s*+:?\s*+(?:```\w*+\s*+)?\{{ | [:,]?[ ]+(?:--\w|\w++=)
               | :?\r?\n[ \t]*+\w++[:=] | :[ ]\w++: )""",
        re.VERBOSE,
    ),
    re.compile(
        rf"""\b(?:action|call|command|function|name|tool)(?:[ _](?:call|name))?
             ["'*]*+[ ]?[:=][\s"'`*]*+{_NAME}(?![ ][a-z])""",
        re.VERBOSE | re.IGNORECASE,
    ),
    re.compile(r"\A\s*+/?(\w++[\w.-]*+)\s*+\Z"),
)


def read_content(
    text: str, nesting: int, repairs: list[Repair], actions: Container[str]
) -> Calls | None:
    """The calls in the text; () if it answers in words, and None if it says nothing."""
    said = after_opening_block(text)
    if _has_markup(said) or CALL_KEY.search(said) or _shows_call(said, actions):
        found: list[Repair] = []
        calls, said = scan(text, Envelopes(nesting, found, _refuse_inner_message), actions)
        if calls:
            repairs.extend(("call_in_content", *found))
        if calls is not None:
            return calls
        if _shows_call(said, actions):
            raise garbled("the message has a call in its text, in a form that cannot be read")
    return () if TOKEN.sub("", said).strip() else None


def _has_markup(text: str) -> bool:
    return any(marker.lastgroup not in _ALSO_IN_WORDS for marker in MARKER.finditer(text))


def _shows_call(text: str, actions: Container[str]) -> bool:
    """Whether a text has a call in any form, known or not. Other code and braces are only words."""
    last_tag = text[text.rfind("<") :].rstrip()
    return bool(
        _SURE_SIGN.search(text)
        or _CALL_ON_A_LINE.search(_CODE.sub("", text))
        or (len(last_tag) > 3 and starts_opener(last_tag))
        or any(is_action(name, actions) for sign in _NAME_IN_SYNTAX for name in sign.findall(text))
        or (_OBJECT.search(text) and any(is_action(n, actions) for n in _COMPOUND.findall(text)))
    )


def _refuse_inner_message(_: str) -> Calls:
    # Each level would read the same text once more.
    raise Failure("unparseable", "a message's text holds another message")
