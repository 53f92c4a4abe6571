"""Where the bundled files and the user's own folders are."""

from pathlib import Path

from platformdirs import user_cache_path, user_data_path

_PACKAGE = Path(__file__).parent

BUNDLED = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]
"""Holds configs/, datasets/ and policies/: inside an installed wheel, or the top of a checkout."""


def cache_dir() -> Path:
    return user_cache_path("intent-gate")


def data_dir() -> Path:
    return user_data_path("intent-gate")
