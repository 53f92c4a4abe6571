"""The policy file as its author writes it. `checking` then compares it with the catalog."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self, TypeVar
from zoneinfo import ZoneInfo, available_timezones

import re2
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    PlainValidator,
    StrictBool,
    StrictInt,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from intent_gate.config import Seconds, Section, invalid
from intent_gate.decision import MODEL_SOURCE, Risk
from intent_gate.errors import suggest
from intent_gate.policy.strings import compile_regex, split_path
from intent_gate.policy.urls import Site, has_scheme

Effect = Literal["allow", "confirm", "deny"]

T = TypeVar("T")


def _listed(value: Any) -> Any:
    if value == []:
        raise invalid("an empty list matches nothing", "fill it in, or remove the condition")
    return value if isinstance(value, list) else [value]


def _number(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | float):
        hint = "write digits alone, like 1500.50, with no quotes, unit or thousands mark"
        raise invalid(f"`{value!s:.80}` is not a number", hint)
    return value


def _scalar(value: Any) -> Any:
    if not isinstance(value, str | int | float):
        raise invalid("expected text, a number, true or false", "for several values, use `in`")
    return value


def _glob(pattern: str) -> str:
    if re.search(r"\[.*]|\{.*}", pattern):
        raise invalid("a glob has only `*` and `?`", "give a list of globs, or use `regex`")
    return pattern


def _regex(pattern: str) -> str:
    try:
        compile_regex(pattern)
    except re2.error as error:
        hint = "the syntax is RE2's, which has no look-around and no back-references"
        cause = error.args[0].decode(errors="replace")
        raise invalid(f"not a regular expression: {cause}", hint) from None
    return pattern


def _site(written: str) -> str:
    try:
        Site.parse(written)
    except ValueError:
        hint = "write it like https://example.com/docs or *.example.com, with no other `*` or query"
        raise invalid(f"`{written}` is not a site", hint) from None
    return written


def _folder(path: str) -> str:
    if has_scheme(path):
        return _site(path)
    if split_path(path) is None or "*" in path:
        raise invalid(f"`{path}` is not a folder", "write it like /srv/notes, with no `*` or `\\`")
    return path


def _clock(value: Any) -> str:
    if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00", str(value)):
        raise invalid(f"`{value!s:.80}` is not a time of day", "write it like 07:00 or 22:30")
    return str(value).zfill(5)


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (LookupError, OSError, ValueError):
        hint = suggest(name, available_timezones()) or "write it like Europe/Oslo"
        raise invalid(f"unknown time zone `{name}`", hint) from None
    return name


def _flag_or_names(value: Any) -> bool | tuple[str, ...]:
    if isinstance(value, bool):
        return value
    if not all(isinstance(name, str) for name in _listed(value)):
        raise invalid("expected true, false, a name or a list of names")
    return tuple(_listed(value))


def _life(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    if value is False:
        return value
    if value is True or value == "always":
        raise invalid("`standing` needs a longest life", "write it like 12h or 30d")
    return handler(value)


Several = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Number = Annotated[int | float, BeforeValidator(_number)]
Scalar = Annotated[bool | int | float | str, BeforeValidator(_scalar)]
Clock = Annotated[str, BeforeValidator(_clock)]
Window = Annotated[Seconds, Field(le=366 * 86400)]
Life = Annotated[
    Window,
    WrapValidator(_life),
    WithJsonSchema({"anyOf": [{"type": ["number", "string"]}, {"const": False}]}),
]
Name = Annotated[str, Field(min_length=1)]
Flagged = Annotated[
    Any, PlainValidator(_flag_or_names, json_schema_input_type=bool | str | list[str])
]


class Clause(Section):
    """A part of a rule. What is left blank is refused, since a lost condition widens the rule."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_blanks(cls, data: Any) -> Any:
        for key, value in data.items() if isinstance(data, dict) else ():
            if value is None or value == {} or (isinstance(value, list) and {} in value):
                hint = "fill it in or remove it; `exists: false` matches what was left out"
                raise invalid(f"`{key}` is empty", hint, key=key)
        return data


