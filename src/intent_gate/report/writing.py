"""Putting the page together, and on the disk."""

import hashlib
import os
import tempfile
from base64 import b64encode
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from intent_gate.bench import load_matrix
from intent_gate.errors import UsageError
from intent_gate.report import formats
from intent_gate.report.contents import Contents, gather

if TYPE_CHECKING:
    from intent_gate.gate import Gate


def write_report(
    gate: "Gate",
    path: str | os.PathLike[str],
    *,
    run: int | None = None,
    matrix: str | os.PathLike[str] | None = None,
) -> None:
    """Write the report on a run, by default the last to finish. It loads no model.

    `matrix` names the results of `intent-gate bench`. The file is replaced in one step, and only
    its owner can read it.
    """
    target = Path(path)
    _spare(target)
    results = None if matrix is None else load_matrix(Path(matrix))
    page = render(gather(gate, run, results))
    try:
        _replace(target.resolve(), page.encode())
    except OSError as error:
        raise UsageError(f"{target}: cannot be written: {error.strerror}") from None


def render(contents: Contents) -> str:
    style, script = _asset("report.css"), _asset("report.js")
    return _template().render(
        vars(contents), style=style, script=script, hashes=(_hash(style), _hash(script))
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("intent_gate.report", "page"),
        autoescape=True,
        finalize=formats.visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(formats.FILTERS)
    environment.globals.update(
        link=formats.link, weakest_first=formats.weakest_first, MISTAKES=formats.MISTAKES
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("report.html")


def _asset(name: str) -> Markup:
    return Markup(files("intent_gate.report").joinpath("page", name).read_text("utf-8"))


def _hash(source: str) -> str:
    return "sha256-" + b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _spare(target: Path) -> None:
    """A slip of the tab key must not cost someone their store or their dataset."""
    if not target.exists():
        return
    if not target.is_file():
        raise UsageError(f"{target} is not a file; name one, such as report.html")
    if target.suffix.lower() not in (".html", ".htm"):
        with target.open("rb") as file:
            if not b"<!doctype html>".startswith(file.read(15)):
                raise UsageError(f"{target} exists and is not a report, so it is not replaced")


def _replace(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".report-") as folder:
        draft = Path(folder, target.name)
        draft.touch(0o600)
        draft.write_bytes(content)
        draft.replace(target)
