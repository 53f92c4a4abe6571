"""Counts, through a gate with the real reader."""

from datetime import date
from typing import Annotated, Literal

import pytest
from pydantic import Field

from tests.garden import NOW, steps

pytestmark = pytest.mark.model


def sell_tickets(count: Annotated[int, Field(ge=1, le=20)], kind: Literal["adult", "child"]):
    """Sell tickets for the maze."""


def book_punt(day: date):
    """Book a punt."""


def book_tour(people: int):
    """Book a guided tour."""


def enrol(name: str, age: int | None = None):
    """Enrol someone in rowing lessons."""


@pytest.fixture
def plan(make_gate):
    gate = make_gate(catalog=[sell_tickets, book_punt, book_tour, enrol], screen="light")
    return lambda text: gate.plan(text, now=NOW)


@pytest.mark.parametrize(
    ("text", "sold"),
    [
        ("I'd like an adult ticket", [(1, "adult")]),
        ("two adult and three child tickets please", [(2, "adult"), (3, "child")]),
        ("tickets for 4 adults and a child", [(4, "adult"), (1, "child")]),
        ("two adult tickets, no, three child tickets", [(3, "child")]),
    ],
)
def test_each_kind_gets_its_own_count(plan, text, sold):
    wanted = [("sell_tickets", {"count": count, "kind": kind}) for count, kind in sold]
    assert steps(plan(text)) == wanted


@pytest.mark.parametrize(
    ("text", "unheeded"), [("book two punts tomorrow", ("two punts",)), ("book one punt today", ())]
)
def test_a_count_that_no_parameter_takes_is_not_dropped(plan, text, unheeded):
    assert plan(text).unheeded == unheeded


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("book a tour for me and two friends", 3),
        ("my wife and I would like to book a tour for 6 people", 6),
        ("book a tour for me and the kids", None),
    ],
)
def test_a_party_counts_unless_its_size_is_said(plan, text, people):
    assert plan(text).steps[0].parameters.get("people") == people


def test_a_count_past_its_bound_is_told_the_bound(plan):
    (step,) = plan("fifty adult tickets please").steps
    assert step.questions == {"count": "The count must be at most 20. What should it be?"}


def test_months_are_not_taken_for_an_age_in_years(plan):
    (step,) = plan("enrol Leo, he's 18 months").steps
    assert (step.parameters, step.missing) == ({"name": "Leo"}, ("age",))


def test_the_actions_own_words_are_nobodys_name(plan):
    assert steps(plan("I want to sign up for rowing lessons")) == [("enrol", {})]