class Match(Clause):
    """Operators that a value must all satisfy. A plain value stands for `eq`, a list for `in`."""

    eq: Scalar | None = None
    ne: Scalar | None = None
    in_: Several[Scalar] = Field((), alias="in")
    not_in: Several[Scalar] = ()
    gt: Number | None = None
    gte: Number | None = None
    lt: Number | None = None
    lte: Number | None = None
    glob: Several[Annotated[str, AfterValidator(_glob)]] = ()
    """Patterns for the whole text, with `*` and `?`."""
    regex: Annotated[str, AfterValidator(_regex)] | None = None
    """An RE2 expression for the whole text."""
    under: Several[Annotated[str, AfterValidator(_folder)]] = ()
    """Folders, one of which the path is or lies in."""
    url: Several[Annotated[str, AfterValidator(_site)]] = ()
    """Sites, like https://example.com/docs or *.example.com, on one of which the URL lies."""
    ignore_case: StrictBool = False
    """Without it, text that differs only in case is unknown."""
    exists: StrictBool | None = None
    some: "Match | None" = None
    """For a list: at least one item matches."""
    every: "Match | None" = None
    """For a list: all items match."""
    fields: "dict[str, Match]" = Field(default_factory=dict)
    """For an object, such as an item of a list: matches for its values."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            if data is None:
                raise invalid("null matches nothing", "use `{exists: false}`")
            return {"in" if isinstance(data, list) else "eq": data}
        operators = [info.alias or name for name, info in cls.model_fields.items()]
        for key in data:
            if key not in operators:
                hint = suggest(_USUAL_NAMES.get(key, key), operators) or (
                    f"use one of {', '.join(operators)}; name a nested value like `outer.{key}`"
                )
                raise invalid(f"unknown operator `{key}`", hint, key=key)
        if not data.keys() - {"ignore_case"}:
            raise invalid("there is no operator here", "write one, like `{exists: true}`")
        if data.get("exists") is False and len(data) > 1:
            raise invalid("`exists: false` leaves no value to test", "use `any` for either-or")
        return data

    def operators(self) -> dict[str, Any]:
        """What the author wrote, apart from nested matches."""
        nested = {"some", "every", "fields"}
        return self.model_dump(by_alias=True, exclude_unset=True, exclude=nested)


_USUAL_NAMES = {"min": "gte", "max": "lte", "ge": "gte", "le": "lte", "equals": "eq"} | {
    "matches": "regex",
    "pattern": "regex",
    "not": "ne",
    "host": "url",
    "domain": "url",
}


class Hours(Section):
    """From one time of day up to, but not including, another. It may wrap midnight."""

    from_: Clock = Field(alias="from")
    to: Clock
    zone: Annotated[str, AfterValidator(_zone)]
    """An IANA time zone, such as Europe/Oslo."""

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if self.from_ == self.to or (self.from_, self.to) == ("24:00", "00:00"):
            raise invalid("`from` and `to` are the same time", "for all day, remove `hours`")
        return self


class When(Clause):
    """Conditions that must all hold."""

    action: Several[str] = ()
    """Names or globs."""
    source: Several[str] = ()
    risk: Several[Risk] = ()
    confidence: Match | None = None
    steps: Match | None = None
    """The number of steps in the plan."""
    repairs: Flagged = None
    """Whether the output was repaired at all, or in one of these ways."""
    ungrounded: Flagged = None
    """Whether any parameter, or one of these, has a value that was not said."""
    pasted: Flagged = None
    """Whether any parameter, or one of these, holds the whole utterance."""
    parameters: dict[str, Match] = Field(default_factory=dict)
    """By name. Dots reach into objects."""
    context: dict[str, Match] = Field(default_factory=dict)
    """By key of the caller's context. Dots reach into mappings."""
    hours: Hours | None = None
    all: "Several[When]" = ()
    any: "Several[When]" = ()
    not_: "When | None" = Field(None, alias="not")


