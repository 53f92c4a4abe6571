"""Entries and events as rows, and the one way that rows are added."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from json import dumps
from typing import Any

from sqlalchemy import Connection, bindparam
from sqlalchemy.dialects import postgresql, sqlite

from intent_gate.store.journal.entry import Entry, Event
from intent_gate.store.tables.journal import decisions, events, usage
from intent_gate.text import printable

# Roughly what the other columns and the indexes add to a row, in bytes.
_ENTRY_OVERHEAD = 300
_EVENT_OVERHEAD = 170

# A batch is sent again when its commit was not acknowledged, though it may have happened.
_ADD_DECISIONS = {
    "sqlite": sqlite.insert(decisions).on_conflict_do_nothing().returning(decisions.c.size),
    "postgresql": postgresql.insert(decisions).on_conflict_do_nothing().returning(decisions.c.size),
}
_ADD_USAGE = usage.update().values(size=usage.c.size + bindparam("change"))


@dataclass(frozen=True, slots=True)
class JournalRow:
    is_event: bool
    values: dict[str, Any]


def entry_row(entry: Entry) -> JournalRow:
    record = _storable(entry.model_dump(exclude_defaults=True))
    shadow = entry.shadow
    own = shadow and shadow.own
    actions = [*(step.action for step in entry.steps), *(c.action for c in entry.suppressed)]
    values = {
        "id": entry.id,
        "created_at": entry.created_at,
        "expires_at": entry.expires_at,
        "mode": entry.mode,
        "source": printable(entry.source),
        "verdict": entry.verdict,
        "reason": entry.reason,
        "rule": entry.rule and printable(entry.rule),
        "actions": printable(f" {' '.join(actions)} "),
        "confidence": entry.confidence,
        "suppressed": len(entry.suppressed),
        "gate_ms": _rounded(entry.timings.get("total", 0)),
        "agreement": shadow and shadow.agreement,
        "own_verdict": own and own.verdict,
        "own_ms": own and _rounded(own.timings.get("total", 0)),
        "planner_ms": shadow and _rounded(shadow.planner_ms),
        "dropped": shadow.dropped if shadow else 0,
        "size": _ENTRY_OVERHEAD + len(dumps(record)),
        "record": record,
    }
    return JournalRow(False, values)


def event_row(decision_id: str, event: Event) -> JournalRow:
    detail = _storable(event.detail)
    values = {
        "decision_id": printable(decision_id),
        "created_at": event.at,
        "kind": event.kind,
        "actor": event.by and printable(event.by),
        "size": _EVENT_OVERHEAD + len(dumps(detail)),
        "detail": detail,
    }
    return JournalRow(True, values)


def append(conn: Connection, rows: Sequence[JournalRow]) -> int:
    """Add rows within a write transaction, and return their size."""
    size = 0
    if entries := [row.values for row in rows if not row.is_event]:
        size += sum(conn.scalars(_ADD_DECISIONS[conn.dialect.name], entries))
    if later := [row.values for row in rows if row.is_event]:
        conn.execute(events.insert(), later)
        size += sum(values["size"] for values in later)
    account(conn, size)
    return size


def account(conn: Connection, change: int) -> None:
    if not conn.execute(_ADD_USAGE, {"change": change}).rowcount:
        conn.execute(usage.insert().values(id=1, size=change))


def _rounded(ms: float) -> float:
    """Three significant digits, so that percentiles can come from a histogram of bounded size."""
    return float(f"{ms:.3g}")


def _storable(value: Any) -> Any:
    """Plain JSON values, in which a lone surrogate is spelt out so that any reader can take it."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    return value.isoformat() if isinstance(value, datetime) else value
