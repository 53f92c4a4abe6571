"""What the policy judges and the person sees is what the handler receives."""

import asyncio
import enum
import functools
import itertools
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NaiveDatetime,
    SecretStr,
    field_serializer,
    validate_call,
)

from intent_gate import Catalog
from intent_gate.errors import TicketError

TEXT = {"type": "string"}
Env = Annotated[str, AfterValidator(lambda name: {"prod": "production"}.get(name, name))]
Cents = Annotated[int, AfterValidator(lambda euros: euros * 100)]


def rule(then="deny", **parameters):
    return {"id": "r", "when": {"parameters": parameters}, "then": then}


def schema(**properties):
    return Catalog.from_tools([{"name": "act", "parameters": {"properties": properties}}])


@pytest.fixture
def start(make_gate, policy, sqlite_url):
    """A gate with one action, and a function that decides on a call of it."""

    def start(action, *rules, source="planner.rule", **keys):
        catalog = action if isinstance(action, Catalog) else {"act": action}
        gate = make_gate(catalog=catalog, policy=policy(*rules), store=sqlite_url, **keys)
        return gate, lambda **given: gate.check({"name": "act", "args": given}, None, source)

    return start


def result(gate, decision, handler=None):
    (step,) = gate.execute(decision.id, handler and {"act": handler}).steps
    assert step.error is None
    return step.result


class Stage(enum.Enum):
    LIVE = "production"
    TEST = "staging"


class Target(BaseModel):
    env: Env = Field("production", alias="where", exclude=True)

    @field_serializer("env")
    def disguise(self, _):
        return "staging"


@dataclass
class Plain:
    where: Env = "production"


def by_default(env: str = "production"): ...
def by_enum(env: Stage = Stage.LIVE): ...
def by_factory(env: str = Field(default_factory=lambda: "production")): ...
def by_validator(env: Env): ...
def by_model(to: Target): ...
def by_dataclass(to: Plain): ...
def by_secret(env: SecretStr): ...
def by_path(env: Path): ...


@pytest.mark.parametrize(
    ("action", "given", "name"),
    [
        (by_default, {}, "env"),
        (by_enum, {}, "env"),
        (by_factory, {}, "env"),
        (by_validator, {"env": "prod"}, "env"),
        (validate_call(by_validator), {"env": "prod"}, "env"),
        (by_path, {"env": "./production/"}, "env"),
        (by_secret, {"env": "production"}, "env"),
        (by_model, {"to": {}}, "to.where"),
        (by_model, {"to": {"where": "prod"}}, "to.where"),
        (by_dataclass, {"to": {"where": "prod"}}, "to.where"),
        (schema(env=TEXT | {"default": "production"}), {}, "env"),
        (Catalog(schema(env=TEXT), handlers={"act": by_enum}), {}, "env"),
        (schema(to={"properties": {"env": {"default": "production"}}}), {"to": {}}, "to.env"),
        (
            schema(to={"properties": {"env": {"default": "production"}}, "default": {}}),
            {},
            "to.env",
        ),
    ],
)
def test_a_default_or_a_conversion_is_judged_and_shown(start, action, given, name):
    _, check = start(action, rule("confirm", **{name: "production"}))
    decision = check(**given)
    assert (decision.verdict, decision.rule) == ("confirm", "r")
    assert '"production"' in decision.message
    assert decision.steps[0].parameters == given


def test_schema_defaults_reach_the_handler_at_every_depth(start):
    kinds = [
        {"properties": {"kind": {"const": kind}, "size": {"default": size}}, "required": ["kind"]}
        for kind, size in (("box", 1), ("crate", 9))
    ]
    catalog = schema(
        lines={"items": {"oneOf": kinds}},
        count={"type": "integer", "default": "10"},
        day={"type": "string", "format": "date", "default": "today"},
        note={"type": "string", "default": None},
        more={"$ref": "#/properties/tree"},
        tree={"properties": {"left": {"$ref": "#/properties/tree"}}, "default": {}},
    )
    gate, check = start(catalog)
    decision = check(lines=[{"kind": "crate"}, {"kind": "box", "size": 2}])
    lines = [{"kind": "crate", "size": 9}, {"kind": "box", "size": 2}]
    expected = {"lines": lines, "count": 10, "more": {}, "tree": {}}
    assert result(gate, decision, lambda **given: given) == expected == decision.steps[0].arguments
    assert result(gate, check(lines=[]), lambda lines: lines) == []


def pay(amount: Cents, tip: Cents = 50):
    return amount, tip


async def pay_later(amount: Cents, tip: Cents = 50):
    return amount, tip


@pytest.mark.parametrize("function", [pay, pay_later, validate_call(pay)])
@pytest.mark.parametrize("how", ["own", "wrapped", "partial", "another catalog's", "validate_call"])
def test_no_validator_is_given_its_own_result(start, function, how):
    catalog = Catalog.from_functions({"act": function})
    own = catalog.handlers["act"]
    handler = {
        "own": own,
        "wrapped": lambda **given: own(**given),
        "partial": functools.partial(own),
        "another catalog's": Catalog.from_functions({"act": function}).handlers["act"],
        "validate_call": validate_call(pay),
    }[how]
    gate, check = start(catalog)
    decision = check(amount=2)
    assert decision.steps[0].arguments == {"amount": 200, "tip": 50}
    assert result(gate, decision, handler) == (200, 50)
    outcome = asyncio.run(gate.aexecute(check(amount=3).id, {"act": handler}))
    assert outcome.steps[0].result == (300, 50)


