"""A file that a user wrote, checked against a model, with errors in the author's terms."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from intent_gate.config.yamlfile import KeyPath, Position, Reader
from intent_gate.errors import ConfigError, Problem, suggest

MAX_BYTES = 4 * 1024 * 1024

ModelT = TypeVar("ModelT", bound=BaseModel)


class Section(BaseModel):
    """A part of a user's file. It is frozen, and an unknown key is an error with a suggestion."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = [info.alias or name for name, info in cls.model_fields.items()]
            for key in data:
                if key not in known:
                    raise invalid(f"unknown key `{key}`", suggest(key, known), key=str(key))
        return data


def invalid(message: str, hint: str | None = None, *, key: str = "") -> PydanticCustomError:
    """What a validator raises to give its own message and hint, and perhaps point at a key."""
    return PydanticCustomError("invalid", "{said}", {"said": message, "hint": hint, "key": key})


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).absolute()


_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if match := re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|[smhdw])?", value.strip().lower()):
        return float(match[1]) * _UNITS[match[2] or "s"]
    raise invalid(f"`{value}` is not a length of time", "write it like 30s, 5m, 12h or 90d")


FilePath = Annotated[Path, AfterValidator(_beside_the_file)]
"""A path relative to the file that names it."""

Seconds = Annotated[
    float, Field(gt=0), BeforeValidator(_seconds, json_schema_input_type=float | str)
]
"""A length of time: seconds, or a number with a unit, such as `5m`."""


@dataclass(frozen=True)
class Document:
    """Data with the name of its origin and, if it came from a file, the position of each part."""

    name: str
    data: Any
    folder: Path = Path()
    keys: Mapping[KeyPath, Position] = field(default_factory=dict)
    values: Mapping[KeyPath, Position] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        path = Path(path)
        return cls.from_bytes(read_bounded(path, MAX_BYTES), str(path), path.parent)

    @classmethod
    def from_bytes(cls, content: bytes, name: str, folder: Path = Path()) -> Self:
        reader = Reader(name)
        return cls(name, reader.read(content), folder, reader.keys, reader.values)

    def problem(
        self, path: KeyPath, message: str, hint: str | None = None, *, key: bool = False
    ) -> Problem:
        """A fault in the value at `path`, or in its key."""
        if not self.values:
            return Problem(self.name, message, hint)
        # Parts that are not in the file (a missing key, pydantic's name for a branch) are skipped.
        found: KeyPath = ()
        for part in path:
            if (*found, part) in self.values:
                found = (*found, part)
        line, column = (self.keys if key and found in self.keys else self.values)[found]
        return Problem(f"{self.name}:{line}:{column}", message, hint)

    def parse(self, model: type[ModelT]) -> ModelT:
        try:
            return model.model_validate(self.data, context={"folder": self.folder})
        except ValidationError as error:
            raise ConfigError(*map(self._explain, error.errors())) from None

    def _explain(self, error: ErrorDetails) -> Problem:
        path, details, got = error["loc"], error.get("ctx", {}), error["input"]
        names = [part for part in path if isinstance(part, str) and part.isidentifier()]
        name = f"`{names[-1]}`" if names else "the top level"
        match error["type"]:
            case "invalid" if details["key"]:
                path = (*path, details["key"])
                return self.problem(path, details["said"], details["hint"], key=True)
            case "invalid":
                return self.problem(path, details["said"], details["hint"])
            case "missing":
                return self.problem(path, f"{name} is missing")
            case "literal_error":
                hint = suggest(got, re.findall(r"'([^']*)'", details["expected"]))
                hint = hint or f"expected {details['expected']}"
                return self.problem(path, f"{name} cannot be `{got!s:.80}`", hint)
            case "model_type" | "dict_type":
                return self.problem(path, f"{name} should be a mapping of keys to values")
            case "tuple_type" | "list_type":
                return self.problem(path, f"{name} should be a list")
            case "string_type" if isinstance(got, int | float):
                return self.problem(path, f"{name} should be text", "put it in quotes")
        said = error["msg"].removeprefix("Input ").removeprefix("Value error, ")
        return self.problem(path, f"{name} {said}" if said[:6] == "should" else f"{name}: {said}")


def read_bounded(path: Path, limit: int) -> bytes:
    """A file's bytes, refused at once if there are more than `limit`."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise ConfigError(Problem(str(path), f"cannot be read: {error.strerror}")) from None
    if len(content) > limit:
        raise ConfigError(Problem(str(path), f"larger than the limit of {limit // 2**20} MB"))
    return content
