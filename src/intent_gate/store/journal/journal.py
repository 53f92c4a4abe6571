"""Each decision becomes one structlog event and, when there is a store, one row."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from intent_gate import log
from intent_gate.catalog import Catalog
from intent_gate.config import Config
from intent_gate.decision import Condition, Decision
from intent_gate.errors import UsageError
from intent_gate.records import Trace
from intent_gate.store.journal.compose import as_json, compose
from intent_gate.store.journal.entry import Entry, Event, Filter, Observation
from intent_gate.store.journal.masking import Masker

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from intent_gate.store.database import Database


class Journal:
    """With `conn`, a row is part of that transaction and a fault raises. Without, it is written
    within moments, and a fault shows in `condition` and the log."""

    def __init__(self, database: "Database | None", config: Config, catalog: Catalog) -> None:
        self._database = database
        self._limits = config.limits
        self._writer = None
        settings = config.journal
        if database is not None:
            from intent_gate.store.journal import rows
            from intent_gate.store.journal.writer import Writer

            self._rows = rows
            self._writer = Writer(database, settings)
        elif settings.text == "hash":
            settings = settings.model_copy(update={"text": "drop"})  # no rows, so no key is needed
        self.masker = Masker(settings, catalog)

    def record(
        self, trace: Trace, conn: "Connection | None" = None, *, seen: Observation | None = None
    ) -> None:
        if self._writer is not None:
            row = self._rows.entry_row(compose(trace, seen, self.masker, self._limits))
            if conn is not None:
                self._writer.add_within(conn, [row], partial(_announce, trace.decision, seen))
                return
            self._writer.add(row)
        _announce(trace.decision, seen)

    def record_event(
        self,
        decision_id: str,
        kind: str,
        by: str | None = None,
        detail: Mapping[str, Any] | str | None = None,
        conn: "Connection | None" = None,
        *,
        decision: Decision | None = None,
    ) -> None:
        """Note what befell a decision. Given the `decision`, less of `detail` has to be masked."""
        given = {"note": detail} if isinstance(detail, str) else detail or {}
        detail, _ = as_json(given, self._limits)
        codes = self.masker.codes(detail)
        announce = partial(log.event, "decision_event", id=decision_id, kind=kind, detail=codes)
        if self._writer is not None:
            kept = self.masker.detail(detail, decision)
            event = Event(kind=kind, at=datetime.now(UTC), by=by, detail=kept)
            row = self._rows.event_row(decision_id, event)
            if conn is not None:
                self._writer.add_within(conn, [row], announce)
                return
            self._writer.add(row)
        announce()

    def record_events(self, decision_ids: Sequence[str], kind: str, conn: "Connection") -> None:
        """Note that the same thing befell many decisions."""
        assert self._writer is not None
        event = Event(kind=kind, at=datetime.now(UTC))

        def announce() -> None:
            for each in decision_ids:
                log.event("decision_event", id=each, kind=kind, detail={})

        rows = [self._rows.event_row(each, event) for each in decision_ids]
        self._writer.add_within(conn, rows, announce)

    def find(self, decision_id: str) -> Decision | None:
        """A decision as it was kept. Unlike `entries`, this waits for no write."""
        assert self._writer is not None
        assert self._database is not None
        from intent_gate.store.journal.reader import read_entries

        for row in self._writer.waiting():
            if row.values.get("id") == decision_id:
                return Entry(**row.values["record"]).decision
        entry = next(read_entries(self._database, id=decision_id, limit=1), None)
        return entry and entry.decision

    def entries(
        self, *, newest_first: bool = False, limit: int | None = None, **filters: Unpack[Filter]
    ) -> Iterator[Entry]:
        """Stream the entries that match, oldest first. Not for use inside a write transaction."""
        if self._database is None:
            raise UsageError("there is no journal to read: the config says `store: null`")
        from intent_gate.store.journal.reader import read_entries

        self.flush()
        return read_entries(self._database, newest_first=newest_first, limit=limit, **filters)

    def condition(self) -> Condition:
        return self._writer.condition() if self._writer else Condition(ok=True, detail="no store")

    def flush(self) -> None:
        if self._writer is not None:
            self._writer.flush()

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()


def _announce(decision: Decision, seen: Observation | None) -> None:
    """Only codes, numbers and names from the catalog or the policy: logs are seldom private."""
    log.event(
        "decision",
        id=decision.id,
        verdict=decision.verdict,
        reason=decision.reason,
        actions=[step.action for step in decision.steps],
        source=decision.source,
        mode=decision.mode,
        rule=decision.rule,
        policy=decision.policy,
        confidence=decision.confidence,
        repairs=decision.repairs,
        ms=decision.timings.get("total"),
        agreement=seen and seen.agreement,
    )
