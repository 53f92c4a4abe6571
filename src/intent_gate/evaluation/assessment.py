"""The verdict on a replay: healthy, drift, broken, or no baseline."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from intent_gate.evaluation import alarm, drift, traffic
from intent_gate.evaluation.comparison import ACTION, NO_ACTION, RunComparison, compare
from intent_gate.evaluation.diagnosis import blind_spot, diagnose
from intent_gate.evaluation.history import History
from intent_gate.evaluation.records import Assessment, Replay, Status

if TYPE_CHECKING:
    from intent_gate.gate import Gate


def assess(gate: "Gate", replay: Replay, *, config_path: Path | None = None) -> Assessment:
    """Hold a replay against its baseline and the floors, and live traffic against its past.

    The assessment is stored with the replay. `config_path` goes into the commands that it suggests.
    """
    config = gate.config.replay
    history = None if replay.id is None else History.of(gate)
    baseline, comparison = _baseline(None if replay.unusable else history, replay)
    findings, notes = [], list(replay.notes)
    if not replay.unusable:
        findings += drift.falls(comparison, config.false_alarms)
        findings += drift.below_floors(replay.report, config.floors)
        notes += _unmeasured(replay)
        if history is not None and config.traffic is not None:
            shifts, note = traffic.review(gate.journal, config.traffic, datetime.now(UTC))
            findings += shifts
            notes.append(note)

    status: Status = "drift" if findings else "healthy"
    if baseline is None:
        status = "broken" if replay.unusable else "no_baseline"
    before, after = (baseline or replay).fingerprints, replay.fingerprints
    assessment = Assessment(
        status=status,
        text="",
        findings=tuple(findings),
        baseline=baseline.id if baseline else None,
        changed=tuple(name for name in before | after if before.get(name) != after.get(name)),
    )
    assessment = with_evidence(assessment, replay, comparison)
    if baseline is not None and (spot := blind_spot(assessment, config.false_alarms)):
        notes.append(spot)
    text = alarm.write(assessment, replay, baseline, comparison, notes, config_path)
    assessment = assessment.model_copy(update={"text": text})
    if history is not None and replay.finished_at is not None:
        history.record(replay, assessment)
    return assessment


def with_evidence(assessment: Assessment, replay: Replay, comparison: RunComparison) -> Assessment:
    """The assessment, with all that follows from the cases of the two runs filled in."""
    known = {new.id for old, new in comparison.pairs if old.wrong_unasked and old.got == new.got}
    evidence = {
        "cases": replay.cases,
        "common": len(comparison.pairs),
        "changes": tuple(
            change
            for name, change in comparison.changes.items()
            if change.lost or change.gained or name in (NO_ACTION, ACTION)
        ),
        "times": comparison.times,
        "unasked": tuple(r.id for r in replay.results if r.wrong_unasked and r.id not in known),
        "flipped": tuple(comparison.losses),
    }
    filled = assessment.model_copy(update=evidence)
    return filled.model_copy(update={"diagnosis": diagnose(filled)})


def _baseline(history: History | None, replay: Replay) -> tuple[Replay | None, RunComparison]:
    for pinned in history.baselines(replay) if history else ():
        if (comparison := compare(pinned.results, replay.results)).pairs:
            return pinned, comparison
    return None, compare((), ())


def _unmeasured(replay: Replay) -> list[str]:
    notes = []
    if not replay.report.action_accuracy.n:
        notes.append("Action accuracy is unmeasured: no case expects an action.")
    if not replay.report.no_action_accuracy.n:
        notes.append("No-action accuracy is unmeasured: every case expects an action.")
    if unscored := replay.report.unscored_values.hits:
        notes.append(f"Values that have no label, and so were not scored: {unscored}.")
    if outages := sum(result.outage for result in replay.results):
        notes.append(f"Cases that got no answer, and so were not compared: {outages}.")
    return notes
