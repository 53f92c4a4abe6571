"""Telling a webhook of each ticket that waits for a person.

It follows the store, and not the routes. So no decision waits for it, it sees the tickets of
programs that use the gate in process, and a receiver that is down builds up no queue here.
"""

import logging
import threading

from sqlalchemy import delete, insert, select

from intent_gate import log
from intent_gate.approvals.records import WAITING, Ticket
from intent_gate.config.webhook import WebhookTarget
from intent_gate.errors import StoreError, UnknownTicket
from intent_gate.gate import Gate
from intent_gate.store.tables.service import announced
from intent_gate.webhook import Webhook

POLL_SECONDS = 0.5
_MESSAGE_CHARS = 500  # ntfy takes 4,096 bytes
# With these, ntfy picks the fields out of the JSON. Other receivers ignore them.
_NTFY = {"X-Template": "yes", "X-Title": "{{.title}}", "X-Message": "{{.message}}"}


class Announcer:
    def __init__(self, gate: Gate, target: WebhookTarget, url: str) -> None:
        assert gate.database is not None
        self._gate = gate
        self._database = gate.database
        self._webhook = Webhook(target, "service.webhook")
        self._url = url

    def run(self, stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            try:
                while not stop.is_set() and (ticket := self._take_next()):
                    self._announce(ticket, stop)
            except Exception as error:  # the next ticket must still be announced
                cause = str(error) if isinstance(error, StoreError) else type(error).__name__
                log.event("announcing_failed", logging.ERROR, error=cause)

    def _take_next(self) -> Ticket | None:
        """The oldest waiting ticket that no worker has taken on."""
        with self._database.read() as connection:
            last = connection.scalar(select(announced.c.ticket))
        try:
            waiting = self._gate.tickets(WAITING, limit=1, after=last)
        except UnknownTicket:  # the last one is so old that it has been forgotten
            waiting = self._gate.tickets(WAITING, limit=1)
        if not waiting:
            return None
        with self._database.write() as connection:
            if connection.scalar(select(announced.c.ticket)) != last:
                return None
            connection.execute(delete(announced))
            connection.execute(insert(announced), {"ticket": waiting[0].decision.id})
        return waiting[0]

    def _announce(self, ticket: Ticket, stop: threading.Event) -> None:
        decision = self._gate.journal.masker.decision(ticket.decision)
        link = f"{self._url}/inbox#{decision.id}"
        asker = ticket.asked_by or "The assistant"
        need = "approval" if ticket.state == "pending" else "a missing value"
        is_long = len(decision.message) > _MESSAGE_CHARS
        body = {
            "title": f"{asker} needs {need}",
            "message": decision.message[:_MESSAGE_CHARS] + "…" * is_long,
            "url": link,
            "id": decision.id,
            "state": ticket.state,
            "actions": [step.action for step in decision.steps],
            "expires_at": decision.expires_at and decision.expires_at.isoformat(),
        }
        self._webhook.send(decision.id, body, stop, {**_NTFY, "X-Click": link})
