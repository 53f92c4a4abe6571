"""Standing approvals: one person may repeat an action with the same values, until it expires.

Granting, revoking and using one all happen under the store's write lock, so a claim that follows a
revocation cannot miss it.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Row, delete, insert, select, update

from intent_gate import messages
from intent_gate.approvals.ledger import Ledger
from intent_gate.approvals.records import StandingApproval
from intent_gate.approvals.snapshot import Snapshot, Stored
from intent_gate.catalog import Catalog
from intent_gate.decision import STANDING_REASON, Decision, Step, new_id
from intent_gate.errors import StandingNotPermitted, UnknownApproval, UsageError
from intent_gate.policy import Policy
from intent_gate.policy.terms import Terms
from intent_gate.records import Plan, Trace
from intent_gate.store.journal.masking import Masker
from intent_gate.store.tables.tickets import standing as table

Cover = dict[int, Row[Any]]
"""For each step that needs an approval, by its position, the one that stands."""


class StandingApprovals:
    def __init__(self, catalog: Catalog, masker: Masker) -> None:
        self._catalog = catalog
        self._masker = masker

    def grant(
        self, ledger: Ledger, stored: Stored, policy: Policy, by: str | None, life: float | None
    ) -> None:
        """Grant one for each step that needs approval, or raise before anything has changed.

        Without a `life`, each stands for as long as the policy permits.
        """
        if by is None:
            raise UsageError("a standing approval needs `by`, the person who grants it")
        needed = _needing_approval(stored.plan(), policy)
        if not needed:
            raise StandingNotPermitted("Nothing here is waiting for an approval.", None)
        if stored.redefined(self._catalog):
            raise StandingNotPermitted("The action has changed since this was asked.", None)
        person, now, rows = stored.row.asked_by or by, datetime.now(UTC), []
        for index, terms in needed.items():
            step, kept = stored.decision.steps[index], stored.kept.steps[index]
            seconds = _permitted_life(terms, life)
            rows.append(
                {
                    "fingerprint": self._fingerprint(person, step, kept),
                    "action": step.action,
                    "kept": kept.arguments,
                    "person": person,
                    "granted_by": by,
                    "ticket": stored.id,
                    "granted_at": now,
                    "created": ledger.now,
                    "deadline": ledger.now + seconds,
                }
            )
        for index, row in zip(needed, rows, strict=True):
            # A renewal keeps its id, so that a revocation of that id still takes effect.
            earlier = self._find(ledger, person, stored.decision.steps[index])
            approval_id, uses = (earlier.id, earlier.uses) if earlier else (new_id(now), 0)
            same = (table.c.id == approval_id) | (table.c.fingerprint == row["fingerprint"])
            ledger.connection.execute(delete(table).where(same))
            ledger.connection.execute(insert(table).values(id=approval_id, uses=uses), row)
            ledger.log(stored.id, "standing_granted", by, step=index, standing=approval_id)

    def apply(self, snapshot: Snapshot, trace: Trace, policy: Policy) -> Trace:
        """The trace with `confirm` made `allow`, if standing approvals cover all that it asks."""
        decision, person = trace.decision, trace.request.by
        if decision.verdict != "confirm" or trace.plan is None or policy.digest != decision.policy:
            return trace
        cover = self.cover(snapshot, decision, trace.plan, person, policy) or {}
        steps = tuple(
            step.model_copy(update={"verdict": "allow", "standing": cover[index].id})
            if index in cover
            else step
            for index, step in enumerate(decision.steps)
        )
        if not cover or any(step.verdict != "allow" for step in steps):
            return trace
        message = messages.sentence("allow", steps, self._catalog)
        changes = {"verdict": "allow", "reason": STANDING_REASON, "message": message}
        return replace(trace, decision=decision.model_copy(update={**changes, "steps": steps}))

    def cover(
        self, snapshot: Snapshot, decision: Decision, plan: Plan, person: str | None, policy: Policy
    ) -> Cover | None:
        """None unless every step that needs an approval has one of its own, in force right now."""
        if person is None or not _was_all_said(decision, plan):
            return None
        cover: Cover = {}
        for index, terms in _needing_approval(plan, policy).items():
            row = self._find(snapshot, person, decision.steps[index]) if terms.standing else None
            if (
                row is None
                or row.created + terms.standing <= snapshot.now
                or terms.refusal(row.granted_by, [person])
                or row in cover.values()  # a model that repeats a call must not pay twice
            ):
                return None
            cover[index] = row
        return cover

    def record_use(self, ledger: Ledger, ticket_id: str, cover: Cover) -> None:
        for index, row in cover.items():
            ledger.connection.execute(
                update(table).filter_by(id=row.id).values(uses=table.c.uses + 1)
            )
            ledger.log(ticket_id, "standing_used", row.granted_by, step=index, standing=row.id)

    def listed(self, snapshot: Snapshot, person: str | None) -> list[StandingApproval]:
        only = [] if person is None else [table.c.person == person]
        return [_approval(row) for row in _in_force(snapshot, *only)]

    def revoke(self, ledger: Ledger, approval_id: str, by: str | None) -> StandingApproval:
        if not isinstance(approval_id, str):
            raise UsageError(f"give a standing approval's `id`, not a {type(approval_id).__name__}")
        rows = _in_force(ledger, table.c.id == approval_id) if approval_id.isprintable() else []
        if not rows:
            raise UnknownApproval(
                f"there is no standing approval {approval_id!r:.80}; it may have expired or been "
                "revoked. Its id is not that of the ticket"
            )
        ledger.connection.execute(delete(table).filter_by(id=approval_id))
        ledger.log(rows[0].ticket, "standing_revoked", by, standing=approval_id)
        return _approval(rows[0])

    def _find(self, snapshot: Snapshot, person: str, step: Step) -> Row[Any] | None:
        subject = self._subject(person, step)
        fingerprints = filter(None, [_plain(subject), self._masker.keyed(subject)])
        rows = _in_force(snapshot, table.c.fingerprint.in_(list(fingerprints)))
        return rows[0] if rows else None

    def _fingerprint(self, person: str, step: Step, kept: Step) -> str:
        """What the journal may not keep needs a key, or the digest would confirm a guess at it."""
        subject = self._subject(person, step)
        if kept.arguments == step.arguments:
            return _plain(subject)
        if (keyed := self._masker.keyed(subject)) is None:
            raise UsageError(
                "a standing approval for values that the journal may not keep needs a key in "
                f"${self._masker.key_env}: make one with `openssl rand -hex 32`"
            )
        return keyed

    def _subject(self, person: str, step: Step) -> str:
        values = json.loads(json.dumps(step.arguments), parse_float=_whole_if_it_is)
        definition = self._catalog[step.action].digest
        return json.dumps([person, step.action, definition, values], sort_keys=True)


def _in_force(snapshot: Snapshot, *conditions: Any) -> Sequence[Row[Any]]:
    if snapshot.clock_lost:
        return []
    query = select(table).where(table.c.deadline > snapshot.now, *conditions)
    return snapshot.connection.execute(query.order_by(table.c.created, table.c.id)).all()


def longest_life(plan: Plan, policy: Policy) -> float:
    return min((terms.standing for terms in _needing_approval(plan, policy).values()), default=0)


def _needing_approval(plan: Plan, policy: Policy) -> dict[int, Terms]:
    """Nothing of a plan that is denied: no approval would help it."""
    verdicts = [ruling.verdict for ruling in policy.judge(plan)]
    if "deny" in verdicts:
        return {}
    return {i: terms for i, terms in enumerate(policy.terms(plan)) if verdicts[i] == "confirm"}


def _was_all_said(decision: Decision, plan: Plan) -> bool:
    marked = any(step.ungrounded or step.carried for step in decision.steps)
    return plan.grounded and not marked and not decision.unheeded


def _permitted_life(terms: Terms, life: float | None) -> float:
    if not terms.standing:
        raise StandingNotPermitted("This has to be approved each time.", terms.standing_rule)
    if life is not None and life > terms.standing:
        why = f"An approval of this may stand for {messages.span(terms.standing)} at most."
        raise StandingNotPermitted(why, terms.standing_rule)
    return life or terms.standing


def _approval(row: Row[Any]) -> StandingApproval:
    return StandingApproval(
        id=row.id,
        action=row.action,
        arguments=row.kept,
        person=row.person,
        by=row.granted_by,
        ticket=row.ticket,
        granted_at=row.granted_at,
        expires_at=row.granted_at + timedelta(seconds=round(row.deadline - row.created, 3)),
        uses=row.uses,
    )


def _plain(subject: str) -> str:
    return hashlib.sha256(subject.encode()).hexdigest()


def _whole_if_it_is(written: str) -> float:
    return int(number) if (number := float(written)).is_integer() else number