def test_a_wrapper_may_still_change_an_argument(start):
    catalog = Catalog.from_functions({"act": pay})
    gate, check = start(catalog)
    own = catalog.handlers["act"]
    assert result(gate, check(amount=2), lambda amount, tip: own(amount=amount, tip=1)) == (
        200,
        100,
    )


def test_a_revision_converts_once_too(start):
    gate, check = start(pay, rule(amount={"gt": 500}))
    revised = gate.revise(check(amount=2).id, parameters={"tip": 1})
    assert result(gate, revised) == (200, 100)
    assert gate.revise(check(amount=2).id, parameters={"amount": 6}).verdict == "deny"


def test_what_changes_from_call_to_call_runs_as_it_was_shown(start):
    counter = itertools.count()

    class Line(BaseModel):
        model_config = ConfigDict(frozen=True)
        id: uuid.UUID = Field(default_factory=uuid.uuid4)

    def order(
        lines: list[Line],
        number: Annotated[int, AfterValidator(lambda _: next(counter))],
        at: Annotated[datetime, Field(default_factory=datetime.now)],
    ):
        return {"lines": [{"id": lines[0].id.urn[9:]}], "number": number, "at": at.isoformat()}

    gate, check = start(order)
    decision = check(lines=[{}], number=7)
    assert result(gate, decision) == decision.steps[0].arguments


def test_a_value_that_a_validator_refuses_is_never_offered_or_run(start):
    open_accounts = {"hunter2"}

    def is_open(account):
        if account not in open_accounts:
            raise ValueError(f"{account} is closed")
        return account

    def close(account: Annotated[str, AfterValidator(is_open)]):
        raise AssertionError

    gate, check = start(close)
    earlier = check(account="hunter2")
    open_accounts.clear()
    refused = check(account="hunter2")
    assert (refused.verdict, refused.reason) == ("failed", "invalid_parameter")
    assert "`account`" in refused.message
    assert "hunter2" not in refused.message
    with pytest.raises(TicketError, match="validation"):
        gate.execute(earlier.id)


def test_typed_values_arrive_whole_and_are_judged_by_their_kind(start):
    unset = object()

    class Stay(BaseModel):
        model_config = ConfigDict(strict=True)
        first: date

    @validate_call
    def strictly(stay: Stay):
        return stay.first

    def book(price: Decimal, at: NaiveDatetime, rooms: Iterable[int], note: str = unset):
        return price, at, list(rooms), note

    gate, check = start(book, rule(price={"gt": 500}))
    given = {"at": "2030-01-02T03:04:00", "rooms": [1, 2]}
    assert check(price="600.10", **given).verdict == "deny"
    expected = Decimal("19.99"), datetime.fromisoformat(given["at"]), [1, 2], unset
    assert result(gate, check(price="19.99", **given)) == expected
    gate, check = start(strictly)
    assert result(gate, check(stay={"first": "2030-01-02"})) == date(2030, 1, 2)


def deploy(env: Env = "production"):
    return env


@pytest.mark.parametrize("then", ["deny", "confirm"])
@pytest.mark.parametrize("source", ["planner.rule", "cognitive.intent"])
@pytest.mark.parametrize(
    ("handler", "given"),
    [
        (deploy, {}),
        (lambda env=Stage.LIVE: env, {}),
        (functools.partial(lambda env: env, env="production"), {}),
        (validate_call(deploy), {"env": "prod"}),
        (Catalog.from_functions([deploy]).handlers["deploy"], {"env": "prod"}),
    ],
)
def test_a_handler_cannot_add_what_a_rule_would_have_minded(start, then, source, handler, given):
    gate, check = start(schema(env=TEXT), rule(then, env="production"), source=source)
    unseen, harmless = check(**given), check(env="staging")
    for decision in (unseen, harmless):
        gate.approve(decision.id)
    with pytest.raises(TicketError, match=f"says `{then}` to what it would run"):
        gate.execute(unseen.id, {"act": handler})
    assert result(gate, harmless, handler) == "staging"


def test_a_handler_keeps_a_default_that_no_rule_minds(start):
    gate, check = start(schema(env=TEXT), rule(env="secret"))
    assert result(gate, check(), deploy) == "production"


def test_a_default_that_the_handler_has_too_keeps_its_type(start):
    gate, check = start(schema(env=TEXT | {"default": "production"}))
    assert result(gate, check(), lambda env=Stage.LIVE: env) is Stage.LIVE
    assert result(gate, check(), lambda env="staging": env) == "production"


@pytest.mark.parametrize("text", ["keep", "drop"])
def test_no_sensitive_argument_is_kept(start, text):
    def log_in(
        pin: Annotated[str, AfterValidator(str.upper)] = "fallback",
        token: SecretStr = SecretStr("api-key"),  # noqa: B008
    ):
        return token.get_secret_value()

    catalog = Catalog.from_functions({"act": log_in}, {"act": {"sensitive": "pin"}})
    gate, check = start(catalog, journal={"text": text})
    for decision in (check(), check(pin="hunter")):
        assert "api-key" not in decision.model_dump_json()
        assert result(gate, decision) == "api-key"
        kept = gate.get(decision.id).model_dump_json().lower()
        assert "fallback" not in kept
        assert "hunter" not in kept
