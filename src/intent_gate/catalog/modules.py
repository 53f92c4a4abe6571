"""A catalog that is Python code, named as `MODULE:NAME`."""

import re
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from intent_gate.errors import ConfigError, Problem

_NAMED = re.compile(r"[\w.]+:[\w.]+")


def names_code(path: Path) -> bool:
    return bool(_NAMED.fullmatch(path.name)) and not path.exists()


def import_named(path: Path) -> Any:
    """The folder stays on the import path, since the functions may import more when they run."""
    if (folder := str(path.parent.resolve())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        return resolve_name(path.name.replace(".py:", ":"))
    except (Exception, SystemExit) as error:  # importing runs the user's code
        cause = f"cannot be imported: {type(error).__name__}: {error}"
        raise ConfigError(
            Problem(f"catalog `{path.name}`", cause, f"it is looked for in {folder}")
        ) from None
