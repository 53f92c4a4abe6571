"""A ticket's life as a state machine: seeded random moves, against a model of what each must do."""

import random
from collections import Counter
from dataclasses import dataclass

import pytest

from intent_gate import errors
from intent_gate.testing import calls

WAITING = {"incomplete", "pending"}
OPEN = WAITING | {"allowed", "approved"}
ERRORS = {
    **dict.fromkeys(WAITING, errors.UnapprovedTicket),
    **dict.fromkeys(("claimed", "done", "failed"), errors.UsedTicket),
    "rejected": errors.RejectedTicket,
    "expired": errors.ExpiredTicket,
    "stale": errors.StaleTicket,
}
MOVES = {"issue": 5, "approve": 3, "reject": 1, "revise": 2, "execute": 6, "resolve": 1, "age": 1}


class Crash(BaseException):
    pass


@dataclass
class Expected:
    id: str
    state: str
    item: str | None
    source: str
    session: str | None
    age: int = 0


class Machine:
    def __init__(self, gates, wait, rng):
        self.gates, self.wait, self.rng = gates, wait, rng
        self.tickets, self.ran = [], Counter()
        self.issue(gates[0], None)

    def step(self):
        (move,) = self.rng.choices(list(MOVES), MOVES.values())
        gate, ticket = self.rng.choice(self.gates), self.rng.choice(self.tickets[-4:])
        getattr(self, move)(gate, ticket)
        assert gate.ticket(ticket.id).state == ticket.state
        assert [d.id for d in gate.pending()] == [t.id for t in self.tickets if t.state in WAITING]

    def issue(self, gate, _):
        item = self.rng.choice([f"item {len(self.tickets)}"] * 3 + [None])
        source = self.rng.choice(["cognitive.intent", "planner.rule"])
        session = self.rng.choice(["a", None])
        plan = calls(("todo.add", {"item": item} if item else {}))
        self.expect(gate.check(plan, source=source, session=session), item, source, session)

    def approve(self, gate, ticket):
        if self.accepts(
            ticket,
            OPEN - {"incomplete"},
            lambda: gate.reply(ticket.id, "yes") and gate.approve(ticket.id),
        ):
            ticket.state = "approved"

    def reject(self, gate, ticket):
        if self.accepts(ticket, OPEN | {"rejected"}, lambda: gate.reject(ticket.id)):
            ticket.state = "rejected"

    def revise(self, gate, ticket):
        new = {"item": f"item {len(self.tickets)}"}
        if decision := self.accepts(ticket, OPEN, lambda: gate.revise(ticket.id, parameters=new)):
            ticket.state = "stale"
            self.expect(decision, new["item"], ticket.source, ticket.session)

    def execute(self, gate, ticket):
        ending = self.rng.choice(["done", "failed", "claimed"])

        def handler(item):
            self.ran[item] += 1
            if ending != "done":
                raise ValueError if ending == "failed" else Crash

        def run():
            try:
                return gate.execute(ticket.id, {"todo.add": handler})
            except Crash:
                return True

        expected = self.ran.copy()
        if self.accepts(ticket, {"allowed", "approved"}, run):
            ticket.state = ending
            expected[ticket.item] = 1
        assert self.ran == expected

    def resolve(self, gate, ticket):
        ran = self.rng.random() < 0.5
        if ticket.state == "claimed":
            gate.resolve(ticket.id, ran=ran)
            ticket.state = "done" if ran else "failed"
        else:
            with pytest.raises(errors.UsageError):
                gate.resolve(ticket.id, ran=ran)

    def age(self, gate, _):
        self.wait(gate, 2000)
        for ticket in self.tickets:
            ticket.age += 2000
            if ticket.state in OPEN and ticket.age > 3600:
                ticket.state = "expired"

    def expect(self, decision, item, source, session):
        for older in self.tickets:
            if session and older.session == session and older.state in WAITING:
                older.state = "stale"
        state = "incomplete" if not item else "allowed" if source == "planner.rule" else "pending"
        self.tickets.append(Expected(decision.id, state, item, source, session))

    @staticmethod
    def accepts(ticket, states, move):
        if ticket.state in states:
            return move()
        with pytest.raises(ERRORS[ticket.state]):
            move()
        return None


def test_a_ticket_only_ever_does_what_its_state_allows(make_gate, store_url, wait):
    gates = [make_gate(store=store_url, approvals={"expiry": "1h"}) for _ in range(2)]
    machine, seen = Machine(gates, wait, random.Random(4)), set()
    for _ in range(200):
        machine.step()
        seen |= {ticket.state for ticket in machine.tickets}
    assert seen == OPEN | ERRORS.keys()
    assert [gates[0].ticket(t.id).state for t in machine.tickets] == [
        t.state for t in machine.tickets
    ]
