"""The values of `format` that are checked. jsonschema's own set depends on what is installed."""

import re
from collections.abc import Callable
from datetime import date
from ipaddress import IPv4Address, IPv6Address

_CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d"
_TIME = rf"{_CLOCK}(?::(?:[0-5]\d|60)(?:\.\d+)?)?(?:Z|[+-]{_CLOCK})?"
"""Wider than RFC 3339: people mean local times, and pydantic gives those the same format."""
_DATE = r"\d{4}-\d\d-\d\d"
_LABEL = r"(?!-)[a-z0-9-]{1,63}(?<!-)"
_HOST = rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_URI_CHARS = r"(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[0-9a-f]{2})*"
_DURATION = (
    r"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?)"
)


def _like(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.ASCII | re.IGNORECASE).fullmatch


def _dated(pattern: str) -> Callable[[str], object]:
    like = _like(pattern)
    return lambda text: like(text) and date.fromisoformat(text[:10])


_FORMATS: dict[str, Callable[[str], object]] = {
    "date": _dated(_DATE),
    "date-time": _dated(f"{_DATE}[T ]{_TIME}"),
    "time": _like(_TIME),
    "duration": _like(_DURATION),
    "email": _like(rf"{_ATOM}(?:\.{_ATOM})*@{_HOST}"),
    "hostname": _like(_HOST),
    "ipv4": IPv4Address,
    "ipv6": IPv6Address,
    "uri": _like(rf"[a-z][a-z0-9+.-]*:{_URI_CHARS}"),
    "uri-reference": _like(_URI_CHARS),
    "uuid": _like(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
}


def conforms(text: str, name: str) -> bool:
    """Whether a text has the format. An unknown format is only an annotation."""
    try:
        return name not in _FORMATS or bool(_FORMATS[name](text))
    except ValueError:
        return False
