"""What the shadow saw, in figures. The database counts, so memory does not grow with the rows."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from math import ceil
from typing import Any, get_args

from sqlalchemy import Column, ColumnElement, Connection, func, select

from intent_gate.decision import STRICTNESS, Record, Verdict
from intent_gate.store.database import Database
from intent_gate.store.journal import Agreement, Filter
from intent_gate.store.journal.reader import conditions
from intent_gate.store.tables.journal import decisions, events

Where = Sequence[ColumnElement[bool]]


class Latency(Record):
    """To three significant digits."""

    p50_ms: float
    p95_ms: float
    n: int


class Verdicts(Record):
    """The gate's verdicts on one side's plans."""

    counts: dict[Verdict, int]
    prompts_per_100: float | None
    """`confirm` and `clarify`, each of which puts a question to a person."""
    latency: Latency | None


class Change(Record):
    live: Verdict
    candidate: Verdict
    rule: str | None
    """The candidate's rule; None for its default."""
    loosened: bool
    count: int


class Candidate(Record):
    policy: str
    judged: int
    changes: tuple[Change, ...]
    """Loosened verdicts first, then the most frequent."""


class Summary(Record):
    utterances: int
    dropped: int
    """Sampled calls for which the queue had no room. They are in no other figure."""
    first: datetime | None
    last: datetime | None
    compared: int
    """Utterances for which the gate made a plan of its own."""
    agreement: float | None
    disagreements: dict[Agreement, int]
    suppressed: int
    """Plans of the planner that the screen would have overruled."""
    planner: Verdicts
    own: Verdicts
    planner_latency: Latency | None
    """The planner's own time, without the gate's."""
    candidates: tuple[Candidate, ...]


def summarise(
    database: Database,
    *,
    since: datetime | None = None,
    until: datetime | None = None,
    source: str | Sequence[str] | None = None,
) -> Summary:
    """Figures for the shadow's entries, and for candidate policies beside any decision."""
    window = conditions(Filter(since=since, until=until, source=source))
    where = [*window, decisions.c.mode == "shadow"]
    c = decisions.c
    keys = c.verdict, c.own_verdict, c.agreement
    totals = (
        func.count().label("n"),
        func.sum(c.dropped).label("dropped"),
        func.count(func.nullif(c.suppressed, 0)).label("suppressed"),
        func.min(c.created_at).label("first"),
        func.max(c.created_at).label("last"),
    )
    with database.read() as conn:
        groups = conn.execute(select(*keys, *totals).where(*where).group_by(*keys)).all()
        checking, planning, waiting = (
            _latency(conn, column, where) for column in (c.gate_ms, c.own_ms, c.planner_ms)
        )
        candidates = _candidates(conn, window)

    def tally(key: str) -> Counter[Any]:
        counts: Counter[Any] = Counter()
        for group in groups:
            counts[getattr(group, key)] += group.n
        del counts[None]
        return counts

    kinds = tally("agreement")
    return Summary(
        utterances=sum(group.n for group in groups),
        dropped=sum(group.dropped for group in groups),
        first=min((group.first for group in groups), default=None),
        last=max((group.last for group in groups), default=None),
        compared=kinds.total(),
        agreement=kinds["agree"] / kinds.total() if kinds else None,
        disagreements={kind: kinds[kind] for kind in get_args(Agreement) if kind != "agree"},
        suppressed=sum(group.suppressed for group in groups),
        planner=_verdicts(tally("verdict"), checking),
        own=_verdicts(tally("own_verdict"), planning),
        planner_latency=waiting,
        candidates=candidates,
    )


def _verdicts(counts: Counter[Verdict], latency: Latency | None) -> Verdicts:
    prompts = counts["confirm"] + counts["clarify"]
    return Verdicts(
        counts={verdict: counts[verdict] for verdict in get_args(Verdict)},
        prompts_per_100=100 * prompts / counts.total() if counts else None,
        latency=latency,
    )


def _latency(conn: Connection, column: Column[Any], where: Where) -> Latency | None:
    query = select(column, func.count()).where(*where, column.is_not(None))
    histogram = conn.execute(query.group_by(column).order_by(column)).all()
    total = sum(count for _, count in histogram)

    def percentile(share: float) -> float:
        rank = ceil(share * total)
        return float(next(ms for ms, count in histogram if (rank := rank - count) <= 0))

    return Latency(p50_ms=percentile(0.5), p95_ms=percentile(0.95), n=total) if total else None


def _candidates(conn: Connection, window: Where) -> tuple[Candidate, ...]:
    query = (
        select(events.c.detail, func.count())
        .join_from(events, decisions, events.c.decision_id == decisions.c.id)
        .where(events.c.kind == "candidate", *window)
        .group_by(events.c.detail)
        .order_by(func.min(events.c.seq))
    )
    judged: Counter[str] = Counter()
    changes: dict[str, list[Change]] = {}
    for detail, count in conn.execute(query):
        policy, live, verdict = detail["policy"], detail["live"], detail["verdict"]
        judged[policy] += count
        found = changes.setdefault(policy, [])
        if verdict != live:
            loosened = STRICTNESS[verdict] < STRICTNESS[live]
            rule = detail["rule"]
            found.append(
                Change(live=live, candidate=verdict, rule=rule, loosened=loosened, count=count)
            )
    return tuple(
        Candidate(
            policy=policy,
            judged=judged[policy],
            changes=tuple(sorted(found, key=lambda change: (not change.loosened, -change.count))),
        )
        for policy, found in changes.items()
    )
