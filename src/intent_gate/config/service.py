"""The keys of `intent-gate serve`."""

from pydantic import Field, field_validator

from intent_gate.config.document import Section, invalid
from intent_gate.config.webhook import WebhookTarget


class ServiceConfig(Section):
    url: str | None = None
    """Where a phone reaches the service, for links. By default, the address that it listens on."""
    webhook: WebhookTarget | None = None
    """Is told of each new ticket that waits for a person."""
    body_bytes: int = Field(2**20, ge=1024)
    """The largest request."""
    requests_per_minute: int = Field(1200, ge=1)
    """For each token, in each worker."""
    requests_at_once: int = Field(64, ge=1)
    """For each token, in each worker. Those that wait for a change count too."""

    @field_validator("url")
    @classmethod
    def _is_a_web_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        is_plain = url.isascii() and url.isprintable() and " " not in url
        if not (is_plain and url.startswith(("http://", "https://"))):
            raise invalid("`url` is not a web address", "write it like https://gate.example.com")
        return url.rstrip("/")
