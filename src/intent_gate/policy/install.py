"""Replacing the policy file so that a running gate sees the old one or the new, never a mix."""

import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from intent_gate.errors import ConfigError, Problem


def install(content: bytes, target: Path) -> Path | None:
    """Put `content` in the target's place. Returns where the old file is kept, if there was one."""
    target = target.resolve()  # a symbolic link stays one
    try:
        kept = None
        if target.exists():
            kept = target.with_name(f"{target.name}.{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.bak")
            _write(target.read_bytes(), kept, like=target)
        _write(content, target, like=target)
    except OSError as error:
        raise ConfigError(Problem(str(target), f"cannot be replaced: {error.strerror}")) from None
    return kept


def _write(content: bytes, path: Path, like: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".policy-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if like.exists():
            # The gate may run as another user, who must still be able to read the file.
            old, new = like.stat(), draft.stat()
            if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
                os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            shutil.copymode(like, draft)
        draft.replace(path)
