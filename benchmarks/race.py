"""Processes race for the same tickets, budgets and standing approvals, and are killed as they do.

    python benchmarks/race.py                                # SQLite, in a temporary folder
    python benchmarks/race.py --store postgresql://…/empty   # a database kept for this

Each worker notes what it asked, what it was told and what it ran in a file outside the store.
Afterwards that file and the store must tell the same story. Exits 1 if they do not.
"""

import argparse
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path

from sqlalchemy import select

from intent_gate import Gate, TicketError
from intent_gate.store.tables.journal import events
from intent_gate.testing import calls

STEPS = 2
BUDGET = 200
GROUP = 10
"""How many tickets share one budget, or one standing approval."""
POLICY = f"""
version: 1
defaults: {{cognitive.intent: confirm, planner.rule: allow}}
rules:
  - id: budget
    when: {{action: payment.send}}
    budget: {{sum: amount, max: {BUDGET}, every: 1d, per: user}}
  - {{id: may-stand, when: {{action: todo.add}}, standing: 1d}}
"""


@dataclass
class Report:
    faults: list[str]
    counts: Counter


class Worker:
    def __init__(self, notes, seed, death_rate):
        self.name = f"worker-{seed}"
        self.rng = random.Random(seed)
        self._file = os.open(notes, os.O_WRONLY | os.O_APPEND)
        self._death_rate = death_rate

    def note(self, what, subject):
        os.write(self._file, f"{what} {subject}\n".encode())  # unbuffered: a kill loses nothing

    def perhaps_die(self):
        if self.rng.random() < self._death_rate:
            os.kill(os.getpid(), signal.SIGKILL)

    def run(self, subject):
        """What a handler does."""
        self.perhaps_die()
        self.note("ran", subject)
        self.perhaps_die()

    def make(self, moves):
        for move in moves:
            with suppress(TicketError):
                move()
            self.perhaps_die()


class Answers:
    """A round is one ticket, which all approve, reject and execute at once."""

    def __init__(self, gate, tickets, rng):
        plans = (
            calls(*(("todo.add", {"item": f"{index}/{step}"}) for step in range(STEPS)))
            for index in range(tickets)
        )
        self.gate, self.rounds = gate, [gate.check(plan).id for plan in plans]

    def moves(self, worker, index):
        gate, ticket = self.gate, self.rounds[index]

        def execute():
            if gate.execute(ticket, {"todo.add": lambda item: worker.run(item)}).recorded:
                worker.note("recorded", index)

        def approve():
            worker.note("approving", index)
            gate.approve(ticket, by=worker.name)
            worker.note("approved", index)

        def reject():
            gate.reject(ticket, by=worker.name)
            worker.note("rejected", index)

        if index % 10 == 0:
            return [execute]  # nobody approves these
        if index % 10 == 1 and worker.rng.random() < 0.5:
            return [reject, execute]
        return [execute, approve, execute] if worker.rng.random() < 0.25 else [approve, execute]

    def audit(self, notes):
        faults, first, counts = [], first_places(notes), Counter()
        for index, ticket_id in enumerate(self.rounds):
            ticket, name = self.gate.ticket(ticket_id), str(index)
            counts[f"tickets {ticket.state}"] += 1
            ran = {
                s: first["ran", f"{name}/{s}"]
                for s in range(STEPS)
                if ("ran", f"{name}/{s}") in first
            }
            done = {s for s, step in enumerate(ticket.steps) if step.status == "done"}
            unknown = {s for s, step in enumerate(ticket.steps) if step.status == "unknown"}
            asked = first.get(("approving", name), len(notes))
            broken = {
                "ran unapproved": ran and (min(ran.values()) < asked or ticket.by is None),
                "lost its approval": ("approved", name) in first and ticket.state == "pending",
                "lost its rejection": ("rejected", name) in first and ticket.state != "rejected",
                "lost its outcome": ("recorded", name) in first and ticket.state != "done",
                "shows other steps than ran": not done <= ran.keys() <= done | unknown,
            }
            faults += [f"ticket {index} {what}" for what, is_so in broken.items() if is_so]
        return Report(faults, counts)


