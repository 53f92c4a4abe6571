"""An assessment in words, the most urgent first."""

import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import shorten

from intent_gate.evaluation.comparison import RunComparison
from intent_gate.evaluation.diagnosis import diagnose, is_harm, shortfalls, slowdowns, worst_first
from intent_gate.evaluation.records import Assessment, Replay
from intent_gate.evaluation.results import CaseResult, ParameterMark
from intent_gate.text import printable

SHOWN = 10
ACCEPT = "To accept this run as the baseline"


def write(
    assessment: Assessment,
    replay: Replay,
    baseline: Replay | None,
    comparison: RunComparison,
    notes: Sequence[str],
    config_path: Path | None,
) -> str:
    diagnosis = diagnose(assessment)
    run = f"{replay.job} on {replay.dataset}" + (f", run {replay.id}" if replay.id else "")
    heading = diagnosis.replace("_", " ").upper()
    lines = [f"{heading}: {run}{_verdict(assessment, replay, baseline)}"]
    by_id = {result.id: result for result in replay.results}
    now = "now " if baseline else ""
    unasked = [describe(by_id[id]) for id in assessment.unasked]
    lines += _section(f"Wrong actions that would {now}run unasked", unasked)
    if diagnosis in ("drift", "below_floor", "worse"):
        flipped = [describe(new, old) for old, new in comparison.flipped]
        lines += _section("Cases that flipped", flipped)
    lines += _section("Findings", [finding.detail for finding in assessment.findings])
    if baseline is not None:
        if diagnosis != "drift":
            harms = [*filter(is_harm, worst_first(assessment.changes)), *slowdowns(assessment)]
            lines += _section("Worse, though not by enough for an alarm", list(map(str, harms)))
        old, new = baseline.fingerprints, replay.fingerprints
        changed = [f"{k}: {old.get(k, 'none')} -> {new.get(k, 'none')}" for k in assessment.changed]
        lines += _section("Fingerprints that changed", changed)
        if diagnosis in ("drift", "worse") and not changed:
            lines.append("No fingerprint changed.")
        lines += shortfalls(assessment)
    lines += notes
    option = f" --config {shlex.quote(str(config_path))}" if config_path else ""
    lines += (f"{why}: intent-gate {what}{option}" for why, what in _next(assessment, replay))
    return "\n".join(map(printable, lines))


def describe(result: CaseResult, before: CaseResult | None = None) -> str:
    """One case on one line."""
    text = "" if result.text is None else f' "{shorten(result.text, 80, placeholder="...")}"'
    line = f"{result.id}{text}: expected {result.wanted}, got {_answer(result)}"
    return f"{line}; was {_answer(before)}" if before else line


def _answer(result: CaseResult) -> str:
    if not result.steps:
        return f"{result.got} ({result.reason})"
    wrong = [_mistake(result, mark) for mark in result.parameters if not mark.right]
    unheeded = [f"unheeded {_shown(words)}" for words in result.unheeded]
    return f"{result.got} ({'; '.join([result.verdict, *wrong, *unheeded])})"


def _mistake(result: CaseResult, mark: ParameterMark) -> str:
    """Its values, as far as the privacy settings have kept them."""
    got, wanted = (
        _shown(steps[mark.step].parameters.get(mark.name))
        for steps in (result.steps, result.expected)
    )
    return f"wrong {mark.name}" if got == wanted else f"{mark.name} is {got}, not {wanted}"


def _shown(value: object) -> str:
    return "absent" if value is None else f"{json.dumps(value, ensure_ascii=False):.60}"


def _verdict(assessment: Assessment, replay: Replay, baseline: Replay | None) -> str:
    if assessment.status == "broken":
        return f": {replay.unusable}"
    if baseline is None:
        return ": " + ("no pinned run has any of its cases" if replay.id else "nothing is stored")
    job = "" if baseline.job == replay.job else f" of {baseline.job}"
    return f", against run {baseline.id}{job} on {assessment.common} of {replay.cases} cases"


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"{title} ({len(lines)}):"
        yield from (f"  {line}" for line in lines[:SHOWN])
    if len(lines) > SHOWN:
        yield f"  and {len(lines) - SHOWN} more"


def _next(assessment: Assessment, replay: Replay) -> Iterator[tuple[str, str]]:
    kinds = {finding.kind for finding in assessment.findings}
    if assessment.status == "broken":
        yield "Next", f"runs {replay.id}" if replay.id and replay.results else "doctor"
    if replay.id and (kinds - {"traffic"} or diagnose(assessment) == "worse"):
        yield "Next", f"runs {replay.id}"
    if "traffic" in kinds:
        yield "To read recent traffic", "log"
    if replay.id and (assessment.status == "no_baseline" or kinds & {"fall", "zero"}):
        yield ACCEPT, f"baseline pin {replay.id}"
