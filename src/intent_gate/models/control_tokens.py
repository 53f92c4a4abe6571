"""Keeping a control token that a user spells out from becoming a real one on a server."""

import re

# A server tokenizes the rendered chat as one string, so a spelt-out control token would become a
# real one. Its vocabulary is unknown here: whatever has the shape of one is split after its first
# character, by a zero-width space.
_CONTROL_TOKEN = re.compile(
    r"""  < (?= [|｜] | [\w:/▁.|｜-]{1,64} > )   # <|im_end|>  </s>  <start_of_turn>  <channel|>
        | \[ (?= [\w/|-]{1,64} \] | e~\[ )      # [INST]  [|user|]  [e~[
        | \] (?= ~!?b | <\] )                   # ]~b]  ]<]minimax[>[
        | [〈◁｜] (?= [\w/|]{1,64} [〉▷｜] )      # 〈|EOS|〉  ◁think▷  ｜DSML｜
    """,
    re.VERBOSE,
)
_SPLIT = re.compile(
    r"([<\[\]〈◁｜]|\\u(?:003c|3008|25c1|ff5c))(?:\u200b|\\u200b)",  # JSON may escape either
    re.IGNORECASE,
)


def defuse(text: str) -> str:
    """`text`, reading the same, in which no server will find a control token."""
    return _CONTROL_TOKEN.sub("\\g<0>\u200b", text)


def restore(text: str) -> str:
    """What a model copied from defused text, as the user wrote it."""
    return _SPLIT.sub(r"\1", text)
