"""The names of the repairs, which docs/recovery.md explains. Policies use them: never rename."""

from typing import Literal

Repair = Literal[
    "call_tag",
    "code_fence",
    "prose",
    "reasoning",
    "special_token",
    "stray_closer",
    "repeated_call",
    "joined_calls",
    "call_in_content",
    "pythonic",
    "functiongemma",
    "xml",
    "mistral",
    "single_quotes",
    "smart_quotes",
    "unquoted_keys",
    "python_literals",
    "trailing_comma",
    "comments",
    "odd_space",
    "raw_newline",
    "doubled_braces",
    "duplicate_key",
    "stringified_arguments",
    "empty_arguments",
    "coerced",
    "null_omitted",
    "blank_omitted",
]