class Limit(Clause):
    """At most `count` matching steps may run within any stretch of `every`."""

    count: StrictInt = Field(ge=1)
    every: Window
    per: str | None = None
    """A context key, such as `user`, whose values are counted apart."""


class Budget(Clause):
    """Over the matching steps that run within any stretch of `every`, `sum` may add up to `max`."""

    sum: str
    """A parameter that holds a number. Dots reach into objects."""
    max: Number = Field(gt=0)
    every: Window
    per: str | None = None
    """A context key, such as `user`, whose values each have a budget of their own."""


class Approvers(Clause):
    """Who may approve a matching step: one of `names` or of `groups`, if either is given."""

    names: Several[Name] = ()
    """As they are given in `by`."""
    groups: Several[str] = ()
    """From the policy's `groups`."""
    not_asker: StrictBool = False
    """Nobody who asked for the plan, or revised it."""

    @model_validator(mode="after")
    def _restricts(self) -> Self:
        if not (self.names or self.groups or self.not_asker):
            raise invalid("this lets anyone approve", "give `names`, `groups` or `not_asker: true`")
        return self


class Rule(Section):
    id: str = Field(min_length=1, max_length=100)
    when: When
    then: Effect | None = None
    limit: Limit | None = None
    budget: Budget | None = None
    approvers: Approvers | None = None
    standing: Life | None = None
    """The longest life of a standing approval for a matching step. `false` forbids one."""
    message: str | None = None
    """What to tell the person when this rule decides."""

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        for key in self.model_fields_set & {"budget", "approvers", "standing"}:
            if getattr(self, key) is None:
                raise invalid(f"`{key}` is empty", "fill it in or remove it", key=key)
        if self.then is None and not self.provisions:
            hint = "give it `then`, `limit`, `budget`, `approvers` or `standing`"
            raise invalid(f"rule `{self.id}` does nothing", hint)
        return self

    @property
    def provisions(self) -> list[str]:
        """What it has besides a verdict."""
        keys = "limit", "budget", "approvers", "standing"
        return [key for key in keys if getattr(self, key) is not None]


class Scenario(Section):
    """One call and its circumstances."""

    action: str
    parameters: dict[str, Any] = Field(default_factory=dict)
    source: str = MODEL_SOURCE
    text: str | None = None
    """The utterance. Without it, `ungrounded` and `pasted` are unknown."""
    confidence: float | None = Field(None, ge=0, le=1)
    context: dict[str, Any] = Field(default_factory=dict)
    repairs: tuple[str, ...] = ()
    steps: StrictInt = Field(1, ge=1, le=1000)
    """How many steps the plan has."""
    at: AwareDatetime = datetime(2030, 1, 1, 12, tzinfo=UTC)
    """A time with its offset. The default is fixed, so that no test depends on the clock."""


class Expectation(Scenario):
    """A call, and what the policy should make of it."""

    name: str | None = None
    expect: Literal["allow", "confirm", "clarify", "deny"]
    rule: str | None = None
    """The rule that should decide; null for the default. Left out, it is not checked."""
    by: str | None = None
    """Who asks."""
    may_approve: Several[str] = ()
    may_not_approve: Several[str] = ()
    standing: Life | None = None
    """The longest life that a standing approval should have, or `false`."""


class PolicyFile(Section):
    version: Literal[1]
    defaults: dict[str, Effect]
    """The verdict for each source when no rule matches. Any other source is always denied."""
    groups: dict[str, Several[Name]] = Field(default_factory=dict)
    """Named lists of people, for `approvers`."""
    rules: tuple[Rule, ...] = ()
    tests: tuple[Expectation, ...] = ()
    """Run by `intent-gate policy check` and `intent-gate policy apply`."""
