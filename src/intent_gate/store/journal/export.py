"""Entries as lines of text: for a terminal, for programs, and for a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence

from intent_gate.decision import Step
from intent_gate.records import Call
from intent_gate.store.journal.entry import Entry
from intent_gate.text import printable

CSV_HEADER = (
    "created_at,id,mode,source,verdict,reason,rule,confidence,text,steps,suppressed,message,"
    "output,repairs,agreement,own_verdict,own_steps,events,redacted,total_ms"
)

# A spreadsheet whose locale separates by semicolons starts a cell after each one, quoted or not.
_FORMULA = re.compile(r'(^|;)(?=[ "]*+[-=+@＝＋－＠])')


def as_line(entry: Entry) -> str:
    parts = [
        f"{entry.created_at.astimezone():%Y-%m-%d %H:%M:%S}",
        entry.id,
        f"{entry.mode:<7}",
        f"{entry.verdict:<9}",
        _quoted(entry.text) if entry.text is not None else "-",
        _spelt(entry.steps) or entry.reason,
    ]
    if entry.suppressed:
        parts.append(f"suppressed: {_spelt(entry.suppressed)}")
    if entry.shadow and (own := entry.shadow.own) and entry.shadow.agreement != "agree":
        parts.append(f"{entry.shadow.agreement}, gate: {_spelt(own.steps) or own.reason}")
    if entry.events:
        parts.append(f"[{_befell(entry)}]")
    return printable("  ".join(parts))


def as_json_line(entry: Entry) -> str:
    return json.dumps(entry.model_dump(mode="json"))


def as_csv_line(entry: Entry) -> str:
    """One physical line, in which no cell can be taken for a formula."""
    own = entry.shadow and entry.shadow.own
    cells = (
        entry.created_at.isoformat(),
        entry.id,
        entry.mode,
        entry.source,
        entry.verdict,
        entry.reason,
        entry.rule,
        entry.confidence,
        entry.text,
        _spelt(entry.steps),
        _spelt(entry.suppressed),
        entry.message,
        entry.output,
        " ".join(entry.repairs),
        entry.shadow and entry.shadow.agreement,
        own and own.verdict,
        own and _spelt(own.steps),
        _befell(entry),
        " ".join(entry.redacted),
        entry.timings.get("total"),
    )
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="").writerow(
        _FORMULA.sub(r"\1'", printable(cell)) if isinstance(cell, str) else cell for cell in cells
    )
    return line.getvalue()


def _spelt(calls: Sequence[Step | Call]) -> str:
    return _listed(
        f"{call.action}({_listed(f'{k}={_quoted(v)}' for k, v in call.parameters.items())})"
        for call in calls
    )


def _befell(entry: Entry) -> str:
    return _listed(
        f"candidate: {event.detail['verdict']}"
        if event.kind == "candidate"
        else event.kind + (f" by {event.by}" if event.by else "")
        for event in entry.events
    )


def _listed(items: Iterable[str]) -> str:
    return ", ".join(items)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
