"""Processes race to approve, reject and execute the same tickets, and are killed as they do.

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
from pathlib import Path

from intent_gate import Gate, TicketError
from intent_gate.testing import calls

STEPS = 2


@dataclass
class Report:
    faults: list[str]
    counts: Counter


def work(gate, ids, cursor, notes, seed, death_rate):
    rng = random.Random(seed)
    file = os.open(notes, os.O_WRONLY | os.O_APPEND)

    def note(what, subject):
        os.write(file, f"{what} {subject}\n".encode())  # unbuffered, so a kill loses nothing

    def perhaps_die():
        if rng.random() < death_rate:
            os.kill(os.getpid(), signal.SIGKILL)

    def handler(item):
        perhaps_die()
        note("ran", item)
        perhaps_die()

    def execute(index):
        if gate.execute(ids[index], {"todo.add": handler}).recorded:
            note("recorded", index)

    def approve(index):
        note("approving", index)
        gate.approve(ids[index], by=f"worker-{seed}")
        note("approved", index)

    def reject(index):
        gate.reject(ids[index], by=f"worker-{seed}")
        note("rejected", index)

    # The cursor keeps every worker on the same few tickets.
    while (index := cursor.value) < len(ids):
        moves = [approve, execute]
        if index % 10 == 0:
            moves = [execute]  # nobody approves these
        elif index % 10 == 1 and rng.random() < 0.5:
            moves = [reject, execute]
        elif rng.random() < 0.25:
            moves = [execute, *moves]
        for move in moves:
            with suppress(TicketError):
                move(index)
            perhaps_die()
        cursor.value = max(cursor.value, index + 1)


def race(store, notes, tickets=500, processes=8, seed=0, kill_every=0.25, death_rate=0.01):
    rng, fork = random.Random(seed), multiprocessing.get_context("fork")
    notes.write_text("")
    keys = {"model": None, "screen": "off", "approvals": {"expiry": "1h"}}
    with Gate.from_config(store=store, **keys) as gate:
        plans = (
            calls(*(("todo.add", {"item": f"{index}/{step}"}) for step in range(STEPS)))
            for index in range(tickets)
        )
        ids = [gate.check(plan).id for plan in plans]
        cursor, exits = fork.RawValue("i", 0), Counter()

        def start():
            arguments = gate, ids, cursor, notes, rng.getrandbits(32), death_rate
            worker = fork.Process(target=work, args=arguments, daemon=True)
            worker.start()
            return worker

        workers = [start() for _ in range(processes)]
        while workers:
            time.sleep(rng.expovariate(1 / kill_every))
            rng.choice(workers).kill()
            for worker in [worker for worker in workers if not worker.is_alive()]:
                workers.remove(worker)
                exits[worker.exitcode] += 1
                if cursor.value < tickets and worker.exitcode <= 0:
                    workers.append(start())
        report = audit(gate, ids, [tuple(line.split()) for line in notes.read_text().splitlines()])
    report.counts["workers killed"] = exits.pop(-signal.SIGKILL, 0)
    report.faults += [f"{n} workers ended with code {code}" for code, n in exits.items() if code]
    return report


def audit(gate, ids, notes):
    faults = [
        f"step {n[1]} ran twice" for n, k in Counter(notes).items() if n[0] == "ran" and k > 1
    ]
    first = {note: place for place, note in reversed(list(enumerate(notes)))}
    counts = Counter({"steps run": sum(what == "ran" for what, _ in notes)})
    for index, ticket_id in enumerate(ids):
        ticket, name = gate.ticket(ticket_id), str(index)
        counts[f"tickets {ticket.state}"] += 1
        ran = {
            s: first["ran", f"{name}/{s}"] for s in range(STEPS) if ("ran", f"{name}/{s}") in first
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--store")
    parser.add_argument("--tickets", type=int, default=500)
    parser.add_argument("--processes", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder:
        store = options.pop("store") or f"sqlite:///{folder}/race.db"
        report = race(store, Path(folder, "notes"), **options)
    for name, count in sorted(report.counts.items()):
        print(f"{name:<18}{count:>6}")
    print(f"{'faults':<18}{len(report.faults):>6}", *report.faults, sep="\n")
    return 1 if report.faults else 0


if __name__ == "__main__":
    sys.exit(main())
