"""How models mark their reasoning. A call inside it is a draft, and never counts."""

import re

_WORD = "think|thought|reasoning|(?-i:reason)|reflection|scratch_?pad|analysis|monologue"
_TAG = rf"(?:\w{{1,12}}[:|_])?(?:{_WORD})(?:ing|s)?(?:[:_]\w{{1,12}})?"
_ELEMENT = re.compile(rf"<({_TAG})(?:[ ]\w+=[^<>\n]{{1,80}})?>", re.IGNORECASE)

_IN_TOKEN = r"\w{0,12}?(?:think|thought|reasoning)\w{0,12}"

# Closers that only ever end reasoning. Where one stands alone, the prompt opened the block.
_SURE_ENDS = {
    r"\[(?:THINK|THINKING|THOUGHT)\](?!\()": r"\[/(?:THINK|THINKING|THOUGHT)\]",
    r"◁think▷": r"◁/think▷",
    r"<\|channel>(?:thought)?": r"<channel\|>",
    rf"<\|(?!end|think\||content_)(?!\w*_end){_IN_TOKEN}\|>": (
        rf"<\|(?:(?:/|end){_IN_TOKEN}|{_IN_TOKEN}_end)\|>"
    ),
    r"<\|inner_prefix\|>": r"<\|inner_suffix\|>",
    r"<\|open\|>think<\|sep\|>": r"<\|close\|>think<\|sep\|>",
    r"Here[ ]are[ ]my[ ]reasoning[ ]steps:": r"\[BEGIN[ ]FINAL[ ]RESPONSE\]",
}
_OTHER_ENDS = {
    r"<\|channel\|>analysis": r"<\|end\|>",
    r"<\|think\|>": r"<\|(?:end|/think)\|>",
    r"<\|content_thinking\|>": r"<\|end_message\|>",
    r"```(?:think|thinking|thought|reasoning)\n": r"\n```(?!\w)",
    r"to=self<\|message\|>": r"<\|eom\|>",
    r"Here[ ]is[ ]my[ ]thought[ ]process:": r"Here[ ]is[ ]my[ ]response:",
    # Harmony and Gemma 4, decoded without their special tokens.
    r"\A(?-i:analysis(?=[A-Z]))": r"assistant(?=final|commentary|[ ]to=)",
    r"\A(?-i:thought)\n": r"<channel\|>",
}
_BLOCKS = [
    (re.compile(opener, re.IGNORECASE), re.compile(closer, re.IGNORECASE))
    for opener, closer in (_SURE_ENDS | _OTHER_ENDS).items()
]

OPENER = re.compile("|".join([_ELEMENT.pattern, *_SURE_ENDS, *_OTHER_ENDS]), re.IGNORECASE)
LONE_END = re.compile(
    "|".join(
        [f"</{_TAG}>", r"<\|end\|><\|start\|>assistant<\|channel\|>final", *_SURE_ENDS.values()]
    ),
    re.IGNORECASE,
)


def end_of(opener: re.Match[str]) -> int | None:
    """Where the block that `opener` begins ends; None if it never does."""
    text, start = opener.string, opener.start()
    if element := _ELEMENT.match(text, start):
        closer = re.compile(f"</{re.escape(element[1])}>", re.IGNORECASE)
    else:
        closer = next(closer for begins, closer in _BLOCKS if begins.match(text, start))
    end = closer.search(text, opener.end())
    return end.end() if end else None


def after_opening_block(text: str) -> str:
    """The text without the whole block of reasoning that it starts with, if it has one."""
    opener = OPENER.match(text, len(text) - len(text.lstrip()))
    return text[end_of(opener) :] if opener else text
