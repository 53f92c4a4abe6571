"""The HTTP service: its speed beside in-process `check`, and its promises when it is killed.

    python benchmarks/service.py                                         # SQLite
    python benchmarks/service.py --store postgresql://…/empty --workers 2

In the second part each client asks, approves, claims twice at once and reports, over and over,
while the server gets SIGKILL. Exits 1 if the store then differs from what they were told.
"""

import argparse
import http.client
import json
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles

from intent_gate import Gate
from intent_gate.service.tokens import Tokens

OUTPUT = {"action": "lights.set", "parameters": {"change": "off", "room": "kitchen"}}
PATIENCE = 120
"""Seconds that the server may take to start, or to answer."""


class Server:
    def __init__(self, config: Path, workers: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        flags = f"--port={self.port}", f"--workers={workers}", f"--config={config}"
        self._command = sys.executable, "-m", "intent_gate", "serve", *flags
        self._log = config.with_name("server.log")

    def start(self) -> None:
        with self._log.open("w") as log:
            scratch = os.environ | {"TMPDIR": str(self._log.parent)}  # a kill leaves files behind
            self._process = subprocess.Popen(
                self._command, stderr=log, env=scratch, start_new_session=True
            )
        deadline = time.monotonic() + PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        sys.exit(f"the server did not start:\n{self._log.read_text()}")

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


class Connection:
    """On http.client, which takes far less of the machine from the server than httpx would."""

    def __init__(self, port: int, token: str) -> None:
        self._http = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        self._headers = {"Authorization": f"Bearer {token}"}
        self.cut_off = 0
        """How many requests were sent and never answered."""

    def post(self, path: str, **body: object) -> tuple[int, dict]:
        """The answer, from as many tries as it takes."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                self._http.request("POST", f"/v1/{path}", json.dumps(body).encode(), self._headers)
                response = self._http.getresponse()
                answer = json.loads(response.read())
                if response.status != 503:
                    return response.status, answer
            except (OSError, http.client.HTTPException) as error:
                self.cut_off += not isinstance(error, ConnectionRefusedError)
                self._http.close()
            time.sleep(0.1)
        raise TimeoutError(path)

    def must(self, path: str, **body: object) -> dict:
        status, answer = self.post(path, **body)
        if status != 200:
            raise RuntimeError(f"{path}: {status} {answer}")
        return answer

    def close(self) -> None:
        self._http.close()


def milliseconds(call) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)


def rate(calls: list, seconds: float) -> float:
    """Calls a second, with a thread for each function."""
    started = time.monotonic()

    def repeat(call) -> int:
        done = 0
        while time.monotonic() - started < seconds:
            call()
            done += 1
        return done

    with ThreadPoolExecutor(len(calls)) as pool:
        return sum(pool.map(repeat, calls)) / (time.monotonic() - started)


def measure(gate: Gate, connections: list[Connection], seconds: float) -> None:
    def local() -> None:
        assert gate.check(OUTPUT).verdict == "confirm"

    remote = [lambda c=c: c.must("check", output=OUTPUT) for c in connections]
    pairs, deadline = [], time.monotonic() + seconds
    while len(pairs) < 40 or time.monotonic() < deadline:  # in turns, so that noise hits both
        pairs.append((milliseconds(local), milliseconds(remote[0])))
    inside, outside = zip(*pairs[20:], strict=True)
    rates = rate([local] * len(remote), seconds), rate(remote, seconds)
    print(f"`check`, with a ticket stored   median ms   p95 ms   a second, {len(remote)} at once")
    for name, times, each in zip(
        ("in process", "over HTTP"), (inside, outside), rates, strict=True
    ):
        print(f"{name:31} {median(times):9.2f} {quantiles(times, n=20)[-1]:8.2f} {each:10.0f}")
    share = rates[1] / rates[0]
    added, ratio = median(outside) - median(inside), median(outside) / median(inside)
    print(f"HTTP adds {added:.2f} ms: {ratio:.1f} times the time, {share:.0%} of the rate")


@dataclass
class Told:
    """The ids of the tickets for which the clients got a 200."""

    approved: list[str] = field(default_factory=list)
    claimed: list[str] = field(default_factory=list)
    reported: list[str] = field(default_factory=list)


def work(port: int, token: str, approver_token: str, told: Told, stop: threading.Event) -> int:
    with (
        closing(Connection(port, token)) as client,
        closing(Connection(port, token)) as twin,
        closing(Connection(port, approver_token)) as approver,
        ThreadPoolExecutor(2) as pool,
    ):
        while not stop.is_set():
            id = client.must("check", output=OUTPUT, key=os.urandom(8).hex())["id"]
            approver.must(f"tickets/{id}/approve")
            told.approved.append(id)
            claims = pool.map(Connection.post, (client, twin), [f"tickets/{id}/claim"] * 2)
            given = [id for status, _ in claims if status == 200]
            told.claimed += given
            if given:
                client.must(f"tickets/{id}/outcome", steps=[{"status": "done"}])
                told.reported.append(id)
    return client.cut_off + twin.cut_off + approver.cut_off


def survive(gate: Gate, server: Server, clients: list[str], approver: str, kills: int) -> bool:
    told, stop, chance = Told(), threading.Event(), random.Random(0)
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(work, server.port, each, approver, told, stop) for each in clients]
        try:
            for _ in range(kills):
                enough = len(told.approved) + chance.randint(len(clients), 3 * len(clients))
                while len(told.approved) < enough and not any(each.done() for each in running):
                    time.sleep(0.01)
                time.sleep(chance.uniform(0, 0.3))
                server.kill()
                server.start()
        finally:
            stop.set()
    cut_off = sum(each.result() for each in running)
    states = {id: gate.ticket(id).state for id in told.approved}
    faults = {
        "acknowledged approvals lost": sum(s not in ("claimed", "done") for s in states.values()),
        "claims given twice": sum(times > 1 for times in Counter(told.claimed).values()),
        "acknowledged outcomes lost": sum(states[id] != "done" for id in told.reported),
    }
    print(f"\n{kills} kills under {len(clients)} clients cut off {cut_off:,} requests")
    print(f"{len(told.approved):,} approvals acknowledged, and {len(told.claimed):,} claims given")
    unanswered = sum(state == "claimed" for state in states.values())
    print(f"{unanswered:,} claims lost their answer to a kill, and their tickets say `unknown`")
    for fault, times in faults.items():
        print(f"{fault}: {times}")
    return not any(faults.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--store", default="sqlite:///gate.db")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--kills", type=int, default=12)
    parser.add_argument("--seconds", type=float, default=4, help="for each measurement")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "gate.yaml")
        keys = {"model": None, "screen": "off", "store": options.store}
        unlimited = {"requests_per_minute": 10**9, "requests_at_once": 10**9}
        roomy = {"approvals": {"expiry": "1h"}, "service": unlimited}
        config.write_text(json.dumps(keys | roomy))
        with Gate.from_config(config) as gate:
            tokens, run = Tokens(gate.database), os.urandom(4).hex()
            clients = [tokens.add(f"{run}-{n}", "client") for n in range(options.clients)]
            approver = tokens.add(run, "approver")
            server = Server(config, options.workers)
            try:
                server.start()
                measure(gate, [Connection(server.port, each) for each in clients], options.seconds)
                is_sound = survive(gate, server, clients, approver, options.kills)
            finally:
                server.kill()
    sys.exit(not is_sound)


if __name__ == "__main__":
    main()
