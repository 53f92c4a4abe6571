"""The second tab: `intent-gate review`, by touch. It chooses the same cases, for the same file."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Literal

from fastapi import APIRouter, Response

from intent_gate.catalog import Action, Expected
from intent_gate.errors import ConfigError, Failure, UsageError
from intent_gate.evaluation.offers import Offers
from intent_gate.evaluation.review import KINDS, Candidate, Labels, choose, open_labels
from intent_gate.gate import Gate
from intent_gate.service.bodies import Body
from intent_gate.service.inbox.rendering import read_fields, render
from intent_gate.service.inbox.signin import PageRoute, SignedIn
from intent_gate.service.responses import respond
from intent_gate.service.state import ServiceDep

router = APIRouter(route_class=PageRoute)

_BATCH, _UNSURE, _SINCE = 50, 0.8, timedelta(days=30)
_WRITING = threading.Lock()


class LabelBody(Body):
    choice: Literal["offer", "action", "conversation", "unsupported", "skip"]
    offer: int = 0
    action: str = ""
    fields: dict[str, str] | None = None


@router.get("/cases")
def cases(service: ServiceDep, _: SignedIn) -> Response:
    gate = service.gate
    with _labels(gate) as labels:
        seen = labels.seen
    entries = gate.journal.entries(newest_first=True, since=datetime.now(UTC) - _SINCE)
    found, redacted = choose(entries, seen, kinds=KINDS, limit=_BATCH, unsure=_UNSURE, seed=0)
    offers = _offers(gate)
    html = render(
        "cases.html",
        cases=[(candidate, offers.of(candidate)) for candidate in found],
        redacted=redacted,
        catalog=gate.catalog,
        file=gate.config.replay.labels.name,
    )
    return respond({"html": html})


@router.get("/fields")
def fields(service: ServiceDep, _: SignedIn, action: str) -> Response:
    return respond({"html": render("fields.html", action=_action(service.gate, action))})


@router.post("/cases/{id}")
def label(service: ServiceDep, _: SignedIn, id: str, body: LabelBody) -> Response:
    gate = service.gate
    candidate = _candidate(gate, id)
    expected = _expected(gate, candidate, body)
    with _labels(gate) as labels:
        if candidate.key in labels.seen:
            return respond({"saved": False})
        if body.choice == "skip":
            labels.skip(candidate)
        else:
            labels.add(candidate, "command" if expected else body.choice, expected)
    return respond({"saved": True})


@router.post("/cases/{id}/undo")
def undo(service: ServiceDep, _: SignedIn, id: str) -> Response:
    candidate = _candidate(service.gate, id)
    with _labels(service.gate) as labels:
        labels.remove(candidate)
    return respond({})


def _candidate(gate: Gate, id: str) -> Candidate:
    entries = gate.journal.entries(id=id, limit=1) if id.isprintable() else ()
    found, _ = choose(entries, (), kinds=KINDS, limit=1, unsure=_UNSURE, seed=0)
    if not found:
        raise UsageError("this case is not in the journal, or not one to label")
    return found[0]


def _expected(gate: Gate, candidate: Candidate, body: LabelBody) -> list[Expected]:
    offers = _offers(gate)
    if body.choice == "offer":
        if (offer := dict(enumerate(offers.of(candidate))).get(body.offer)) is None:
            raise UsageError("this plan is no longer on offer")
        return offer.plan
    if body.choice != "action":
        return []
    typed = read_fields(_action(gate, body.action), body.fields or {})
    try:
        given = offers.valid(body.action, {k: v for k, v in typed.items() if v is not None})
    except Failure as failure:
        raise UsageError(failure.detail) from None
    return [offers.label(body.action, given, candidate.text)]


def _action(gate: Gate, name: str) -> Action:
    if name not in gate.catalog:
        raise UsageError("choose one of the catalog's actions")
    return gate.catalog[name]


def _offers(gate: Gate) -> Offers:
    return Offers(gate.catalog, gate.pipeline.validator)


@contextmanager
def _labels(gate: Gate) -> Iterator[Labels]:
    path = gate.config.replay.labels
    try:
        with _WRITING, open_labels(path, gate.catalog) as labels:
            yield labels
    except OSError as error:
        why = f"{path.name} cannot be written: {error.strerror}. Set `replay.labels` in the config"
        raise UsageError(why) from None
    except ConfigError as error:
        raise UsageError(f"the labels cannot be read: {error.problems[0]}") from None
