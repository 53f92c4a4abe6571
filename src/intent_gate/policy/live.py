"""The policy in force: its file's last good content, picked up once an edit has settled."""

import logging
import threading
import time
from pathlib import Path

from intent_gate import log
from intent_gate.catalog import Catalog
from intent_gate.decision import Condition
from intent_gate.policy.policy import Policy
from intent_gate.process import PerProcess

SETTLE_SECONDS = 0.5
"""Seconds for which a file must be left alone. The first half of a policy is often a valid one."""

RETRY = 5.0
"""Seconds between attempts at a rejected file, in case the fault was a passing one."""

MAX_INLINE_BYTES = 32 * 1024
"""Bytes, some hundreds of rules. A larger file is read in a thread, while calls use the old one."""

_Stamp = tuple[int, ...]


class LivePolicy:
    """Looks at the file whenever it is asked, which costs one `stat`."""

    def __init__(self, path: Path, catalog: Catalog) -> None:
        self._path = path
        self._catalog = catalog
        self._lock = PerProcess(threading.Lock)
        self._read = self._stamp()
        self._noticed = self._read, time.monotonic()
        self._policy = Policy.load(path, catalog)
        self._fault: str | None = None
        self._tried = 0.0

    @property
    def current(self) -> Policy:
        if self._due(stamp := self._stamp()):
            if not stamp or stamp[2] <= MAX_INLINE_BYTES:
                self._lock.get().acquire()
                self._refresh_and_release()
            elif self._settled(stamp) and self._lock.get().acquire(blocking=False):
                threading.Thread(target=self._refresh_and_release, daemon=True).start()
        return self._policy

    def condition(self) -> Condition:
        digest = self.current.digest
        if (fault := self._fault) is None:
            return Condition(ok=True, detail=digest)
        return Condition(ok=False, detail=f"{fault} (policy {digest} stays in force)")

    def _stamp(self) -> _Stamp:
        try:
            status = self._path.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

    def _due(self, stamp: _Stamp) -> bool:
        if stamp != self._read:
            return True
        return self._fault is not None and time.monotonic() - self._tried >= RETRY

    def _settled(self, stamp: _Stamp) -> bool:
        if stamp != self._noticed[0]:
            self._noticed = stamp, time.monotonic()
        # Its age lets an idle gate obey an old edit at once. A copy may be dated in the future,
        # but not its change time. Watching covers a missing file, and a disk whose clock is ahead.
        age = time.time() - min(stamp[:2]) / 1e9 if stamp else 0
        return max(age, time.monotonic() - self._noticed[1]) >= SETTLE_SECONDS

    def _refresh_and_release(self) -> None:
        try:
            self._refresh()
        finally:
            self._lock.get().release()

    def _refresh(self) -> None:
        stamp = self._stamp()
        if not self._due(stamp) or not self._settled(stamp):
            return
        try:
            policy, fault = Policy.load(self._path, self._catalog), None
        except Exception as error:  # whatever an edit breaks, the gate keeps deciding
            policy, fault = self._policy, " ".join(str(error).split())
        if self._stamp() != stamp:
            return  # it was written to while it was being read
        if fault is not None and (fault, stamp) != (self._fault, self._read):
            log.event("policy_rejected", logging.ERROR, policy=policy.digest, error=fault)
        elif (fault, policy.digest) != (self._fault, self._policy.digest):
            log.event("policy_reloaded", policy=policy.digest, previous=self._policy.digest)
        self._tried = time.monotonic()
        self._policy, self._fault, self._read = policy, fault, stamp
