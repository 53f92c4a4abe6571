"""What a screen is fitted on: the catalog's examples, and the bundled rows that do not clash."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from intent_gate.catalog import Case, Catalog, read_rows
from intent_gate.paths import BUNDLED
from intent_gate.text import spoken

FILES = sorted((BUNDLED / "datasets" / "train").glob("*.jsonl"))

# No action's name has a space in it, so these cannot collide with one.
TALK, UNSUPPORTED = "just talk", "not supported"

MIN_EXAMPLES = 3
"""An action with fewer is known by its description alone."""

# Cosine similarities at which a bundled row, or the centre of a topic, means what a user's does.
_SAME_ROW, _SAME_TOPIC = 0.7, 0.6


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    """As spoken: lower case, no punctuation."""
    label: str
    """An action, TALK or UNSUPPORTED."""
    topic: str = ""
    origin: Literal["bundle", "catalog", "traffic"] = "bundle"


@cache
def bundled() -> tuple[Row, ...]:
    return tuple(row for path in FILES for row in _read(path))


def _read(path: Path) -> list[Row]:
    rows = []
    for document in read_rows(path):
        row = document.data
        label = row["expected"][0]["action"] if row["expected"] else _no_action(row["category"])
        topic = row.get("topic") or (label if row["expected"] else row["category"])
        rows.append(Row(" ".join(spoken(row["text"])), label, topic))
    return rows


def _no_action(category: str | None) -> str:
    # "Is the light on?" asks for something, though not for the light to be switched.
    return UNSUPPORTED if category in ("unsupported", "state_question") else TALK


def _rows(cases: Sequence[Case], origin: Literal["catalog", "traffic"]) -> list[Row]:
    return [
        Row(
            text,
            case.expected[0].action if case.expected else _no_action(case.category),
            "",
            origin,
        )
        for case in cases
        if len(case.expected) <= 1 and (text := " ".join(spoken(case.text)))
    ]


def own(catalog: Catalog, traffic: Sequence[Case] = ()) -> list[Row]:
    """The user's rows. Where two have the same words, the later label holds."""
    rows = (*_rows(catalog.cases, "catalog"), *_rows(traffic, "traffic"))
    return list({row.text: row for row in rows}.values())


def with_bundle(given: Sequence[Row]) -> list[Row]:
    """The user's rows, then the rest of the bundle, whose commands the catalog does not support."""
    shipped = {row.text: row for row in bundled()}
    rows: dict[str, Row] = {}
    for row in given:
        known = shipped.get(row.text) if row.origin == "catalog" else None
        rows[row.text] = known if known and known.label == row.label else row
    for text, row in shipped.items():
        rows.setdefault(text, row if row.label == TALK else replace(row, label=UNSUPPORTED))
    return list(rows.values())


def without_clashes(rows: list[Row], vectors: np.ndarray) -> np.ndarray:
    """Which rows to keep, so that the bundle does not teach that a user's action is no action.

    The bundle was labelled for the bundled actions, so only other actions can clash with it.
    """
    settled = {TALK, UNSUPPORTED} | {row.label for row in rows if row.origin == "bundle"}
    actions, topics, chatter = defaultdict(list), defaultdict(list), []
    for index, row in enumerate(rows):
        if row.label not in settled:
            actions[row.label].append(index)
        elif row.origin == "bundle" and row.label == UNSUPPORTED:
            topics[row.topic].append(index)
        elif row.topic == "casual_chat":  # a catalog may have an action for jokes or greetings
            chatter.append(index)
    keep = np.ones(len(rows), bool)
    if not actions:
        return keep
    average = vectors.mean(axis=0)

    def direction(members: list[int]) -> np.ndarray:
        offset = vectors[members].mean(axis=0) - average
        return np.asarray(offset / np.linalg.norm(offset))

    examples = vectors[[index for members in actions.values() for index in members]].T
    centres = np.stack([direction(members) for members in actions.values()])
    for members in (*topics.values(), chatter):
        keep[members] = (vectors[members] @ examples).max(axis=1) < _SAME_ROW
        if members is not chatter and (centres @ direction(members)).max() >= _SAME_TOPIC:
            keep[members] = False
    return keep