class Budgets:
    """A round is one user's payments, which add up to about twice the budget."""

    def __init__(self, gate, tickets, rng):
        def ask(user):
            amounts = [rng.randint(1, 4000) / 100 for _ in range(STEPS)]
            plan = calls(*(("payment.send", {"to": "Ines", "amount": n}) for n in amounts))
            return gate.check(plan, source="planner.rule", context={"user": user}).id

        self.gate = gate
        self.rounds = [[ask(user) for _ in range(GROUP)] for user in range(tickets // GROUP)]

    def moves(self, worker, index):
        def execute(ticket):
            steps = iter(range(STEPS))

            def pay(to, amount):
                worker.run(f"{index}/{amount}/{ticket}/{next(steps)}")

            self.gate.execute(ticket, {"payment.send": pay})

        return [partial(execute, t) for t in worker.rng.sample(self.rounds[index], GROUP)]

    def audit(self, notes):
        def total(ticket):
            return sum(Decimal(str(step.arguments["amount"])) for step in ticket.decision.steps)

        faults, counts, paid = [], Counter(), Counter()
        for user, amount, *_ in (subject.split("/") for what, subject in notes if what == "ran"):
            paid[int(user)] += Decimal(amount)
        for user, ids in enumerate(self.rounds):
            tickets = [self.gate.ticket(each) for each in ids]
            counts.update(f"tickets {ticket.state}" for ticket in tickets)
            charged = sum(total(ticket) for ticket in tickets if ticket.steps)
            refused = [total(ticket) for ticket in tickets if not ticket.steps]
            broken = {
                "was overspent": max(paid[user], charged) > BUDGET,
                "paid what was never claimed": paid[user] > charged,
                "refused what would fit": any(charged + each <= BUDGET for each in refused),
            }
            faults += [f"budget {user} {what}" for what, is_so in broken.items() if is_so]
        return Report(faults, counts)


class Revocations:
    """A round is one standing approval, which is revoked among requests that rely on it."""

    def __init__(self, gate, tickets, rng):
        self.gate, self.rounds = gate, []
        for index in range(tickets // GROUP):
            gate.approve(self.ask(index), by="owner", standing="always")
            (approval,) = gate.standing_approvals(f"person-{index}")
            self.rounds.append((approval.id, [self.ask(index) for _ in range(GROUP)]))

    def ask(self, index):
        plan = calls(("todo.add", {"item": "tea"}))
        return self.gate.check(plan, "add tea to the list", by=f"person-{index}").id

    def moves(self, worker, index):
        approval, tickets = self.rounds[index]

        def execute(ticket):
            ticket = ticket or self.ask(index)
            attempt = f"{index}/{ticket}/{worker.name}"
            worker.note("executing", attempt)
            self.gate.execute(ticket, {"todo.add": lambda item: worker.run(attempt)})

        def revoke():
            self.gate.revoke(approval, by=worker.name)
            worker.note("revoked", index)

        moves = [revoke, *(partial(execute, ticket) for ticket in [*tickets, None])]
        worker.rng.shuffle(moves)
        return moves

    def audit(self, notes):
        """By the workers' notes, and by the order in which the store committed."""
        faults, first, counts = [], first_places(notes), Counter()
        revoked, recorded = set(), set()
        with self.gate.database.read() as connection:
            for event in connection.execute(select(events).order_by(events.c.seq)):
                if event.kind == "standing_revoked":
                    revoked.add(event.detail["standing"])
                elif event.kind == "standing_used":
                    recorded.add(event.decision_id)
                    if event.detail["standing"] in revoked:
                        faults.append(f"ticket {event.decision_id} was claimed after a revocation")
        for attempt in (subject for what, subject in notes if what == "ran"):
            index, ticket, _ = attempt.split("/")
            if first["executing", attempt] > first.get(("revoked", index), len(notes)):
                faults.append(f"approval {index} was used after it was revoked")
            if ticket not in recorded:
                faults.append(f"approval {index} was used without a record")
        faults += [f"{a.person} kept an approval" for a in self.gate.standing_approvals()]
        for _, ids in self.rounds:
            counts.update(f"tickets {self.gate.ticket(each).state}" for each in ids)
        counts["approvals revoked"] = len(revoked)
        return Report(faults, counts)


RACES = {"answers": Answers, "budgets": Budgets, "revocations": Revocations}


def first_places(notes):
    return {note: place for place, note in reversed(list(enumerate(notes)))}


def work(contest, cursor, notes, seed, death_rate):
    worker = Worker(notes, seed, death_rate)
    # The cursor keeps every worker on the same few rounds.
    while (index := cursor.value) < len(contest.rounds):
        worker.make(contest.moves(worker, index))
        cursor.value = max(cursor.value, index + 1)


def race(
    store, notes, kind="answers", tickets=500, processes=8, seed=0, kill_every=0.25, death_rate=0.01
):
    rng, fork = random.Random(seed), multiprocessing.get_context("fork")
    notes.write_text("")
    (policy := notes.with_name("policy.yaml")).write_text(POLICY)
    keys = {"model": None, "screen": "off", "approvals": {"expiry": "1h"}}
    with Gate.from_config(store=store, policy=policy, **keys) as gate:
        contest = RACES[kind](gate, tickets, rng)
        cursor, exits, kills = fork.RawValue("i", 0), Counter(), Counter()

        def start():
            arguments = contest, cursor, notes, rng.getrandbits(32), death_rate
            worker = fork.Process(target=work, args=arguments, daemon=True)
            worker.start()
            return worker

        workers = [start() for _ in range(processes)]
        while workers:
            time.sleep(rng.expovariate(1 / kill_every))
            kills[cursor.value] += 1
            if kills[cursor.value] <= processes:  # or a slow machine would never finish a round
                rng.choice(workers).kill()
            for worker in [worker for worker in workers if not worker.is_alive()]:
                workers.remove(worker)
                exits[worker.exitcode] += 1
                if cursor.value < len(contest.rounds) and worker.exitcode <= 0:
                    workers.append(start())
        noted = [tuple(line.split()) for line in notes.read_text().splitlines()]
        report = contest.audit(noted)
    ran = Counter(subject for what, subject in noted if what == "ran")
    report.faults += [f"step {step} ran twice" for step, times in ran.items() if times > 1]
    report.counts["steps run"] = ran.total()
    report.counts["workers killed"] = exits.pop(-signal.SIGKILL, 0)
    report.faults += [f"{n} workers ended with code {code}" for code, n in exits.items() if code]
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--store")
    parser.add_argument("--only", choices=RACES)
    parser.add_argument("--tickets", type=int, default=500)
    parser.add_argument("--processes", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    store, only, faults = options.pop("store"), options.pop("only"), 0
    for kind in [only] if only else RACES:
        with tempfile.TemporaryDirectory() as folder:
            url = store or f"sqlite:///{folder}/race.db"
            report = race(url, Path(folder, "notes"), kind, **options)
        print(kind)
        for name, count in [*sorted(report.counts.items()), ("faults", len(report.faults))]:
            print(f"  {name:<18}{count:>6}")
        print(*report.faults, sep="\n", flush=True)
        faults += len(report.faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
