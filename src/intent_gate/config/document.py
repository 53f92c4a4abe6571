"""A file that a user wrote, checked against a model, with errors in the author's terms."""

import json
import re
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Self, TypeVar
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from intent_gate.config.yamlfile import KeyPath, Position, YamlParser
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

    @field_validator("*", mode="wrap")
    @classmethod
    def _refuse_truth_as_a_number(
        cls, given: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        value = handler(given)
        if isinstance(given, bool) and type(value) in (int, float):  # pydantic makes it 0 or 1
            raise invalid(f"`{info.field_name}` should be a number")
        return value


def invalid(
    message: str, hint: str | None = None, *, key: str = "", at: KeyPath = ()
) -> PydanticCustomError:
    """What a validator raises to give its own message and hint.

    It points at the value being validated, at the value that `at` leads to from there, or at a
    `key` of either.
    """
    details = {"said": message, "hint": hint, "key": key, "at": at}
    return PydanticCustomError("invalid", "{said}", details)


def beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    if "\0" in str(path):
        raise invalid("a path cannot hold a null character")
    try:
        return (folder / path.expanduser()).absolute()
    except RuntimeError:
        raise invalid(f"`{path.parts[0]}` is nobody's home folder", "did you mean `~/`?") from None


_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if match := re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|[smhdw])?", value.strip().lower()):
        return float(match[1]) * _UNITS[match[2] or "s"]
    raise invalid(f"`{value}` is not a length of time", "write it like 30s, 5m, 12h or 90d")


FilePath = Annotated[Path, AfterValidator(beside_the_file)]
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
        parser = YamlParser(name)
        return cls(name, parser.read(content), folder, parser.keys, parser.values)

    def problem(
        self, path: KeyPath, message: str, hint: str | None = None, *, key: bool = False
    ) -> Problem:
        """A fault in the value at `path`, or in its key."""
        if not self.values:
            return Problem(self.name, message, hint)
        found = self._written(path)
        line, column = (self.keys if key and found in self.keys else self.values)[found]
        return Problem(f"{self.name}:{line}:{column}", message, hint)

    def parse(self, model: type[ModelT]) -> ModelT:
        try:
            return model.model_validate(self.data, context={"folder": self.folder})
        except ValidationError as error:
            raise ConfigError(*map(self._explain, error.errors(include_url=False))) from None

    def _written(self, path: KeyPath) -> KeyPath:
        """A path without what the author never wrote: a missing key, or the name of a branch."""
        found: KeyPath = ()
        for part in path:
            if not self.values or (*found, part) in self.values:
                found = (*found, part)
        return found

    def _explain(self, error: ErrorDetails) -> Problem:
        path, details, got = error["loc"], error.get("ctx", {}), error["input"]
        written = path if error["type"] == "missing" else self._written(path)
        names = [part for part in written if isinstance(part, str) and "[" not in part]
        name = f"`{names[-1]}`" if names else "the top level"
        match error["type"]:
            case "invalid":
                key = details["key"]
                path = (*path, *details["at"], *([key] if key else []))
                return self.problem(path, details["said"], details["hint"], key=bool(key))
            case "missing":
                return self.problem(path, f"{name} is missing")
            case "literal_error":
                hint = suggest(got, re.findall(r"'([^']*)'", details["expected"]))
                if isinstance(got, str) and got in re.split(", | or ", details["expected"]):
                    hint = "remove the quotes"
                hint = hint or f"expected {details['expected']}"
                shown = json.dumps(got) if got is None or isinstance(got, bool) else str(got)
                return self.problem(path, f"{name} cannot be `{shown:.80}`", hint)
            case "model_type" | "dict_type":
                return self.problem(path, f"{name} should be a mapping of keys to values")
            case "tuple_type" | "list_type":
                return self.problem(path, f"{name} should be a list")
            case "path_type":
                return self.problem(path, f"{name} should be a file's path")
            case "too_short" | "string_too_short" if not got:
                return self.problem(path, f"{name} cannot be empty")
            case "string_type" if isinstance(got, int | float):
                return self.problem(path, f"{name} should be text", "put it in quotes")
        said = error["msg"].removeprefix("Input ").removeprefix("Value error, ")
        return self.problem(path, f"{name} {said}" if said[:6] == "should" else f"{name}: {said}")


def read_bounded(source: Path | BinaryIO, limit: int) -> bytes:
    """The bytes of a file or of stdin, refused at once if there are more than `limit`."""
    name = str(source) if isinstance(source, Path) else "stdin"
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise ConfigError(Problem(name, f"cannot be read: {error.strerror}")) from None
    if len(content) > limit:
        raise ConfigError(Problem(name, f"larger than the limit of {limit // 2**20} MB"))
    return content


def _known_zone(name: str) -> str:
    if name not in (known := available_timezones()):
        hint = suggest(name, known) or "write it like Europe/Oslo or UTC"
        raise invalid(f"unknown time zone `{name}`", hint)
    return name


TimeZone = Annotated[str, AfterValidator(_known_zone)]
