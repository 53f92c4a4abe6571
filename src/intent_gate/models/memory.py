"""How much memory a gate needs, and how much this process could still have."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

WORKING_MEMORY = 700 * 2**20
"""What a gate needs beside the weights: Python, the screen, and the model's context."""

# By the controller's name in /proc/self/cgroup, which is empty in version 2: where it is mounted,
# its limits, its usage, and the prefix of the statistics that count its descendants too.
_CGROUPS = {
    "": ("", ("memory.max", "memory.high"), "memory.current", ""),
    "memory": ("memory", ("memory.limit_in_bytes",), "memory.usage_in_bytes", "total_"),
}


def available_memory(root: Path = Path("/")) -> int | None:
    """The least that the machine, or any cgroup around this process, has left. None off Linux."""
    room = []
    with suppress(OSError, KeyError):
        room.append(_table(root / "proc/meminfo")["MemAvailable"] * 1024)
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controller, path = line.split(":", 2)
            if controller in _CGROUPS:
                room += _headroom(root / "sys/fs/cgroup", controller, PurePosixPath(path[1:]))
    return min(room, default=None)


def _headroom(mounts: Path, controller: str, own: PurePosixPath) -> Iterator[int]:
    mount, limits, usage, prefix = _CGROUPS[controller]
    for group in (own, *own.parents):
        folder = mounts / mount / group
        for limit in limits:
            with suppress(OSError, ValueError):  # hidden by a container, or "max"
                free = int((folder / limit).read_text()) - int((folder / usage).read_text())
                # Usage counts cached files, such as the model's, which the kernel gives back.
                stat = _table(folder / "memory.stat")
                cached = sum(stat.get(f"{prefix}{age}_file", 0) for age in ("active", "inactive"))
                yield max(free + cached, 0)


def _table(path: Path) -> dict[str, int]:
    return {key: int(n) for key, n in re.findall(r"^(\w+):? +(\d+)", path.read_text(), re.M)}
