"""An action's own wording, such as `turn {change} the [{room} ]lights`."""

import re
from collections.abc import Mapping

_SLOT = re.compile(r"\{([^{}\[\]]+)\}")
_OPTIONAL = re.compile(r"\[([^\[\]]*)\]")
_COUNTED = re.compile(r"(\{(\w+)\}(?: \{\w+\})? [a-z]{2,}(?:[^\Weisu]|[^\Wihosxz]e))s\b")
"""A regular plural after a slot, as in `{count} weeks`, which loses its ending after a 1."""


def slots(template: str) -> list[str]:
    """The parameters that a template names. Raises `ValueError` if it is malformed."""
    if not template.strip() or not template.isprintable():
        raise ValueError("it should be one line of text")
    if stray := re.search(r"[][{}]", _SLOT.sub("", _OPTIONAL.sub(r"\1", template))):
        raise ValueError(f"a `{stray[0]}` is unpaired, empty or nested")
    if not all(_SLOT.search(part) for part in _OPTIONAL.findall(template)):
        raise ValueError("a part in `[ ]` names no parameter")
    return _SLOT.findall(template)


def fill(template: str, values: Mapping[str, str]) -> tuple[str, set[str]] | None:
    """The phrase, and the parameters in it. None if a part outside brackets lacks its value."""

    def is_known(part: str) -> bool:
        return all(name in values for name in _SLOT.findall(part))

    kept = _OPTIONAL.sub(lambda part: part[1] if is_known(part[1]) else "", template)
    if not is_known(kept):
        return None
    kept = _COUNTED.sub(lambda part: part[1] if values[part[2]] == "1" else part[0], kept)
    phrase = _SLOT.sub(lambda slot: values[slot[1]], " ".join(kept.split()))
    return phrase, set(_SLOT.findall(kept))
