"""A catalog's examples and learned traffic, each under the one label that routing cares about."""

from collections.abc import Sequence
from dataclasses import dataclass

from intent_gate.catalog import Case, Catalog
from intent_gate.language.tokens import tokenize

# No action's name has a space in it, so these cannot collide with one.
TALK, UNSUPPORTED = "just talk", "not supported"


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    """Its words, in lower case and without punctuation."""
    label: str
    """An action, TALK or UNSUPPORTED."""
    is_traffic: bool = False


def rows_of(catalog: Catalog, traffic: Sequence[Case] = ()) -> list[Row]:
    """Where two have the same words, the later label holds."""
    rows = (
        Row(text, _label(case), is_traffic)
        for is_traffic, cases in ((False, catalog.cases), (True, traffic))
        for case in cases
        if len(case.expected) <= 1 and (text := " ".join(t.word for t in tokenize(case.text)))
    )
    return list({row.text: row for row in rows}.values())


def _label(case: Case) -> str:
    if case.expected:
        return case.expected[0].action
    # "Is the light on?" asks for something, though not for the light to be switched.
    return UNSUPPORTED if case.category in ("unsupported", "state_question") else TALK
