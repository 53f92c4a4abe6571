"""Stored replays and their baselines."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Self

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from intent_gate.errors import UsageError
from intent_gate.evaluation.records import Assessment, Replay, ReplaySummary
from intent_gate.evaluation.results import CaseResult
from intent_gate.store.database import Database
from intent_gate.store.tables.replays import replay_cases, replays

if TYPE_CHECKING:
    from intent_gate.gate import Gate

RESUMABLE = timedelta(days=3)
"""Fingerprints do not see everything, such as a planner's imports, so old halves are not joined."""
ABANDONED = timedelta(days=14)

_LARGEST_ID = 2**63 - 1


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    @classmethod
    def of(cls, gate: "Gate") -> Self:
        if gate.database is None:
            raise UsageError("replays are not stored, because the config says `store: null`")
        return cls(gate.database)

    def runs(self, job: str | None = None, limit: int | None = None) -> list[ReplaySummary]:
        """Newest first."""
        query = select(replays).order_by(replays.c.id.desc()).limit(limit)
        if job is not None:
            query = query.where(replays.c.job == job)
        with self._database.read() as connection:
            return [ReplaySummary(**row) for row in connection.execute(query).mappings()]

    def get(self, id: int | None = None) -> Replay:
        """A replay with its cases. By default, the one that finished last."""
        with self._database.read() as connection:
            return _load(connection, id)

    def pin(self, id: int | None = None) -> Replay:
        """Make a replay the baseline of its job on its dataset."""
        now = datetime.now(UTC)
        with self._database.write() as connection:
            replay = _load(connection, id)
            if replay.unusable:
                raise UsageError(f"run {replay.id} cannot be a baseline: {replay.unusable}")
            connection.execute(update(replays).where(_like(replay)).values(pinned_at=None))
            connection.execute(update(replays).filter_by(id=replay.id).values(pinned_at=now))
        return replay.model_copy(update={"pinned_at": now})

    def baselines(self, replay: ReplaySummary) -> Iterator[Replay]:
        """The pinned replays that this one might be compared with, the best choice first.

        Those of other jobs come last, so that a swapped model is compared with the one that it
        replaces. A user's planner and the gate's own model do not replace each other.
        """
        query = select(replays.c.id, replays.c.fingerprints).order_by(
            replays.c.job != replay.job,
            replays.c.dataset != replay.dataset,
            replays.c.pinned_at.desc(),
        )
        with self._database.read() as connection:
            rows = connection.execute(query.where(replays.c.pinned_at.is_not(None))).all()
        for row in rows:
            if ("planner" in row.fingerprints) == ("planner" in replay.fingerprints):
                yield self.get(row.id)

    def begin(self, new: Replay, *, resume: bool) -> tuple[Replay, set[int]]:
        """Store a new replay, or find an unfinished twin. Gives it and the positions done."""
        unfinished = select(replays).where(
            _like(new),
            replays.c.finished_at.is_(None),
            replays.c.started_at > new.started_at - RESUMABLE,
        )
        with self._database.write() as connection:
            rows = connection.execute(unfinished.order_by(replays.c.id.desc())).mappings().all()
            for row in rows:
                if resume and row["fingerprints"] == new.fingerprints:
                    return Replay(**row), _keep_answers(connection, row["id"])
            values = new.model_dump(exclude={"id", "results"})
            id = connection.scalar(insert(replays).values(values).returning(replays.c.id))
        return new.model_copy(update={"id": id}), set()

    def add(self, replay: Replay, position: int, result: CaseResult) -> None:
        key = {"replay_id": replay.id, "position": position}
        stored = result.model_dump(exclude_defaults=True)
        with self._database.write() as connection:
            # Two processes may have resumed the same replay. The first result stands.
            if connection.scalar(select(replay_cases.c.position).filter_by(**key)) is None:
                connection.execute(insert(replay_cases).values(**key, result=stored))

    def finish(self, replay: Replay, keep: int) -> None:
        """Close a replay, and prune those of its job and dataset beyond the newest `keep`."""
        values = replay.model_dump(include={"broken", "figures", "finished_at", "notes"})
        with self._database.write() as connection:
            connection.execute(update(replays).filter_by(id=replay.id).values(values))
            _prune(connection, replay, keep)

    def record(self, replay: ReplaySummary, assessment: Assessment) -> None:
        stored = assessment.model_dump(mode="json")
        with self._database.write() as connection:
            connection.execute(update(replays).filter_by(id=replay.id).values(assessment=stored))


def _like(replay: ReplaySummary) -> ColumnElement[bool]:
    return (replays.c.job == replay.job) & (replays.c.dataset == replay.dataset)


def _load(connection: Connection, id: int | None) -> Replay:
    if id is None:
        finished = replays.c.finished_at
        query = select(replays).where(finished.is_not(None)).order_by(finished.desc()).limit(1)
        missing = "no replay has finished yet; run `intent-gate replay`"
    else:
        query = select(replays).filter_by(id=id if 0 < id <= _LARGEST_ID else 0)
        missing = f"there is no run {id}; `intent-gate runs` lists them"
    if (row := connection.execute(query).mappings().first()) is None:
        raise UsageError(missing)
    return Replay(**row, results=tuple(_results(connection, row["id"]).values()))


def _results(connection: Connection, id: int) -> dict[int, CaseResult]:
    query = select(replay_cases).filter_by(replay_id=id).order_by(replay_cases.c.position)
    return {row.position: CaseResult(**row.result) for row in connection.execute(query)}


def _keep_answers(connection: Connection, id: int) -> set[int]:
    """Forget the cases that met an outage, which may be why the replay was stopped."""
    results = _results(connection, id)
    outages = [position for position, result in results.items() if result.outage]
    of_replay = delete(replay_cases).filter_by(replay_id=id)
    connection.execute(of_replay.where(replay_cases.c.position.in_(outages)))
    return results.keys() - outages


def _prune(connection: Connection, replay: Replay, keep: int) -> None:
    finished, now = replays.c.finished_at, datetime.now(UTC)
    unpinned = select(replays.c.id).where(replays.c.pinned_at.is_(None))
    surplus = unpinned.where(_like(replay), finished.is_not(None)).order_by(finished.desc())
    abandoned = unpinned.where(finished.is_(None), replays.c.started_at < now - ABANDONED)
    ids = [*connection.scalars(surplus.offset(keep)), *connection.scalars(abandoned)]
    connection.execute(delete(replay_cases).where(replay_cases.c.replay_id.in_(ids)))
    connection.execute(delete(replays).where(replays.c.id.in_(ids)))
