"""Whether a URL lies on a site. It is only parsed: no name is looked up, and nothing is fetched.

Clients and servers do not all read a URL alike. So it is read as a browser does and as `urllib`
does, its path in each of the usual ways, and when the answers differ the result is unknown.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address
from typing import Self
from urllib.parse import unquote, urlsplit

from pydantic_core import Url

from intent_gate.policy.strings import TextTest, as_written, fold, resolve
from intent_gate.policy.truth import FALSE, UNKNOWN, Truth, agreed, any_of, known

_WEB = {"http": 80, "https": 443}
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_UNREADABLE = re.compile(r"^\s|\s$|[\\\x00-\x1f\x7f]")

Names = tuple[str, ...]


def has_scheme(text: str) -> bool:
    return _SCHEME.match(text) is not None


@dataclass(frozen=True, slots=True)
class Address:
    """A URL that a call holds, with each reading of its host and of its path."""

    scheme: str
    hosts: frozenset[str]
    port: int | None
    """None for the scheme's usual one."""
    paths: frozenset[str]
    has_login: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        """ValueError unless both parsers take it for an absolute URL."""
        if not has_scheme(text) or _UNREADABLE.search(text):
            raise ValueError(text)
        browser, plain = Url(text), urlsplit(text)
        hosts = {_host(browser.host), _host(plain.hostname)}
        paths = {browser.path or "", plain.path}
        if browser.scheme not in _WEB:  # to an object store, `?` and `#` are part of a name
            paths.add(text.partition("://")[2].removeprefix(plain.netloc))
        port = None if browser.port == _WEB.get(browser.scheme) else browser.port
        return cls(browser.scheme, frozenset(hosts), port, frozenset(paths), "@" in plain.netloc)


@dataclass(frozen=True, slots=True)
class Site:
    """What a rule names: `[scheme://][*.]host[:port][/path]`."""

    schemes: frozenset[str]
    host: str
    subdomains: bool
    port: int | None
    path: str

    @classmethod
    def parse(cls, written: str) -> Self:
        """ValueError if it has another form, or would not mean what it looks like."""
        scheme, _, rest = written.partition("://") if has_scheme(written) else ("", "", written)
        text = f"{scheme or 'https'}://{rest.removeprefix('*.')}"
        address, url = Address.parse(text), Url(text)
        if re.search(r"[*?#]", text) or address.has_login or (not scheme and rest[:1] in "/.~"):
            raise ValueError(written)
        schemes = frozenset([url.scheme] if scheme else _WEB)
        path = unquote(url.path or "")
        return cls(schemes, _host(url.host), rest.startswith("*."), address.port, path)

    def holds(self, address: Address, ignore_case: bool) -> Truth:
        on_host = agreed(known(self._is_host(host)) for host in address.hosts)
        if on_host == FALSE:
            return FALSE
        # Another scheme or port of one host is often the same service, and a login may be a lure.
        is_plain = address.scheme in self.schemes and address.port == self.port
        answer = on_host & agreed(self._within(address, ignore_case))
        return answer if is_plain and not address.has_login else answer & UNKNOWN

    def _is_host(self, host: str) -> bool:
        return host.endswith(f".{self.host}") if self.subdomains else host == self.host

    def _within(self, address: Address, ignore_case: bool) -> Iterator[Truth]:
        written, folded = _names(as_written(self.path, ignore_case)), _names(fold(self.path))
        for path in address.paths:
            names = (as_written(unquote(name), ignore_case) for name in path.split("/")[1:])
            yield known(tuple(names)[: len(written)] == written)
            # Servers decode `%2f`, some of them twice, and some drop `;parameters` or ignore case.
            for decoded in (unquote(path), unquote(unquote(path)).replace("\\", "/")):
                for loose in (decoded, re.sub(r"[;?#\0][^/]*", "", decoded)):
                    yield known(_names(fold(loose))[: len(folded)] == folded)


def on_sites(written: Sequence[str], ignore_case: bool) -> TextTest:
    sites = [Site.parse(site) for site in written]

    def test(text: str) -> Truth:
        try:
            address = Address.parse(text)
        except ValueError:
            return UNKNOWN
        return any_of(site.holds(address, ignore_case) for site in sites)

    return test


def _names(path: str) -> Names:
    return (resolve("/", [name.strip() for name in path.split("/")]) or ())[1:]


def _host(name: str | None) -> str:
    name = (name or "").strip("[]").rstrip(".").lower()
    if ":" in name:
        with suppress(ValueError):
            address = IPv6Address(name)
            return str(address.ipv4_mapped or address)
    return name if name.isascii() else name.encode("idna").decode()
