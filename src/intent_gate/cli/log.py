"""`log`: read, follow and export the journal."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO, get_args

import typer

from intent_gate.cli.common import ConfigOption, load_config, note
from intent_gate.errors import UsageError, suggest

if TYPE_CHECKING:
    from intent_gate.store.database import Database
    from intent_gate.store.journal import Entry, Filter

app = typer.Typer()

_SHOWN = 50
_POLL = 0.25

_TIME = "a time such as 2026-03-01T18:00, or an age such as 12h or 7d."
SinceOption = Annotated[str | None, typer.Option(metavar="TIME", help=f"From {_TIME}")]
UntilOption = Annotated[str | None, typer.Option(metavar="TIME", help=f"Before {_TIME}")]
SourceOption = Annotated[list[str] | None, typer.Option(help="Plans from this source.")]
Many = list[str] | None


@app.command()
def log(
    decision_id: Annotated[str | None, typer.Option("--id", help="One decision.")] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    source: SourceOption = None,
    verdict: Annotated[Many, typer.Option(help="With this verdict.")] = None,
    reason: Annotated[Many, typer.Option(help="With this reason code.")] = None,
    action: Annotated[Many, typer.Option(help="With a step of this action.")] = None,
    rule: Annotated[Many, typer.Option(help="Decided by this policy rule.")] = None,
    mode: Annotated[Many, typer.Option(help="`enforce` or `shadow`.")] = None,
    agreement: Annotated[Many, typer.Option(help="`agree`, or a kind of disagreement.")] = None,
    event: Annotated[Many, typer.Option(help="With this event, such as `rejected`.")] = None,
    contains: Annotated[str, typer.Option(help="With this in the utterance, in any case.")] = "",
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=0, help=f"The latest N: {_SHOWN}, or all in an export."),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Wait for new entries.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a new file that only you can read.")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Show recorded decisions, oldest first. A filter that is repeated means any of its values."""
    from intent_gate.decision import Mode, Verdict
    from intent_gate.store.journal import Agreement, Filter, export

    if as_json and as_csv:
        raise UsageError("choose one of --json and --csv")
    if output and not (as_json or as_csv):
        as_csv, as_json = output.suffix.lower() == ".csv", output.suffix.lower() != ".csv"
    if limit is None and not (as_json or as_csv):
        limit = _SHOWN
    filters = Filter(
        id=decision_id,
        since=parse_time(since, "--since"),
        until=parse_time(until, "--until"),
        source=source,
        verdict=_among(verdict, Verdict, "--verdict"),
        reason=reason,
        action=action,
        rule=rule,
        mode=_among(mode, Mode, "--mode"),
        agreement=_among(agreement, Agreement, "--agreement"),
        event=event,
    )
    spell = export.as_json_line if as_json else export.as_csv_line if as_csv else export.as_line
    count = 0
    with open_store(config) as database, _destination(output, as_csv) as stream:
        if as_csv:
            stream.write(export.CSV_HEADER + "\n")
        for entry in _entries(database, filters, contains.casefold(), limit, follow):
            stream.write(spell(entry) + "\n")
            count += 1
            if follow:
                stream.flush()
    if output:
        note(f"Wrote {count:,} to {output}.")
    elif not (count or follow):
        note("No entries match.")


@contextmanager
def open_store(config: Path | None) -> Iterator["Database"]:
    """The store alone: reading it takes no model, catalog or key."""
    from intent_gate.store.database import Database

    if (url := load_config(config).store) is None:
        raise UsageError("there is no journal to read: the config says `store: null`")
    with closing(Database(url)) as database:
        yield database


def parse_time(text: str | None, option: str) -> datetime | None:
    """An ISO 8601 time, local unless it names its offset, or an age."""
    from pydantic import TypeAdapter

    from intent_gate.config import Seconds

    if text is None:
        return None
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(text).astimezone(UTC)
    with suppress(ValueError, OverflowError):
        if text[-1:].isalpha():  # a bare number could as well be a year
            return datetime.now(UTC) - timedelta(seconds=TypeAdapter(Seconds).validate_python(text))
    raise UsageError(f"{option} cannot be {text!r}: give {_TIME}")


def _among(given: Many, choices: Any, option: str) -> Many:
    for value in given or ():
        if value not in get_args(choices):
            raise UsageError(f"{option} cannot be {value!r}; {suggest(value, get_args(choices))}")
    return given


def _entries(
    database: "Database", filters: "Filter", part: str, limit: int | None, follow: bool
) -> Iterator["Entry"]:
    from intent_gate.store.journal.reader import last_seq, read_between, read_entries

    def matching(entries: Iterator["Entry"]) -> Iterator["Entry"]:
        return (entry for entry in entries if part in (entry.text or "").casefold())

    seen = last_seq(database)
    past = matching(read_entries(database, newest_first=limit is not None, up_to=seen, **filters))
    yield from past if limit is None else reversed(list(islice(past, min(limit, sys.maxsize))))
    with suppress(KeyboardInterrupt):
        while follow:
            time.sleep(_POLL)
            after, seen = seen, max(seen, last_seq(database))
            yield from matching(read_between(database, after, seen, **filters))


@contextmanager
def _destination(path: Path | None, for_spreadsheet: bool) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
        return
    # A spreadsheet takes a file for UTF-8 only if it starts with a byte order mark.
    encoding = "utf-8-sig" if for_spreadsheet else "utf-8"
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w", encoding=encoding) as file:
            yield file
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}") from None
