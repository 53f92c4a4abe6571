"""Reading the journal a page at a time, so that no reader holds much memory or a long snapshot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from sqlalchemy import ColumnElement, Connection, Select, func, literal, or_, select, tuple_

from intent_gate.errors import UsageError, suggest
from intent_gate.store.database import Database
from intent_gate.store.journal.entry import Entry, Event, Filter
from intent_gate.store.tables.journal import decisions, events
from intent_gate.text import printable

_PAGE = 500
_COLUMNS = decisions.c.seq, decisions.c.id, decisions.c.created_at, decisions.c.record


def read_entries(
    database: Database,
    *,
    newest_first: bool = False,
    limit: int | None = None,
    up_to: int | None = None,
    **filters: Unpack[Filter],
) -> Iterator[Entry]:
    """The entries that match, in order of time. `up_to` is a `seq`, by default the last."""
    order = decisions.c.created_at, decisions.c.seq
    # `+ 0` keeps the planner on the index that gives the order, instead of sorting for each page.
    existing = decisions.c.seq + 0 <= (last_seq(database) if up_to is None else up_to)
    ordered = select(*_COLUMNS).order_by(*(c.desc() if newest_first else c for c in order))
    page = ordered.where(existing, *conditions(filters))
    # Later pages start where the last one ended. Given both bounds, SQLite may scan from the other.
    rest: Filter = {**filters, "until": None} if newest_first else {**filters, "since": None}
    while size := _PAGE if limit is None else min(_PAGE, limit):
        with database.read() as conn:
            entries = _fetch(conn, page.limit(size))
        yield from entries
        if len(entries) < size:
            return
        limit = limit and limit - size
        at, seq = entries[-1].created_at, entries[-1].seq
        place = tuple_(literal(at, order[0].type), literal(seq, order[1].type))
        beyond = tuple_(*order) < place if newest_first else tuple_(*order) > place
        page = ordered.where(existing, beyond, *conditions(rest))


def read_between(
    database: Database, after: int, up_to: int, **filters: Unpack[Filter]
) -> Iterator[Entry]:
    """Entries in the order of their commits, which is how a follower misses none."""
    for start in range(after, up_to, _PAGE):
        within = decisions.c.seq.between(start + 1, min(start + _PAGE, up_to))
        query = select(*_COLUMNS).where(within, *conditions(filters)).order_by(decisions.c.seq)
        with database.read() as conn:
            entries = _fetch(conn, query)
        yield from entries


def last_seq(database: Database) -> int:
    with database.read() as conn:
        return conn.scalar(select(func.max(decisions.c.seq))) or 0


def conditions(filters: Filter) -> list[ColumnElement[bool]]:
    found: list[ColumnElement[bool]] = []
    for name, value in filters.items():
        if name not in Filter.__annotations__:
            hint = suggest(name, Filter.__annotations__)
            raise UsageError(f"the journal has no filter `{name}`; {hint}")
        if name in ("since", "until"):
            at = decisions.c.created_at
            found += [] if value is None else [at >= value if name == "since" else at < value]
        elif isinstance(value, Sequence):
            wanted = [printable(item) for item in ([value] if isinstance(value, str) else value)]
            found += [_any_of(name, wanted)] if wanted else []
    return found


def _any_of(name: str, wanted: list[str]) -> ColumnElement[bool]:
    if name == "action":
        return or_(*(decisions.c.actions.contains(f" {a} ", autoescape=True) for a in wanted))
    if name == "event":
        own = events.c.decision_id == decisions.c.id
        return select(events.c.seq).where(own, events.c.kind.in_(wanted)).exists()
    return decisions.c[name].in_(wanted)


def _fetch(conn: Connection, query: Select[Any, Any, Any, Any]) -> list[Entry]:
    rows = conn.execute(query).all()
    later = defaultdict(list)
    theirs = events.select().where(events.c.decision_id.in_([row.id for row in rows]))
    for row in conn.execute(theirs.order_by(events.c.created_at, events.c.seq)):
        event = Event(kind=row.kind, at=row.created_at, by=row.actor, detail=row.detail)
        later[row.decision_id].append(event)
    return [Entry(**row.record, seq=row.seq, events=tuple(later[row.id])) for row in rows]
