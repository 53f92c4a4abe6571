import asyncio
import enum
import functools
import inspect
import threading
from datetime import date
from typing import Annotated, Literal, Optional

import pytest
from pydantic import BaseModel, ConfigDict, Field

from intent_gate import Catalog, ConfigError


class Change(enum.Enum):
    ON = "on"
    OFF = "off"


class Stay(BaseModel):
    model_config = ConfigDict(strict=True)
    first: date
    lights: Change


def lights(
    change: Change,
    room: Annotated[Optional[str], "Which room."] = None,  # noqa: UP045
    level: Annotated[int, Field(le=100, description="Percent.")] = 100,
    fade: float = Field(0.5, ge=0, description="Seconds."),
    tone: "Literal['warm', 'cold']" = "warm",
):
    """Change the
    lights.
    Args:
        change: What to do
            with them.
        tone (str): Colour.
    """
    return change, room, level, fade, tone


def test_a_signature_becomes_a_schema():
    action = Catalog.from_functions([lights])["lights"]
    assert (action.description, action.required) == ("Change the lights.", ("change",))
    assert action.risk == "destructive"
    got = action.properties
    assert (got["change"]["enum"], got["tone"]["enum"]) == (["on", "off"], ["warm", "cold"])
    assert (got["room"]["type"], got["level"]["maximum"], got["fade"]["minimum"]) == (
        "string",
        100,
        0,
    )
    descriptions = [schema["description"] for schema in got.values()]
    assert descriptions == [
        "What to do with them.",
        "Which room.",
        "Percent.",
        "Seconds.",
        "Colour.",
    ]


def test_a_handler_gets_the_types_and_defaults_that_it_declares():
    handler = Catalog.from_functions([lights]).handlers["lights"]
    assert handler(change="off") == (Change.OFF, None, 100, 0.5, "warm")
    assert handler(change="on", room="hall", fade=2) == (Change.ON, "hall", 100, 2.0, "warm")


def test_an_async_function_with_a_model_stays_async():
    async def book(stay: Stay, copy: bool = False, *, context):
        """Book.

        :param stay: When.
        """
        return stay, copy, context

    catalog = Catalog.from_functions({"hotel.book": book})
    assert list(catalog["hotel.book"].properties) == ["stay", "copy"]
    assert catalog["hotel.book"].properties["stay"]["description"] == "When."
    handler, context = catalog.handlers["hotel.book"], {"lock": threading.Lock()}
    assert inspect.iscoroutinefunction(handler)
    got = asyncio.run(handler(stay={"first": "2030-01-02", "lights": "on"}, context=context))
    assert got == (Stay(first=date(2030, 1, 2), lights=Change.ON), False, context)


def test_what_a_partial_binds_is_not_offered_to_the_model():
    def pay(amount: int, account):
        """Pay."""
        return amount, account

    catalog = Catalog.from_functions({"pay": functools.partial(pay, account="mine")})
    assert (catalog["pay"].description, list(catalog["pay"].properties)) == ("Pay.", ["amount"])
    assert catalog.handlers["pay"](amount=1) == (1, "mine")


def test_methods_and_callable_objects_are_functions_too():
    class Bell:
        def ring(self, times: int):
            return times

        async def __call__(self, times: int):
            return -times

    handlers = Catalog.from_functions({"ring": Bell().ring, "call": Bell()}).handlers
    assert (handlers["ring"](times=2), asyncio.run(handlers["call"](times=2))) == (2, -2)


def test_the_functions_are_the_gates_handlers(make_gate, tmp_path):
    catalog = Catalog.from_functions([lights], {"lights": {"risk": "write"}})
    gate = make_gate(catalog=catalog, store=f"sqlite:///{tmp_path}/gate.db")
    call = {"name": "lights", "arguments": {"change": "off", "room": None}}
    decision = gate.check(call, source="planner.rule")
    assert gate.execute(decision.id).steps[0].result == (Change.OFF, None, 100, 0.5, "warm")
    assert gate.check({"name": "lights", "arguments": {"change": "up"}}).verdict == "failed"


def untyped(room): ...
def starred(*rooms: str): ...
def opaque(lock: threading.Thread): ...
def undefined(room: "Room"): ...  # noqa: F821
def generator(room: str):
    yield room


@pytest.mark.parametrize(
    ("functions", "said"),
    [
        ([untyped], "untyped: `room` has no type annotation"),
        ([starred], "cannot be passed by name"),
        ([opaque], "have no JSON Schema"),
        ([undefined], "'Room' is not defined"),
        ([generator], "it is a generator"),
        ([lambda: None], "name it in a mapping"),
        ([lights, lights], "two actions are named `lights`"),
    ],
)
def test_a_function_that_cannot_be_described_is_refused(functions, said):
    with pytest.raises(ConfigError, match=said):
        Catalog.from_functions(functions)
