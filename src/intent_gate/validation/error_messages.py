"""Why a call is invalid, in words that quote the schema and never a value."""

import json
from collections.abc import Sequence

import pydantic
from jsonschema import ValidationError

from intent_gate.errors import Failure

Path = Sequence[str | int]

_RULES = {
    "type": "must be of type {}",
    "enum": "must be one of {}",
    "const": "must be {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have at least {} characters",
    "maxLength": "must have at most {} characters",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "uniqueItems": "must not repeat an item",
    "pattern": "must match {}",
    "format": "must have the format {}",
    "required": "must have the keys {}",
}


class ErrorMessages:
    def __init__(self, action: str, sensitive: Sequence[str]) -> None:
        self._action = action
        self._sensitive = sensitive

    def about(self, path: Path, what: str, reason: str = "invalid_parameter") -> Failure:
        if not path:
            return Failure(reason, f"the parameters of `{self._action}` {what}")
        if len(path) > 1 and path[0] in self._sensitive:  # its keys are part of its value
            return Failure(reason, f"a part of `{path[0]}` of `{self._action}` {what}")
        return Failure(reason, f"`{'.'.join(map(str, path)):.80}` of `{self._action}` {what}")

    def undeclared(self, path: Path) -> Failure:
        return self.about(path, "is not a declared parameter", "unknown_parameter")

    def not_converted(self, error: Exception) -> Failure:
        """A validator's own message may quote the value, so only its kind is told."""
        if isinstance(error, pydantic.ValidationError):
            first = error.errors()[0]
            return self.about(first["loc"], f"must pass the handler's validation ({first['type']})")
        return self.about((), f"must pass the handler's validation ({type(error).__name__})")

    def broken_rule(self, error: ValidationError) -> Failure:
        path, keyword = tuple(error.absolute_path), str(error.validator)
        if keyword == "additionalProperties":
            return self.undeclared(path)
        if keyword in _RULES:
            rule = json.dumps(error.validator_value, ensure_ascii=False, default=str)
            return self.about(path, _RULES[keyword].format(f"{rule:.120}"))
        named = f" (`{keyword}`)" if error.validator else ""
        return self.about(path, f"must fit the schema{named}")
