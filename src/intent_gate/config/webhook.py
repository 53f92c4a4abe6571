"""The keys that every webhook has."""

import re
from typing import Any, Self

from pydantic import Field, SecretStr, model_validator

from intent_gate.config.document import Section, invalid


class WebhookTarget(Section):
    """A URL, or these keys."""

    url: SecretStr | None = None
    url_env: str | None = None
    """The environment variable that holds the URL, for one that is a secret."""
    retries: int = Field(4, ge=0, le=8)
    """Further attempts, after 1, 2, 4... seconds."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        return {"url": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _has_one_url(self) -> Self:
        # No message repeats a value: either key may have been given the secret.
        if (self.url is None) == (self.url_env is None):
            raise invalid("a webhook needs exactly one of `url` and `url_env`")
        if self.url and not self.url.get_secret_value().lower().startswith(("http://", "https://")):
            raise invalid("a webhook's URL starts with http:// or https://", at=("url",))
        if self.url_env is not None and not re.fullmatch(r"\w+", self.url_env):
            raise invalid("`url_env` should be the name of a variable", at=("url_env",))
        return self
